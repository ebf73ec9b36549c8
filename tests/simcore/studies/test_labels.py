import polars as pl
import pytest

from simcore.studies.labels import Records, labelled

ANSWERS = {
    "d": ("bad", "sure"),
    "f": ("bad", "unsure"),
    "j": ("good", "unsure"),
    "k": ("good", "sure"),
    "g": ("good", None),
}


@pytest.mark.parametrize(
    ("keys", "ruling", "given", "label"),
    [
        ("", None, None, (None, None)),
        ("k", None, None, ("good", "sure")),
        ("kj", None, None, ("good", "unsure")),  # Half were sure, not over half.
        ("kkj", None, None, ("good", "sure")),
        ("kkd", None, None, ("good", "unsure")),
        ("kd", None, None, (None, None)),
        ("kd", "bad", None, ("bad", "unsure")),
        ("kkk", "bad", None, ("bad", "unsure")),
        ("g", None, None, ("good", None)),
        ("", None, "bad", ("bad", "sure")),
        ("j", None, "bad", ("good", "unsure")),  # A ready-made label is never a vote.
        ("kd", None, "bad", (None, None)),
    ],
)
def test_judgments_make_a_label(keys, ruling, given, label):
    words = {
        "Ruling": ruling,
        "GivenAnswer": given,
        "GivenEase": given and "sure",
        "GivenKind": None,
    }
    pairs = pl.DataFrame([words], dict.fromkeys(words, pl.String)).with_columns(pair=1)
    answers = pl.DataFrame(
        [ANSWERS[key] for key in keys], {"Sense": pl.String, "Ease": pl.String}, orient="row"
    )
    judgments = answers.with_columns(
        pair=1,
        Kind=pl.lit("person"),
        Slip=False,
        Excluded=False,
        Revoked=False,
        Skipped=False,
        Answer="Sense",
    )

    assert labelled(Records(pairs, judgments)).select("Sense", "Ease").row(0) == label


@pytest.mark.parametrize(
    ("people", "models", "given_by", "label"),
    [
        ("", "kk", None, ("good", "model", 2)),
        ("d", "kk", None, ("bad", "person", 1)),
        ("d", "k", None, ("bad", "person", 1)),
        ("dk", "k", None, (None, "person", 2)),  # A model does not break a tie.
        ("", "kk", "person", ("bad", "person", 0)),
        ("", "kk", "model", ("good", "model", 2)),
    ],
)
def test_a_model_labels_only_what_no_person_has(people, models, given_by, label):
    given = {"GivenAnswer": given_by and "bad", "GivenEase": None, "GivenKind": given_by}
    given["Ruling"] = None
    pairs = pl.DataFrame([given], dict.fromkeys(given, pl.String)).with_columns(pair=1)
    rows = [(*ANSWERS[key], "person") for key in people]
    rows += [(*ANSWERS[key], "model") for key in models]
    judgments = pl.DataFrame(rows, ["Sense", "Ease", "Kind"], orient="row").with_columns(
        pair=1, Slip=False, Excluded=False, Revoked=False, Skipped=False, Answer="Sense"
    )

    found = labelled(Records(pairs, judgments))

    assert found.select("Sense", "Kind", "Judgments").row(0) == label
