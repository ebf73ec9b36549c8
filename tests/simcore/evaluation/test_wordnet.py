import gc
import gzip
import io
import lzma
import socket
import tarfile
from functools import cache
from itertools import permutations

import numpy as np
import pytest

from simcore import HeadtailError, evaluate, read_table, read_wordnet
from simcore.evaluation import lmf as reader
from simcore.evaluation import taxonomy
from simcore.evaluation.scores import RELATIONS
from tests.support.gold import ANIMALS, HEADER, lmf, table_of

wordnet_loop = pytest.importorskip("benchmarks.wordnet_loop")


@pytest.fixture(autouse=True)
def nothing_installed(tmp_path):
    with wordnet_loop.installed(tmp_path / "empty", []):
        yield


@pytest.fixture
def animals(written):
    return read_wordnet(written(lmf(), "toy.xml"))


def related(wordnet, pairs):
    return wordnet.related(*map(wordnet.vocabulary.numbers, zip(*pairs, strict=True)))


def test_lists_from_a_model_that_used_a_wordnet_are_scored_with_a_warning(animals, written):
    def notes(text):
        return " ".join(evaluate(read_table(written(text, "lists.csv")), animals)["notes"])

    assert "wordnet toy" in notes("Head,Tail,Sim,Wordnet\ncat,dog,0.9,toy\ncat,car,0.1,toy\n")
    assert "independent" not in notes("Head,Tail,Sim\ncat,dog,0.9\ncat,car,0.1\n")


def tar(members):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w") as archive:
        for name, text in members.items():
            (member := tarfile.TarInfo(name)).size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return file.getvalue()


@pytest.mark.parametrize(
    "head, tail, expected",
    [
        ("dog", "hound", [1, 0, 0, 0, 1]),
        ("dog", "beast", [0, 1, 0, 0, 4 / (1 + 4)]),
        ("food", "DOG", [0, 0, 1, 0, 4 / (1 + 4)]),
        ("lassie", "dog", [0, 1, 0, 0, 6 / (1 + 6)]),
        ("cat", "dog", [0, 0, 0, 1, 4 / (2 + 4)]),
        ("cat", "hot_dog", [0, 0, 0, 0, 2 / (4 + 2)]),
        ("idea", "entity", [0, 0, 0, 0, 2 / (2 + 2)]),
    ],
)
def test_relations_and_wu_palmer_by_hand(animals, head, tail, expected):
    assert related(animals, [(head, tail)])[0] == pytest.approx(expected)


def test_pairs_are_pooled_over_heads_and_banded_by_frequency(animals):
    lists = {
        "dog": ["hound", "Dog", "unicorn", "cat", "animal", "food"],
        "cat": ["unicorn", "dog"],
        "Dog": ["idea"],
        "unicorn": ["dog"],
    }
    found = evaluate(table_of(lists, {"dog": 9, "cat": 5, "Dog": 2}), animals)
    assert (found["matched"], found["total"]) == (3, 4)
    first, five = found["bands"]["all"]["1"], found["bands"]["all"]["5"]
    assert (first["pairs"], first["synonyms"]) == (2, 1 / 2)
    assert [five[name] for name in ("pairs", *list(RELATIONS)[:4])] == [5, 1 / 5, 1 / 5, 0, 2 / 5]
    bands = [found["bands"][band] for band in ("high", "middle", "low")]
    assert [band["1"]["synonyms"] for band in bands] == [1, None, 0]
    assert [band["5"]["pairs"] for band in bands] == [3, 1, 1]


def assert_as_wn(wordnet, loop, pairs):
    for pair, ours in zip(pairs, related(wordnet, pairs), strict=True):
        assert ours == pytest.approx(np.array(loop.related(*pair), float)), pair


def test_of_equally_deep_common_hypernyms_the_nearest_counts(written):
    above = {"top": [], "near": ["top"], "far": ["top"], "step": ["far"]}
    above |= {"a": ["near", "step"], "b": ["near", "step2"], "step2": ["far"]}
    wordnet = read_wordnet(written(lmf({w: ([w], up) for w, up in above.items()}), "toy.xml"))
    assert related(wordnet, [("a", "b")])[0, 4] == pytest.approx(2 * 2 / (1 + 1 + 2 * 2))


@pytest.mark.parametrize("seed", range(2))
def test_random_wordnets_give_wns_values_from_a_file_or_installed(written, tmp_path, seed):
    rng, synsets = np.random.default_rng(seed), {}
    for n in range(24):
        above = rng.choice(n, min(n, rng.choice([0, 1, 1, 1, 1, 2])), replace=False) if n else []
        synsets[n] = (list({f"n{k}" for k in rng.integers(16, size=rng.integers(1, 3))}), above)
    some = {n: one for n, one in synsets.items() if n % 3}
    files = [written(lmf(synsets), "a.xml"), written(lmf(some, "loan", "toy"), "b.xml")]
    from_files = {"toy": read_wordnet(files[0]), "loan": read_wordnet(files)}
    with wordnet_loop.installed(tmp_path / "wn", files):
        for name, wordnet in from_files.items():
            pairs = list(permutations(wordnet.words, 2))
            assert_as_wn(wordnet, wordnet_loop.Loop(name, "toy" * (name == "loan")), pairs[::3])
            assert (related(read_wordnet(name), pairs) == related(wordnet, pairs)).all()
        assert read_wordnet(files[1]).about["borrows_from"] == ["toy:1"]


def test_a_borrowing_wordnet_alone_names_its_lender(written):
    with pytest.raises(HeadtailError, match="loan:1 borrows its relations from toy:1"):
        read_wordnet(written(lmf(name="loan", requires="toy"), "loan.xml"))


def test_a_wordnet_with_its_own_relations_needs_no_lender(written):
    text = lmf().replace('version="1">', 'version="1"><Requires id="other" version="1"/>')
    found = evaluate(table_of({"cat": ["animal"]}), read_wordnet(written(text, "toy.xml")))
    assert found["bands"]["all"]["1"]["hypernyms"] == 1
    assert "read without other:1" in found["notes"][0]


EXTENSION = f"""{HEADER}<LexicalResource>
<LexiconExtension id="more" label="More" language="en" email="a" license="l" version="1">
<Extends id="toy" version="1"/>
<LexicalEntry id="more-puss"><Lemma writtenForm="puss" partOfSpeech="n"/>
<Sense id="more-1" synset="toy-cat"/></LexicalEntry>
<ExternalLexicalEntry id="toy-w3"><Sense id="more-2" synset="toy-idea"/></ExternalLexicalEntry>
<ExternalSynset id="toy-cat"/>
<ExternalSynset id="toy-idea"><SynsetRelation relType="hypernym" target="toy-entity"/>
</ExternalSynset><ExternalSynset id="toy-entity"/>
</LexiconExtension></LexicalResource>"""


def test_an_extension_asks_for_its_base_and_adds_to_it(written, tmp_path):
    files = [written(lmf(), "toy.xml"), written(EXTENSION, "more.xml")]
    assert reader.opening_of(files[1]).borrows_from == "toy:1"
    with pytest.raises(HeadtailError, match="more:1 is an extension of toy:1"):
        read_wordnet(files[1])
    wordnets = [read_wordnet(files), read_wordnet(files[::-1]), read_wordnet(tmp_path / "*.xml")]
    with wordnet_loop.installed(tmp_path / "wn", files):
        wordnets += [read_wordnet(files[1]), read_wordnet("more")]
    for wordnet in wordnets:
        found = related(wordnet, [("puss", "cat"), ("cat", "idea"), ("idea", "entity")])
        assert found[:, :2].tolist() == [[1, 0], [1, 0], [0, 1]]


def test_a_cycle_of_hypernyms_ends(written):
    cyclic = read_wordnet(written(lmf(ANIMALS | {"entity": (["entity"], ["dog"])}), "toy.xml"))
    assert related(cyclic, [("cat", "animal")])[0, 1] == 1


@pytest.mark.parametrize(
    "name, content",
    [
        ("toy.xml.gz", gzip.compress(lmf().encode())),
        ("toy.xml", "\ufeff" + lmf().replace("\n", "\r\n")),
        ("toy.xml", lmf().replace('UTF-8"?>', 'utf-8" standalone="no"?>\n<!-- A toy -->\n')),
        ("toy.tar.xz", lzma.compress(tar({"toy/README": "x", "toy/toy.xml": lmf()}))),
    ],
    ids=["gzip", "Windows", "other prologue", "package"],
)
def test_a_wordnet_reads_the_same_however_it_is_packed(written, animals, name, content):
    path = written(content, name)
    assert read_wordnet(path).words == animals.words
    assert reader.opening_of(path).lexicon == "toy:1"


def test_an_archives_names_are_never_used_and_no_dtd_is_fetched(written, tmp_path, monkeypatch):
    monkeypatch.setattr(socket, "socket", None)
    path = written(tar({str(tmp_path / "escaped.xml"): lmf()}), "toy.tar")
    assert "dog" in read_wordnet(path).words
    assert not (tmp_path / "escaped.xml").exists()


ENTITIES = lmf().replace('.dtd">', '.dtd" [<!ENTITY a "aaaa">]>').replace('"cat"', '"&a;"')


@pytest.mark.parametrize(
    "name, content, message",
    [
        ("a.xml", "word1,word2\n", "is not a wordnet"),
        ("a.xml", HEADER.encode()[:39] + b"\xff\n", "is not a wordnet"),
        ("a.xml", ENTITIES, "is not a wordnet"),
        ("a.gz", gzip.compress(gzip.compress(lmf().encode())), "is not a wordnet"),
        ("a.xml", lmf()[:900], r"a.xml, line \d+: is not valid"),
        ("a.xml", lmf().replace('ili="idog"', ""), "attribute is missing"),
        ("a.xml", lmf().replace(' writtenForm="cat"', ""), "attribute is missing"),
        ("a.xml.xz", lzma.compress(lmf().encode())[:-30], "damaged or cut short"),
        ("a.tar", tar({"a.xml": lmf()})[:1500], "damaged archive"),
        ("a.xml.gz", gzip.compress((lmf() + " " * 2**21).encode()), "past the limit"),
        ("a.tar.gz", gzip.compress(tar({"x": " " * 2**21, "a.xml": lmf()})), "past the limit"),
        ("a.xml", HEADER + "<Tag/>" * 2000, "past the limit"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_bad_or_swollen_file_is_refused(written, monkeypatch, name, content, message):
    monkeypatch.setattr(reader, "MOST_BYTES", 2**20)
    monkeypatch.setattr(reader, "MOST_TAGS", 1000)
    with pytest.raises(HeadtailError, match=message):
        read_wordnet(written(content, name))


def test_an_unknown_source_is_named():
    with pytest.raises(HeadtailError, match="“oewn” is neither a file nor an installed lexicon"):
        read_wordnet("oewn")


def test_published_wordnets_are_read(real_data, monkeypatch, request):
    # Two of them borrow from omw-en, which is parsed once. The collector would slow the parser.
    monkeypatch.setattr(taxonomy, "read_lexicons", cache(taxonomy.read_lexicons))
    gc.disable()
    request.addfinalizer(gc.enable)
    for files, synonyms, hypernyms in [
        (["oewn-2024"], ("car", "automobile"), ("oak", "tree")),
        (["omw-fi", "omw-en"], ("pyörä", "polku#pyörä"), ("tammi", "puu")),
        (["omw-en", "omw-nl"], ("fiets", "rijwiel"), ("eik", "boom")),
    ]:
        wordnet = read_wordnet([real_data / f"gold/wordnets/{name}.xml.xz" for name in files])
        assert (wordnet.vocabulary.numbers([*synonyms, *hypernyms]) >= 0).all(), files
        assert related(wordnet, [synonyms, hypernyms])[:, :2].diagonal().tolist() == [1, 1], files
