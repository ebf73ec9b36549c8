"""The estimator on arrays. benchmarks/precision.py measures its coverage more finely."""

import numpy as np
import polars as pl
import pytest

from simcore.errors import HeadtailError
from simcore.precision.cross_fitting import cross_fitted
from simcore.precision.estimator import Evidence, estimate_precision
from simcore.precision.planning import labels_needed, more_labels_needed
from simcore.precision.report import verdict
from simcore.precision.result import Difference
from simcore.runs.classifiers import Learner, kernel_ridge
from simcore.runs.rates import wilson


@pytest.fixture
def sample():
    rng = np.random.default_rng(0)
    predicted, population = rng.beta(0.6, 0.4, 400), rng.beta(0.6, 0.4, 5000)
    return rng.random(400) < 0.15 + 0.7 * predicted, predicted, population, rng.integers(1, 3, 400)


def test_the_arithmetic_is_that_of_ppi_python(sample):
    """The numbers are ppi-python 0.2.3's, from `python -m benchmarks.precision reference`."""
    good, predicted, population, chances = sample
    everything = np.ones(400, bool), np.ones(5000, bool)
    equal = Evidence(good, np.ones(400), predicted, population, 0).assisted(*everything)
    assert equal.share == pytest.approx(0.56451916, abs=1e-8)
    assert equal.covariance(equal) ** 0.5 == pytest.approx(0.02144377, abs=1e-8)
    assert equal.share == pytest.approx(0.56568210, abs=0.002)  # with its own λ
    weighted = Evidence(good, chances, predicted, population, 0).assisted(*everything)
    assert weighted.share == pytest.approx(0.56491602, abs=1e-8)


@pytest.mark.parametrize("good", [0, 5, 47, 50])
def test_few_labels_of_a_class_give_wilsons_interval_whatever_the_model_says(good):
    labels = np.arange(50) < good
    found = estimate_precision(labels, labels * 1.0, np.full(900, 0.5)).tables["all"]
    assert (found.precision, found.model_weight) == (good / 50, 0)
    assert found.interval == pytest.approx(wilson(good, 50))


def test_a_misleading_or_constant_model_is_ignored(sample):
    good, predicted, population, _ = sample
    alone = estimate_precision(good).as_dict()
    assert estimate_precision(good, 1 - predicted, population).as_dict() == alone
    assert estimate_precision(good, np.full(400, 0.3), population).as_dict() == alone


def test_a_model_without_errors_in_the_sample_leaves_room_for_some():
    good = np.arange(100) < 50
    found = estimate_precision(good, good, np.arange(1000) < 500, scored_share=1).tables["all"]
    assert 0.03 < 0.5 - found.interval[0] < 0.05


def test_a_difference_has_newcombes_published_interval():
    """Example (a) of Newcombe (1998), "Interval estimation for the difference...", method 10."""
    good, in_a = np.r_[np.arange(70) < 56, np.arange(80) < 48], np.arange(150) < 70
    (found,) = estimate_precision(good, tables={"a": (in_a, []), "b": (~in_a, [])}).differences
    assert found.difference == pytest.approx(0.2)
    assert found.interval == pytest.approx([0.0524, 0.3339], abs=5e-5)
    three = {"a": (in_a, []), "b": (~in_a, []), "c": (in_a, [])}
    wider, same, _ = estimate_precision(good, tables=three).differences
    assert wider.interval[0] < 0.03 and wider.more_labels is None
    assert -0.06 < same.interval[0] < 0 < same.interval[1] < 0.06 and same.more_labels


def test_intervals_hold_with_a_biased_model_unequal_chances_and_shared_pairs():
    rng = np.random.default_rng(1)
    part = rng.integers(3, size=20_000)
    chance_of_good = rng.beta(0.3 + 0.3 * (part == 1), 0.3)
    good, said = rng.random(20_000) < chance_of_good, chance_of_good**3
    chances, listed = np.where(part == 1, 4, 1), {"a": part < 2, "b": part > 0}
    a, b = (good[mask].mean() for mask in listed.values())
    held = []
    for drawn in rng.choice(20_000, (400, 300), p=chances / chances.sum()):
        tables = {name: (mask[drawn], mask) for name, mask in listed.items()}
        found = estimate_precision(good[drawn], said[drawn], said, tables, chances[drawn], 1)
        low, high = np.transpose([found.tables["a"].interval, found.differences[0].interval])
        held.append((low <= [a, a - b]) & ([a, a - b] <= high))
    assert np.mean(held, axis=0) == pytest.approx([0.95, 0.95], abs=0.03)


def test_neither_a_pair_nor_its_reverse_is_predicted_from_its_label():
    rng = np.random.default_rng(0)
    pairs = pl.DataFrame(rng.normal(size=(80, 60))).with_columns(
        Head=pl.int_range(80).cast(pl.String),
        Tail=pl.lit("x"),
        Sense=pl.Series(rng.choice(["good", "bad"], 80)),
        Ease=pl.lit("sure"),
    )
    both = pl.concat([pairs, pairs.with_columns(Head="Tail", Tail="Head")])
    held_out, population = cross_fitted(Learner(pairs.columns[:60], kernel_ridge), both, both[::-1])
    assert population[::-1] == pytest.approx(held_out)
    assert np.corrcoef(held_out, both["Sense"] == "good")[0, 1] < 0.3  # The labels are noise.


@pytest.mark.parametrize(
    "given",
    [
        {"good": ["good", "bad"]},
        {"good": [1, 2]},
        {"good": [1, 0], "predicted": [0.5, 0.5]},
        {"good": [1, 0], "predicted": [0.5], "population": [0.5]},
        {"good": [1, 0], "predicted": [0.5, np.nan], "population": [0.5]},
        {"good": [1, 0], "chances": [1, 0]},
    ],
)
def test_bad_arrays_are_refused(given):
    with pytest.raises(HeadtailError):
        estimate_precision(**given)


def test_planning_follows_the_textbook_formula():
    assert labels_needed(0.1) == 2 * 393
    assert labels_needed(0.1, tables=3) > 3 * 393
    assert more_labels_needed(0.1, 0.1, 100, 1) == 105  # (2.80 / 1.96)² times as many in all


def test_a_verdict_names_the_leader_and_never_rounds_an_end_to_zero():
    assert verdict(Difference("A", "B", -0.12, [-0.18, -0.06], None)) == (
        "B is better than A by 12 percentage points (6 to 18)"
    )
    assert verdict(Difference("A", "B", 0.05, [-0.003, 0.1], 9)) == (
        "A leads B by 5 percentage points (−0.3 to 10), but this may be due to chance"
    )
