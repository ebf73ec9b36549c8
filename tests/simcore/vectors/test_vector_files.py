"""Vector files as they are published, and as they get damaged."""

import bz2
import gzip
import lzma
import pickle
import zipfile

import numpy as np
import pytest

from simcore import HeadtailError, Vectors, read_vectors
from simcore.vectors import files

WORDS = ["the", "</s>", '"', "#", "2", "nan", "päivä", "a\xa0b", "x\x85y", "猫"]
MATRIX = np.random.default_rng(0).normal(size=(len(WORDS), 7)).astype(np.float32)


def binary(words, matrix, end=b"\n"):
    records = (word + b" " + row.tobytes() + end for word, row in zip(words, matrix, strict=True))
    return b"%d %d\n" % matrix.shape + b"".join(records)


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "BATCH_NUMBERS", 21)
    monkeypatch.setattr("simcore.vectors.formats.TextFormat.batch_numbers", 21)
    monkeypatch.setattr("simcore.vectors.formats.BinaryFormat.batch_numbers", 21)

    def read(data, name="v.vec", **options):
        (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return read_vectors(tmp_path / name, **options)

    return read


@pytest.mark.parametrize("how", [{}, {"binary": True}, {"write_header": False}])
def test_files_go_to_and_from_gensim_unchanged(how, tmp_path):
    models = pytest.importorskip("gensim.models")
    theirs = models.KeyedVectors(7)
    theirs.add_vectors(WORDS, MATRIX)
    theirs.save_word2vec_format(tmp_path / "theirs", **how)
    with (tmp_path / "ours").open("wb") as stream:
        files.write_vectors(read_vectors(tmp_path / "theirs"), stream)
    back = models.KeyedVectors.load_word2vec_format(tmp_path / "ours")
    assert back.index_to_key == WORDS
    assert np.array_equal(back.vectors, MATRIX)


@pytest.mark.parametrize("end", [b"", b"\n"])
@pytest.mark.parametrize(("ending", "packer"), [("gz", gzip), ("xz", lzma), ("bz2", bz2)])
def test_a_compressed_binary_file(read, ending, packer, end):
    data = binary([b" ", *(word.encode() for word in WORDS[1:])], MATRIX, end)
    vectors = read(packer.compress(data), f"v.bin.{ending}")
    assert vectors.words == WORDS[1:]
    assert np.array_equal(vectors.matrix, MATRIX[1:])


def test_a_zip_archive_must_hold_one_vector_file(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "v.zip", "w") as archive:
        archive.writestr("README.txt", "Vectors")
        archive.writestr("50d.txt", "a 1 2\n")
    assert read_vectors(path).words == ["a"]
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("100d.txt", "a 1 2\n")
    with pytest.raises(HeadtailError, match="holds “50d.txt”, “100d.txt”"):
        read_vectors(path)


@pytest.mark.parametrize(
    "text",
    [
        "2 2\na 1 2 \nb 3 4 \n",
        "\ufeff2 2\r\na 1 2\r\n\r\nb 3 4",
        "a\t1\t2\nb\t3\t4\n",
        "a\t1 2\nb  3.0   +4e0\n\n",
    ],
)
def test_spacing_makes_no_difference(read, text):
    vectors = read(text)
    assert (vectors.words, vectors.matrix.tolist()) == (["a", "b"], [[1, 2], [3, 4]])


@pytest.mark.parametrize("header", [b"", b"10 2\n"])
def test_odd_words_are_kept_or_accounted_for(read, header):
    words = [b". . .", b"a", b" ", b"a", b"p\xc3", b"route 66", b"web 2.0", b"b", b"c"]
    lines = [word + b" 0.25 %d.25\n" % k for k, word in enumerate(words)]
    vectors = read(header + b"".join(lines) + b"zero 0 0\n")
    assert vectors.words == [". . .", "a", "route 66", "web 2.0", "b", "c"]
    assert vectors.matrix[:, 1].tolist() == [0.25, 1.25, 5.25, 6.25, 7.25, 8.25]
    assert [step["count"] for step in vectors.report["dropped"]] == [1, 1, 1, 1]


def test_a_file_is_cut_to_its_first_words_or_to_a_vocabulary(read):
    text = "9 2\na 1 2\na 1 2\ngive_up 1 2\nc 1 2\nbroken\n"
    assert read(text, max_words=3).words == ["a", "give_up", "c"]
    assert read(text, words=["c", "give up"], max_words=2).words == ["give_up", "c"]


def test_another_encoding_must_be_named(read):
    data = "a 1 2\npäivä 3 4\n".encode("latin-1")
    with pytest.raises(HeadtailError, match="line 2: the word is not in utf-8"):
        read(data)
    assert read(data, encoding="latin-1").words == ["a", "päivä"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("2 2\na 1 2\nb 3\n", "line 3: has 1 numbers"),
        ("2 2\na 1 2\nb 3 4 5\n", "line 3: has 3 numbers"),
        ("a 0.11 0.22\nb 0.5 0.44 0.55\nc 0.11 0.22\n", "line 2: has 3 numbers"),
        ("2 2\na 1 2\nb 3 x\n", "line 3: number 2 of the vector is “x”"),
        ("2 2\na nan 2\nb 3\n", "line 2: number 1 of the vector is “nan”"),
        ("a 1 2\nb 1e99 2\n", "line 2: number 1"),
        ("a 0,1 0,2\n", "line 1: number 1 of the vector is “0,1”"),
        ("3 2\na 1 2\nb 3 4\n", "line 3: the file ends after 2 words"),
        ("1 2\na 1 2\nb 3 4\n", "line 3: is past the 1 words"),
        ("9000000 300\na 1 2\n", "past the limit of 3,333,333 words"),
        ("", "has no vectors"),
        ("<html>\n<p>Not found</p>\n", "line 1: is not a word followed by numbers"),
        (pickle.dumps({"a": [1.0]}), "pickle"),
        (binary([b"a", b"b"], MATRIX[:2])[:-9], "line 3: has no whole word and vector"),
        (binary([b"a", b"new york", b"b"], MATRIX[:3]), "line 3: the vector of “new”"),
    ],
)
def test_a_damaged_file_gets_its_line_and_cause(read, data, cause):
    with pytest.raises(HeadtailError, match=cause):
        read(data)


def test_phrases_are_written_as_one_word_each(tmp_path):
    with (tmp_path / "v.vec").open("wb") as stream:
        files.write_vectors(Vectors(np.eye(3), ["give up", "a b", "a_b"]), stream)
    assert read_vectors(tmp_path / "v.vec").words == ["give_up", "a\xa0b", "a_b"]
