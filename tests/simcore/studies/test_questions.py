"""Labels and agreement for any question, against published values and slow, obvious versions."""

import random
import statistics
from collections import Counter
from itertools import combinations

import polars as pl
import pytest
from sklearn.metrics import cohen_kappa_score

from simcore.studies.agreement import agreement
from simcore.studies.labels import Records, labelled, senses_of
from simcore.studies.questions import RELATION, SENSE, SIMILARITY, Answer, BadQuestion, Question

# Krippendorff (2011), Computing Krippendorff's alpha-reliability: four coders and twelve units.
PUBLISHED = {"A": "123321412...", "B": "1233224125.3", "C": ".3332342251.", "D": "12332441251."}


def scale(level, values="12345", **options):
    answers = tuple(Answer(value, value, good=value in values[-2:]) for value in values)
    return Question("How much?", answers, level, **options)


def judgments_of(rows, question):
    frame = pl.DataFrame(rows, ["pair", "Annotator", "Answer"], orient="row")
    marks = dict.fromkeys(("Slip", "Excluded", "Revoked", "Skipped"), False)
    return frame.with_columns(
        senses_of(frame["Answer"], question),
        Ease=pl.lit(None, pl.String),
        Kind=pl.lit("person"),
        **marks,
    )


def at_random(question, seed):
    rng = random.Random(seed)
    return [
        (pair, who, rng.choice(question.values[pair % 3 : pair % 3 + 4]))
        for pair in range(150)
        for who in "abcd"
        if rng.random() < 0.7
    ]


@pytest.mark.parametrize(
    ("level", "alpha"), [("nominal", 0.743), ("ordinal", 0.815), ("interval", 0.849)]
)
def test_krippendorffs_published_example(level, alpha):
    rows = [
        (k, who, v) for who, given in PUBLISHED.items() for k, v in enumerate(given) if v != "."
    ]

    found = agreement(judgments_of(rows, scale(level)), question=scale(level)).answer

    assert (found.alpha, found.level) == (pytest.approx(alpha, abs=5e-4), level)
    assert found.alpha_interval[0] < found.alpha < found.alpha_interval[1]


@pytest.mark.parametrize("seed", range(3))
def test_weighted_kappa_and_confusions(seed):
    rows = at_random(SIMILARITY, seed)
    judgments, values = judgments_of(rows, SIMILARITY), list(SIMILARITY.values)

    found = agreement(judgments, question=SIMILARITY).answer

    assert len(found.cohen) == 6
    for two in found.cohen:
        both = judgments.filter(Annotator=two["a"]).join(
            judgments.filter(Annotator=two["b"]), on="pair"
        )
        for key, weights in (("kappa", None), ("weighted_kappa", "quadratic")):
            expected = cohen_kappa_score(
                both["Answer"], both["Answer_right"], labels=values, weights=weights
            )
            assert two[key] == pytest.approx(expected)
    met = Counter(frozenset((a[2], b[2])) for a, b in combinations(rows, 2) if a[0] == b[0])
    assert found.confusions == [[met[frozenset((a, b))] for b in values] for a in values]


def slow_label(question, answers):
    if question.level == "interval":
        return pytest.approx(statistics.mean(map(float, answers)), abs=1e-6)
    if question.level == "ordinal":
        return question.values[statistics.median_low(map(question.values.index, answers))]
    modes = statistics.multimode(answers)
    return modes[0] if len(modes) == 1 else None


@pytest.mark.parametrize(
    "question", [RELATION, SIMILARITY, scale("ordinal", "zyxwvu")], ids=lambda q: q.level
)
def test_a_label_is_the_majority_the_median_or_the_mean(question):
    judgments = judgments_of(at_random(question, 0), question)
    empty = dict.fromkeys(
        ("Ruling", "GivenAnswer", "GivenEase", "GivenKind"), pl.lit(None, pl.String)
    )
    pairs = judgments.group_by("pair").agg(votes="Answer").with_columns(**empty)

    found = labelled(Records(pairs, judgments, question))

    for votes, answer, sense in found.select("votes", "Answer", "Sense").rows():
        given = float(answer) if question.level == "interval" else answer
        assert given == slow_label(question, votes)
        is_good = given > 3.5 if question.level == "interval" else answer in question.good
        assert sense == (answer and ("good" if is_good else "bad"))
    assert found["Ease"].is_null().all()


def test_number_keys_choose_the_answers_and_sense_keeps_its_own():
    assert [button.key for button in SENSE.buttons()] == list("DFJK")
    assert [button.key for button in RELATION.buttons()] == list("1234567")
    assert [button.key for button in SIMILARITY.buttons()] == list("0123456")
    with_ease = scale("nominal", "xyz", ease=True).buttons()
    assert [(b.key, b.shift, b.ease) for b in with_ease[2:4]] == [
        ("3", False, "sure"),
        ("1", True, "unsure"),
    ]


@pytest.mark.parametrize(
    ("level", "values", "cause"),
    [
        ("nominal", "a", "2 to 9 answers"),
        ("nominal", "abcdefghij", "2 to 9 answers"),
        ("nominal", "aAb", "given twice"),
        ("nominal", "ab", "not all"),
        ("interval", "1x3", "not a number"),
        ("interval", "132", "larger than"),
        ("ratio", "123", "The level must be"),
    ],
)
def test_a_question_that_cannot_be_asked_is_refused(level, values, cause):
    with pytest.raises(BadQuestion, match=cause):
        scale(level, values)
