import bz2
import gzip
import lzma
import re
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from simcore import HeadtailError, count_corpus
from simcore.corpus import reading


def tabbed(text):
    return re.sub(r"(?m)^[^#<].*", lambda line: line[0].replace(" ", "\t"), text)


CONLLU = tabbed("""# text = Peel green äpples
1-2 Peelgreen _ _ _ _ _ _ _ _
1 Peel peel VERB VB _ 0 root _ _
2 green _ ADJ JJ _ 3 amod _ _
2.1 gone go NOUN NN _ _ _ 1:obj _
3 äpples äpple NOUN NNS _ 1 obj _ _

1 äpple äpple NOUN NN _ 0 root _ _
2 green green ADJ JJ _ 1 amod _ _
""")
CELLS = {("äpple", "-amod-green"): 2, ("äpple", "peel-obj-"): 1}
PLUS = tabbed("""# global.columns = ID LEMMA HEAD DEPREL UPOS X:NOTE
1 peel 0 root VERB _
2 green 3 amod ADJ _
3 äpple 1 obj NOUN _

1 äpple 0 root NOUN _
2 green 1 amod ADJ _
""")
KORP = tabbed("""<!-- #vrt positional-attributes: word ref lemma pos dephead deprel -->
<text title="a &gt; b">
<sentence id="1">
Peel 1 peel VERB 0 root
<hi>
green 2 |green|greenish| ADJ 3 amod
</hi>
äpples 3 äpple NOUN 1 obj
</sentence>
<sentence id="2">
äpple 1 äpple NOUN 0 root
green 2 green ADJ 1 amod
</sentence>
</text>
""")
CWB = tabbed("<s>\nR&amp;D NN <unknown>\n, , ,\npays VBZ pay\n</s>\n<s>\nAlone RB alone\n</s>\n")
SAME_CORPUS = {
    "a.conllu": CONLLU,
    "a.CONLLU.gz": gzip.compress(CONLLU.encode(), mtime=0),
    "a.conllu.xz": lzma.compress(CONLLU.encode()),
    "a.conllu.bz2": bz2.compress(CONLLU.encode()),
    "windows.conllu": "\ufeff" + CONLLU.replace("\n", "\r\n"),
    "mac.conllu": CONLLU.replace("\n", "\r"),
    "utf-16.conllu": CONLLU.encode("utf-16"),
    "decomposed.conllu": CONLLU.replace("ä", "a\u0308", 3),
    "blank lines.conllu": "\n\n" + CONLLU.replace("\n\n", "\n \n\t\t\n\n").rstrip(),
    "conllu.txt": CONLLU,
    "eight.conll": re.sub(r"(?m)\t\S+\t_$", "", CONLLU),
    "plus.conllup": PLUS,
    "korp.vrt": KORP,
    "korp.xml": KORP,
}


@pytest.mark.parametrize("name", SAME_CORPUS)
@pytest.mark.parametrize("block_bytes", [2**20, 130])
def test_every_format_and_saving_gives_the_same_counts(count, monkeypatch, name, block_bytes):
    monkeypatch.setattr(reading, "BLOCK_BYTES", block_bytes)
    assert count(name, SAME_CORPUS[name]) == CELLS


def test_options_name_other_tags_columns_and_encodings(count):
    penn = {"word_tags": "NN*", "attribute_tags": ["JJ", "VB*"], "tag_column": "xpos"}
    assert count("a.conllu", CONLLU, **penn) == CELLS
    assert count("a.vrt", KORP.split("\n", 1)[1], columns="word,ref,lemma,pos,head,deprel") == CELLS
    assert count("a.conllu", CONLLU.encode("latin-1"), encoding="latin-1") == CELLS


def test_vertical_text_is_unescaped_and_its_punctuation_takes_no_place(count):
    assert count("a.vrt", CWB, "window", window=1) == {("R&D", "pay"): 1, ("pay", "R&D"): 1}


def test_aligned_text_takes_its_language_from_the_name_or_an_option(count):
    text = "the apple\tde appel\t0-0 1-1 1-1\nunlinked\tlos\t\n"
    assert count("en-nl.tsv", text, "translation") == {
        ("the", "nl:de"): 1,
        ("apple", "nl:appel"): 1,
    }
    assert ("apple", "af:appel") in count(
        "pairs.tsv", text.replace("\n", "\t\n"), "translation", language="af"
    )


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.conllu", CONLLU.replace("äpples\t", "äpples "), "line 6: expected 10 .* found 9"),
        ("a.conllu", CONLLU[:-12], "line 9: expected 10"),
        ("a.conllu", CONLLU.replace("1\tobj", "7\tobj"), "line 6: HEAD 7 is not another token"),
        ("a.conllu", CONLLU.replace("1\tobj", "3\tobj"), "line 6: HEAD 3 is not another token"),
        ("a.conllu", CONLLU.replace("1\tobj", "x\tobj"), "line 6: HEAD is “x”"),
        ("a.conllu", CONLLU.replace("\n3\t", "\n4\t"), "line 6: ID 4 follows ID 2"),
        ("a.conllu", CONLLU.replace("\n3\t", "\nIII\t"), "line 6: ID is “III”"),
        ("a.conllu", CONLLU.replace("äpples\täpple", "\t"), "line 6: the token has no form"),
        ("a.conllu", CONLLU.encode().replace(b"JJ", b"\xe4"), "line 4: byte 0xE4"),
        ("a.conllu", b"PK\x03\x04\x00\x00\x00\x00\xff\x01\x80", "is not text"),
        ("a.conllu.gz", gzip.compress(CONLLU.encode(), mtime=0)[:-20], "damaged or cut short"),
        ("a.vrt", KORP.replace("\tNOUN\t1\tobj", ""), "line 8: expected 6"),
        ("a.vrt", CWB, "no dependency trees. The sentence and window contexts would work"),
        ("a.txt", "Just words.", "no dependency trees.*--parse"),
        ("en-nl.tsv", "a b\tc\t0-0\na b\tc\t0-1\n", "line 2: the link “0-1”"),
        ("en-nl.tsv", "a b\tc\t0-0\na b c 0-0\n", "line 2: expected source, target and links"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 50 else "",
)
@pytest.mark.parametrize("block_bytes", [2**20, 130])
def test_a_fault_is_told_with_file_line_and_cause(
    count, monkeypatch, name, content, message, block_bytes
):
    monkeypatch.setattr(reading, "BLOCK_BYTES", block_bytes)
    with pytest.raises(HeadtailError, match=f"{name}.*{message}"):
        count(name, content)


def test_a_folder_is_read_once_without_its_notes_or_excluded_files(tmp_path):
    (tmp_path / "more").mkdir()
    for name in ("a.conllu", "more/b.conllu", "more/glosses.conllu", ".hidden.conllu", "raw.txt"):
        (tmp_path / name).write_text(f"# {name}\n{CONLLU}", encoding="utf-8")
    counts = count_corpus([tmp_path, tmp_path / "a.conllu"], min_frequency=1, exclude=["gloss*"])
    assert counts.recipe["files"] == ["a.conllu", "b.conllu"]
    assert counts.report["files_left_out"] == ["raw.txt", "glosses.conllu"]
    assert counts.matrix.sum() == 6
    with pytest.raises(HeadtailError, match="leaves out no file"):
        count_corpus(tmp_path, exclude=["gloss"])
    with pytest.raises(HeadtailError, match="no file or folder"):
        count_corpus(tmp_path / "missing")


SCRAPS = [b"\t", b"\n", b"\n\n", b"\r", b" ", b"_", b"0", b"1", b"-", b"#", b"<", b"<s>", b"|"]
SCRAPS += [b"\xff", b"\xff\xfe", b"\xef\xbb\xbf", b"\x00", b"\xcc\x88", b"9" * 30, b"\xc2\x85"]


@st.composite
def damaged(draw):
    """A sound corpus with a few of its bytes replaced, which reaches deeper than noise does."""
    data = draw(st.sampled_from([CONLLU, PLUS, KORP, CWB, "a b\tc d\t0-0 1-1\n", ""])).encode()
    for _ in range(draw(st.integers(0, 4))):
        at, scrap = draw(st.integers(0, len(data))), st.sampled_from(SCRAPS) | st.binary()
        data = data[:at] + draw(scrap) + data[at + draw(st.sampled_from([0, 1, 3, 40, 999])) :]
    return data


@settings(max_examples=400, suppress_health_check=list(HealthCheck))
@given(
    content=damaged(),
    name=st.sampled_from(["a.conllu", "a.conll", "a.vrt", "a.txt", "en-nl.tsv", "a.conllu.gz"]),
    context=st.sampled_from(["dependency", "sentence", "window", "translation"]),
)
def test_any_bytes_give_counts_or_a_clear_refusal(count, content, name, context):
    with suppress(HeadtailError):
        cells = count(name, content, context)
        assert cells and all(word and attribute for word, attribute in cells)


def test_every_real_corpus_reads(real_data, tmp_path):
    """Small files are read whole, and large ones up to a sentence's end after 2 MB."""
    folders = ("treebanks", "parsed-english", "text", "formats", "aligned")
    files = [
        p for name in folders for p in (real_data / name).iterdir() if p.suffix not in ("", ".txt")
    ]
    assert len(files) >= 24
    for path in files:
        if path.suffix == ".xz":
            with lzma.open(path) as stream:
                start = stream.read(2**21)
            path = tmp_path / path.stem
            path.write_bytes(start.rpartition(b"\n" if path.suffix == ".txt" else b"\n\n")[0])
        has_trees = path.suffix in (".conllu", ".conll")
        context = (
            "dependency" if has_trees else "translation" if path.suffix == ".tsv" else "window"
        )
        counts = count_corpus(path, context, 1, stop_words=0, min_cell=1)
        assert len(counts.words) > (500 if has_trees else 5), path


def test_the_valid_cases_of_conllu_read(real_data):
    folder = real_data / "formats" / "conllu-valid"
    lines = [x for path in folder.glob("*.conllu") for x in path.read_text("utf-8").split("\n")]
    tokens = count_corpus(folder, "sentence", 1, stop_words=0, min_cell=1).report["tokens"]
    assert tokens == sum(line.split("\t")[0].isdigit() for line in lines)


def test_a_corpus_that_unpacks_out_of_all_proportion_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "FREE_BYTES", 10**6)
    text = b"green apples fall\n" * 10**5
    (tmp_path / "a.txt").write_bytes(text)
    (tmp_path / "a.txt.gz").write_bytes(gzip.compress(text))

    assert count_corpus(tmp_path / "a.txt", "window", stop_words=0).report["tokens"] == 300_000
    with pytest.raises(HeadtailError, match="a.txt.gz: unpacks past the limit of 200 times"):
        count_corpus(tmp_path / "a.txt.gz", "window")
