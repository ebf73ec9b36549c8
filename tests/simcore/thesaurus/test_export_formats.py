"""What each export holds, and that its real parser reads the same back."""

import shutil
import subprocess
from pathlib import Path

import polars as pl
import pytest

from simcore.studies.files import WORDS
from simcore.thesaurus.corrections import COLUMNS, corrected
from simcore.thesaurus.exports import linked_pairs, synonym_pairs, table_rows
from simcore.thesaurus.formats import skos_lines, solr_lines, solr_rules

ODD = ["#tag", "a,b", "x=>y", "back\\", 'say "hi"', "ice cream", "päivä", "猫", "<a>.", "9%", "a😀"]


def frame(rows, columns):
    return pl.DataFrame(rows, dict.fromkeys(columns, pl.String), orient="row")


@pytest.fixture
def pairs():
    candidates = pl.DataFrame(
        {
            "Tail": ["sell", "purchase", "get", "take", "eat"],
            "Probability": [0.9, 0.8, 0.7, 0.6, 0.1],
        }
    ).with_columns(
        Head=pl.lit("buy"), Source=pl.lit("prediction"), Label=pl.lit(None, pl.String), Sampled=True
    )
    corrections = [
        ("buy", "sell", "rejected", "antonym"),
        ("buy", "get", "accepted", "broader"),
        ("buy", "acquire", "accepted", "synonym"),
    ]
    return corrected(candidates, frame(corrections, COLUMNS))


def test_corrections_override_the_model_and_come_first(pairs):
    rows = table_rows(pairs, 3, 0.5).select("tail", "score", "rank", "Source").rows()
    assert rows == [
        ("get", 1, 1, "correction"),
        ("acquire", 1, 2, "correction"),
        ("purchase", 0.8, 3, "prediction"),
    ]
    assert set(linked_pairs(pairs, 3, 0.5)["Tail"]) == {"get", "acquire", "purchase", "sell"}


def test_similar_is_not_synonymous(pairs):
    def tails(labelled, predicts_synonyms):
        found = synonym_pairs(pairs, frame(labelled, WORDS), predicts_synonyms, 10, 0.5)
        return set(found.filter(Head="buy")["Tail"])

    assert tails([], False) == {"acquire"}
    assert tails([("buy", "eat"), ("buy", "sell"), ("buy", "get")], False) == {"acquire", "eat"}
    assert tails([], True) == {"acquire", "purchase", "take"}
    assert tails([("shop", "buy"), ("sell", "buy")], False) == {"acquire", "shop"}


def test_rdflib_reads_every_word_and_relation():
    rdflib = pytest.importorskip("rdflib", reason="Install rdflib to test SKOS files.")
    words = [*ODD, "two\nlines"]
    rows = [("cat", word, None) for word in words] + [
        ("cat", "feline", "broader"),
        ("animal", "feline", "narrower"),
        ("animal", "cat", None),
        ("cat", "puss", "synonym"),
        ("cat", "dog", "antonym"),
    ]
    text = "\n".join(skos_lines(frame(rows, [*WORDS, "Relation"]), "pé ts", "pt-BR", ['"a"\nb']))
    graph, skos = rdflib.Graph().parse(data=text, format="turtle"), rdflib.SKOS
    labels = dict(graph.subject_objects(skos.prefLabel))

    def linked(by):
        return {(str(labels[a]), str(labels.get(b, b))) for a, b in graph.subject_objects(by)}

    assert {label.language.lower() for label in labels.values()} == {"pt-br"}
    assert linked(skos.related) == {("cat", word) for word in [*words, "puss", "dog"]}
    assert linked(skos.broader) == {("cat", "feline"), ("feline", "animal")}
    assert linked(skos.altLabel) == {("cat", "puss")}
    assert linked(rdflib.URIRef("urn:headtail:relation:antonym")) == {("cat", "dog")}


def test_lucene_reads_every_word(tmp_path):
    folder = Path("/usr/share/java")
    jars = [*folder.glob("lucene-core-8*.jar"), *folder.glob("lucene-analyzers-common-8*.jar")]
    if len(jars) < 2 or not shutil.which("javac"):
        pytest.skip("Install liblucene8-java and default-jdk-headless to test synonym files.")
    rows = list(zip(ODD, ODD[1:] + ODD[:1], strict=True))
    rules = solr_rules(frame([*rows, ("percent", "%")], WORDS))
    (path := tmp_path / "synonyms.txt").write_text("\n".join(solr_lines(rules, ["a\nb, c"])))
    program = Path(__file__).with_name("ReadSynonyms.java")
    command = ["java", "-cp", ":".join(map(str, jars)), program, path]
    read = subprocess.run(command, capture_output=True, check=True).stdout.decode()
    mappings = {tuple(line.split("\t")) for line in read.splitlines()}
    assert mappings == {*rows, *zip(ODD, ODD, strict=True)}


def test_a_search_gets_words_without_their_tags():
    assert solr_rules(frame([("car#NN", "auto#NN")], WORDS)) == ["car => car, auto"]
