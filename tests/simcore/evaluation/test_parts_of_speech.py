"""On a wordnet, each word is scored under its own part of speech."""

from dataclasses import replace

import numpy as np
import pytest

import simcore
from simcore import HeadtailError, evaluate, read_wordnet
from simcore.evaluation.report import notes_of
from simcore.evaluation.wordnet import Wordnet
from tests.support.gold import lmf, mixed_lmf, table_of

wordnet_loop = pytest.importorskip("benchmarks.wordnet_loop")


@pytest.fixture
def wordnet(written):
    return read_wordnet(written(mixed_lmf(), "toy.xml"))


def counted_as(tags, lists):
    """A table whose counts know which tags were counted, but not each word's."""
    table = table_of(lists, {"dog": 2})
    table.counts.recipe = {"word_tags": tags}
    return table


def first(result):
    pool = result["bands"]["all"]["1"]
    return pool["pairs"], pool["synonyms"]


@pytest.mark.parametrize(
    "tags, head, synonym, other",
    [
        (["NOUN", "PROPN"], "dog", "hound", "cat"),
        (["VERB"], "dog", "chase", "hound"),
        (["VB*"], "dog", "chase", "hound"),
        (["JJ"], "fast", "quick", "firmly"),
        (["ADV"], "fast", "firmly", "quick"),
    ],
)
def test_the_tags_that_were_counted_choose_the_senses(wordnet, tags, head, synonym, other):
    found = evaluate(counted_as(tags, {head: [synonym]}), wordnet)
    assert (first(found), found["notes"]) == ((1, 1), [])
    assert not first(evaluate(counted_as(tags, {head: [other]}), wordnet))[1]


def test_mixed_counts_go_by_each_words_commonest_tag(wordnet, written, tmp_path):
    tokens = [("dog", "VERB"), ("chase", "VERB"), ("animal", "NOUN"), ("beast", "NOUN")]
    sentences = [[token, (token[1].lower(), "X")] for token in [*tokens * 3, ("dog", "NOUN")]]
    text = "\n".join(
        "".join(
            f"{n}\t{w}\t{w}\t{tag}\t_\t_\t{n - 1}\tdep\t_\t_\n" for n, (w, tag) in enumerate(s, 1)
        )
        for s in sentences
    )
    options = {"word_tags": "NOUN,VERB", "stop_words": 0, "min_cell": 1}
    simcore.count_corpus(written(text, "a.conllu"), "sentence", 1, **options).save(tmp_path / "c")
    counts = simcore.Counts.load(tmp_path / "c")
    found = evaluate(simcore.rank(counts, "cosine", "frequency"), wordnet)
    assert (first(found), found["parts_of_speech"]) == ((4, 1), {"noun": 2, "verb": 2})
    settings = simcore.grid({"c": counts.recipe}, ["cosine"], ["frequency"], min_cells=[2])
    (swept,) = simcore.sweep(settings, {"c": counts}, {"w": wordnet})["golds"]["w"]["results"]
    assert (first(swept), swept["notes"]) == ((4, 1), [])


def test_tags_on_words_count_and_a_pair_needs_one_part_of_speech(wordnet):
    lists = {"dog#VB": ["chase#VB"], "dog#NN": ["hound#NN"], "cat#NN": ["go#VB"]}
    found = evaluate(table_of(lists | {"idea#DT": ["dog#NN"]}), wordnet)
    assert (first(found), found["parts_of_speech"]) == ((2, 1), {"noun": 2, "verb": 1})


def test_an_assumption_is_reported_and_can_be_replaced(wordnet):
    table = table_of({"dog": ["chase"]})
    assert "assumed to be nouns" in evaluate(table, wordnet)["notes"][0]
    as_verbs = evaluate(table, wordnet, part_of_speech="verb")
    assert first(as_verbs) == (1, 1) and "assumed" not in str(as_verbs["notes"])
    mixed = evaluate(counted_as(["NOUN", "VERB"], {"chase": ["go"], "cat": ["dog"]}), wordnet)
    assert first(mixed)[0] == 2 and "assumed to be nouns or verbs" in mixed["notes"][0]
    with pytest.raises(HeadtailError, match="part of speech"):
        evaluate(table, wordnet, part_of_speech="gerund")


@pytest.mark.parametrize("tags", [["VERB"], ["NOUN", "VERB"]])
def test_a_wordnet_stored_with_nouns_only_gives_verbs_no_score(written, tmp_path, tags):
    nouns = read_wordnet(written(lmf(), "toy.xml"))
    replace(nouns, about={"nouns": len(nouns.words)}).save(tmp_path / "old")
    old, lists = Wordnet.load(tmp_path / "old"), {"dog": ["hound"]}
    assert first(evaluate(counted_as(["NOUN"], lists), old)) == (1, 1)
    found = evaluate(counted_as(tags, lists), old)
    assert first(found) == (0, None) and "Add it again from its file" in str(found["notes"])


def test_scores_stored_without_a_part_of_speech_say_so(wordnet):
    found = evaluate(counted_as(["NOUN"], {"dog": ["hound"]}), wordnet)
    assert not notes_of(found)
    found = found.as_dict()
    del found["parts_of_speech"]
    assert "taken for a noun" in notes_of(found)[0]


def test_verbs_get_wns_values(wordnet, tmp_path):
    pairs = [("dog", "chase"), ("dog", "go"), ("go", "chase"), ("hound", "dog")]
    ours = wordnet.related(*(wordnet.numbers(side, "verb") for side in zip(*pairs, strict=True)))
    with wordnet_loop.installed(tmp_path / "wn", [tmp_path / "toy.xml"]):
        loop = wordnet_loop.Loop("toy", pos="v")
        assert ours == pytest.approx(np.array([loop.related(*pair) for pair in pairs], float))


@pytest.mark.parametrize("order", [("deep", "top"), ("top", "deep")])
def test_senses_stay_in_the_wordnets_order(written, tmp_path, order):
    synsets = {"deep": (["bank"], ["top"]), "top": (["bank"], [])}
    path = written(lmf({"name": (["Bank"], ["deep"])} | {s: synsets[s] for s in order}), "a.xml")
    with wordnet_loop.installed(tmp_path / "wn", [path]):
        for wordnet in (read_wordnet(path), read_wordnet("toy")):
            expected = [*({"top": 1, "deep": 2}[synset] for synset in order), 3]
            assert wordnet.depths[wordnet.senses].tolist() == expected
