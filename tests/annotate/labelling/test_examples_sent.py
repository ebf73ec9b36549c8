"""The exchange sends a pair's parts of speech and sentences, and only once."""

from annotate.services.labelling.exchange import exchange
from tests.support.work import Judge

EXAMPLES = {"head": {"tag": "noun", "sentences": [["An ", "apple", " fell."]]}, "tail": {}}


def test_a_pair_without_examples_is_its_id_and_its_words(study):
    (pair,) = Judge(study, "first").send(want=1)["pairs"]

    assert set(pair) == {"id", "head", "tail"}


def test_examples_are_left_out_for_the_pairs_that_already_have_them(study):
    study.pairs.update(examples=EXAMPLES)
    judge = Judge(study, "first")
    (first,) = judge.send(want=1)["pairs"]

    reply = exchange(study_id=study.pk, key=judge.annotator.key, want=2, has_examples=[first["id"]])

    assert first["examples"] == EXAMPLES
    assert [pair.get("examples") for pair in reply["pairs"]] == [None, EXAMPLES]
