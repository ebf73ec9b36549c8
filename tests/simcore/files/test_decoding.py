import gzip
import io

import pytest

from simcore.errors import HeadtailError, InputError
from simcore.files.decoding import Decoder

SAVED = [
    ("cp1252", "café naïve"),
    ("cp1252", "it’s Müller façade résumé"),
    ("cp1252", "niño año"),
    ("cp1252", "naïve a–b"),
    ("cp1252", "città perché"),
    ("cp1250", "kočka pes město věta řeka dům"),
    ("cp1250", "żółw książka łódź jabłko"),
    ("cp1251", "яблоко груша"),
    ("cp1253", "μήλο αχλάδι σπίτι σκύλος"),
    ("cp1254", "ağaç çiçek ışık güneş"),
    ("cp1255", "תפוח אגס בית כלב חתול שולחן"),
    ("cp1256", "تفاح بيت كلب سيارة"),
    ("gbk", "苹果 水果 汽车 卡车 学校 老师"),
    ("big5", "蘋果 水果 汽車 卡車 學校 老師"),
    ("cp932", "りんご 梨 自動車 トラック"),
    ("cp949", "사과 배 자동차 학교"),
    ("mac_roman", "café thé crème élève"),
    ("utf-16", "苹果 груша"),
    ("utf-16-le", "café thé"),
]


@pytest.mark.parametrize("plain_rows", [0, 30_000])
@pytest.mark.parametrize(("encoding", "words"), SAVED)
def test_words_are_read_as_they_were_saved(read, encoding, words, plain_rows):
    rows = "apple,pear\r\n" * plain_rows + "".join(f"x,{word}\r\n" for word in words.split())

    found = read(f"Head,Tail\r\n{rows}".encode(encoding))

    assert found.frame["Tail"].to_list()[plain_rows:] == words.split()
    assert f"(“{words.split()[0]}”, " in found.how_read


@pytest.mark.parametrize("word", ["яблоко", "café", "苹果", "łódź"])
def test_utf_8_with_a_stray_byte_is_refused_at_its_line(read, word):
    with pytest.raises(InputError, match="line 3: byte 0x92 is not utf-8"):
        read(f"Head,Tail\n{word},b\n".encode() + b"x\x92y,z\n")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1251"])
@pytest.mark.parametrize("size", [31, 32, 33, 34])
def test_a_stream_reads_the_same_in_pieces(encoding, size):
    text = "apple pear\n" * 20 + "яблоко груша стол мысль\n" * 20
    stream = io.BytesIO(text.replace("\n", "\r\n").encode(encoding))

    assert b"".join(Decoder("a.txt").pieces(stream, size)).decode() == text


@pytest.mark.parametrize("end", [b"\xff\n", "я".encode()[:1]])
def test_damage_in_a_later_piece_names_its_line(end):
    stream = io.BytesIO("яблоко\n".encode() * 99 + end)

    with pytest.raises(InputError, match="a.txt, line 100: byte"):
        list(Decoder("a.txt").pieces(stream, 64))


def test_a_named_encoding_is_obeyed(read):
    content = "Head,Tail\nяблоко,груша\n".encode("iso8859-5")

    assert read(content, encoding="iso8859-5").frame["Head"].item() == "яблоко"
    with pytest.raises(HeadtailError, match="no encoding “klingon”"):
        read(content, encoding="klingon")


def test_a_truncated_archive_is_named_without_its_folder(read):
    with pytest.raises(InputError, match="^pairs.csv.gz: cannot be read: .*cut short"):
        read(gzip.compress(b"Head,Tail\na,b\n")[:-9], "pairs.csv.gz")
