"""Agreement and conduct, against slow and obvious versions."""

import random
from itertools import permutations

import polars as pl
import pytest
from sklearn.metrics import cohen_kappa_score

from simcore.studies.agreement import agreement, report
from simcore.studies.labels import Records
from simcore.studies.quality import annotator_quality

SCHEMA = {"pair": pl.Int64, "Annotator": pl.String, "Sense": pl.String, "Ease": pl.String}


def with_gaps(seed):
    rng = random.Random(seed)
    rows = [
        (
            pair,
            who,
            "good" if rng.random() < 0.2 + 0.6 * (pair % 2) else "bad",
            rng.choice(["sure", "unsure", None]),
        )
        for pair in range(60)
        for who in "abcd"
        if rng.random() < 0.6
    ]
    return pl.DataFrame(rows, SCHEMA, orient="row")


def slow_alpha(units):
    """Krippendorff's definition: observed over expected disagreement among pairable values."""
    units = [unit for unit in units if len(unit) > 1]
    values = [value for unit in units for value in unit]
    observed = sum(
        sum(a != b for a, b in permutations(unit, 2)) / (len(unit) - 1) for unit in units
    )
    expected = sum(a != b for a, b in permutations(values, 2)) / (len(values) - 1)
    return 1 - observed / expected


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("column", ["Sense", "Ease"])
def test_missing_judgments_are_handled_as_the_definitions_say(seed, column):
    judgments = with_gaps(seed)
    given = judgments.drop_nulls(column)

    found = agreement(judgments)[column.lower()]

    assert found["alpha"] == pytest.approx(
        slow_alpha(given.group_by("pair").agg(column)[column].to_list())
    )
    assert len(found["cohen"]) == 6
    for two in found["cohen"]:
        both = given.filter(Annotator=two["a"]).join(given.filter(Annotator=two["b"]), on="pair")
        assert two["n"] == len(both)
        assert two["kappa"] == pytest.approx(
            cohen_kappa_score(both[column], both[f"{column}_right"])
        )


@pytest.mark.parametrize(
    "rows", [[], [(1, "a", "good", "sure")], [(1, w, "good", "sure") for w in "ab"]]
)
def test_agreement_without_variation_is_undefined(rows):
    found = agreement(pl.DataFrame(rows, SCHEMA, orient="row"))["sense"]

    assert (found["alpha"], found["alpha_interval"], found["fleiss"]) == (None, None, None)
    assert all(two["kappa"] is None for two in found["cohen"])


def test_the_interval_does_not_depend_on_the_order_of_the_judgments():
    judgments = with_gaps(0)

    assert agreement(judgments) == agreement(judgments.reverse())


def test_agreement_with_others_leaves_out_slips_and_excluded_others():
    judgments = with_gaps(1).with_columns(
        Ms=1000,
        Sequence=None,
        Revoked=False,
        Skipped=False,
        Answer="Sense",
        Kind=pl.lit("person"),
        Slip=pl.int_range(pl.len()) % 9 == 0,
        Excluded=pl.col("Annotator") == "d",
    )
    rows = judgments.filter(~pl.col("Slip")).to_dicts()

    found = dict(
        annotator_quality(Records(pl.DataFrame(), judgments))
        .select("Annotator", "agreement")
        .rows()
    )

    for who in "abcd":
        same = [
            own["Sense"] == other["Sense"]
            for own, other in permutations(rows, 2)
            if own["Annotator"] == who and own["pair"] == other["pair"] and not other["Excluded"]
        ]
        assert found[who] == pytest.approx(sum(same) / len(same))


def with_notes(judgments, **notes):
    usual = {
        "Slip": False,
        "Excluded": False,
        "Revoked": False,
        "Skipped": False,
        "Answer": "Sense",
        "Kind": pl.lit("person"),
    }
    return judgments.with_columns(**usual | notes)


def test_people_and_models_are_reported_apart():
    is_model = pl.col("Annotator") > "b"
    kind = pl.when(is_model).then(pl.lit("model")).otherwise(pl.lit("person"))
    judgments = with_notes(with_gaps(2), Kind=kind)
    everyone = {(k["a"], k["b"]): k for k in agreement(judgments)["sense"]["cohen"]}

    found = report(judgments)

    assert found["sense"] == agreement(judgments.filter(~is_model))["sense"]
    assert found["models"] == agreement(judgments.filter(is_model))
    assert found["with_models"]["sense"] == [everyone[a, b] for a in "ab" for b in "cd"]
    assert not found["model_labelled"]
    assert report(judgments.filter(is_model))["model_labelled"]


def test_a_large_crowd_gets_cohens_kappa_for_its_busiest_only(monkeypatch):
    judgments = with_gaps(3)
    whole = agreement(judgments)["sense"]
    monkeypatch.setattr("simcore.studies.agreement.MOST_COMPARED", 2)
    monkeypatch.setattr("simcore.studies.agreement.MOST_KAPPAS", 2)

    found = agreement(judgments)["sense"]

    (kappa,) = found["cohen"]
    busiest = judgments["Annotator"].value_counts(sort=True)["Annotator"][:2]
    assert {kappa["a"], kappa["b"]} == set(busiest) and kappa in whole["cohen"]
    assert (found["alpha"], found["cohen_left_out"]) == (whole["alpha"], 2)


@pytest.mark.parametrize(
    ("sequence", "is_flagged"),
    [(None, False), (pl.col("pair"), True), (pl.col("pair") * 41 % 80, False)],
    ids=["no order", "as listed", "mixed"],
)
def test_a_run_of_one_key_needs_a_real_order(sequence, is_flagged):
    rows = [(pair, "a", "bad" if pair < 40 else "good", "sure") for pair in range(80)]
    judgments = with_notes(pl.DataFrame(rows, SCHEMA, orient="row"), Ms=1000, Sequence=sequence)

    assert annotator_quality(Records(pl.DataFrame(), judgments))["one_key"].item() == is_flagged
