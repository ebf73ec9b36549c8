"""Prediction-powered estimates of a share of good pairs, and of the difference between two."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from math import comb, sqrt
from typing import Any, Self

import numpy as np

from simcore.errors import HeadtailError
from simcore.precision.planning import critical_value, more_labels_needed
from simcore.precision.result import Comparison, Difference, LabelsOnly, Precision

# The model helps only a group with this many good labels and this many bad ones. With fewer, its
# errors cannot be measured well enough.
FEWEST_OF_A_CLASS = 10
_FITTED_NUMBERS = 3  # The labels also set the mean, the model's weight and its calibration.


@dataclass(frozen=True)
class Estimate:
    """A share of good pairs. `influence` is each labelled pair's part in its error.

    `population_influence` is the same for the scored pairs. The sum of the products of two
    estimates' influences is their covariance.
    """

    share: float
    n: int
    effective_n: float  # A simple random sample of this size would be as informative.
    model_weight: float  # the λ of PPI++
    influence: np.ndarray
    population_influence: np.ndarray

    def covariance(self, other: Self) -> float:
        of_population = self.population_influence @ other.population_influence
        return float(self.influence @ other.influence + of_population)

    def interval(self, comparisons: int = 1) -> list[float]:
        """Wilson's score interval, on the effective sample size."""
        share, added = self.share, critical_value(comparisons) ** 2 / self.effective_n
        middle = (share + added / 2) / (1 + added)
        margin = sqrt(added * share * (1 - share) + added**2 / 4) / (1 + added)
        return [middle - margin if share > 0 else 0.0, middle + margin if share < 1 else 1.0]


@dataclass(frozen=True)
class Evidence:
    """A labelled random sample, and a model's predictions for it and for the population.

    `estimate_precision` describes the fields. A group, such as a table or a range of ranks, is a
    mask over the labelled pairs and a mask over the population.
    """

    good: np.ndarray
    chances: np.ndarray
    predicted: np.ndarray
    population: np.ndarray
    scored_share: float

    def labels_only(self, members: np.ndarray) -> Estimate:
        """Hájek's weighted mean of the labels of a group, which must have some."""
        weights = self._weights(members)
        share = float(np.average(self.good[members], weights=1 / self.chances[members]))
        influence = weights * (self.good - share)
        if 0 < share < 1:
            effective_n = share * (1 - share) / (influence @ influence)
        else:
            effective_n = 1 / (weights @ weights)  # Kish's formula, which needs no variation
        unused = np.zeros(len(self.population))
        return Estimate(share, int(members.sum()), float(effective_n), 0.0, influence, unused)

    def assisted(self, members: np.ndarray, population_members: np.ndarray) -> Estimate:
        """Correct the labels' mean by how far the sample's predictions are from the others."""
        alone, good = self.labels_only(members), int(self.good[members].sum())
        if min(good, alone.n - good) < FEWEST_OF_A_CLASS or population_members.sum() < 2:
            return alone
        weights = self._weights(members)
        sample_mean, mean = weights @ self.predicted, self.population[population_members].mean()
        of_sample = weights * (self.predicted - sample_mean)
        of_population = np.where(population_members, self.population - mean, 0)
        of_population *= sqrt(1 - self.scored_share) / population_members.sum()
        spread = of_sample @ of_sample + of_population @ of_population
        covariance = alone.influence @ of_sample
        if covariance <= 0 or np.ptp(self.predicted[members]) == 0:
            return alone
        model_weight = min(float(covariance / spread), 1.0)
        share = float(np.clip(alone.share + model_weight * (mean - sample_mean), 0, 1))
        influence = alone.influence - model_weight * of_sample
        of_population *= model_weight
        of_labels = influence @ influence * alone.n / (alone.n - _FITTED_NUMBERS)
        # A model that made no error on the sample may still make a few elsewhere.
        of_labels = max(of_labels, critical_value() ** 2 * (weights @ weights) / alone.n)
        worth = alone.covariance(alone) / (of_labels + of_population @ of_population)
        if worth <= 1:
            return alone
        effective_n = float(alone.effective_n * worth)
        return Estimate(share, alone.n, effective_n, model_weight, influence, of_population)

    def precision(self, members: np.ndarray, population_members: np.ndarray) -> Precision:
        """Give both estimates for a group, or none if it has no labels."""
        if not members.any():
            return Precision(None, None, 0, LabelsOnly(None, None), 0.0, 1.0)
        alone, found = self.labels_only(members), self.assisted(members, population_members)
        return Precision(
            precision=found.share,
            interval=found.interval(),
            n=found.n,
            labels_only=LabelsOnly(alone.share, alone.interval()),
            model_weight=found.model_weight,
            label_worth=found.effective_n / alone.effective_n,
        )

    def compare(self, groups: Mapping[str, tuple[np.ndarray, np.ndarray]]) -> Comparison:
        """Give each group's precision, and the difference between every two that have labels."""
        found = {name: self.assisted(*masks) for name, masks in groups.items() if masks[0].any()}
        comparisons, differences = comb(len(groups), 2), []
        for a, b in combinations(found, 2):
            gap = found[a].share - found[b].share
            low, high = difference_interval(found[a], found[b], comparisons)
            more = None
            if low <= 0 <= high:
                # More labels would hardly ever settle a smaller gap than a point.
                sought, margin = max(abs(gap), 0.01), (high - low) / 2
                more = more_labels_needed(sought, margin, len(self.good), comparisons)
            differences.append(Difference(a, b, gap, [low, high], more))
        tables = {name: self.precision(*masks) for name, masks in groups.items()}
        return Comparison(tables, differences)

    def _weights(self, members: np.ndarray) -> np.ndarray:
        weights = np.where(members, 1 / self.chances, 0)
        return weights / weights.sum()


def difference_interval(a: Estimate, b: Estimate, comparisons: int = 1) -> list[float]:
    """Combine two Wilson intervals into one for a minus b (Newcombe 1998).

    Pairs that both groups have make the estimates correlated, and the interval narrower.
    """
    spread = sqrt(a.covariance(a) * b.covariance(b))
    correlation = a.covariance(b) / spread if spread else 0.0
    (a_low, a_high), (b_low, b_high) = a.interval(comparisons), b.interval(comparisons)
    # Nearly equal tables may differ in a few pairs, of which the sample happens to have none.
    least = critical_value(comparisons) / max(a.n, b.n, 4)

    def margin(first: float, second: float) -> float:
        return sqrt(max(first**2 + second**2 - 2 * correlation * first * second, least**2))

    gap = a.share - b.share
    low = gap - margin(a.share - a_low, b_high - b.share)
    return [max(low, -1.0), min(gap + margin(a_high - a.share, b.share - b_low), 1.0)]


def estimate_precision(
    good: Any,
    predicted: Any = None,
    population: Any = None,
    tables: Mapping[str, tuple[Any, Any]] | None = None,
    chances: Any = None,
    scored_share: float = 0.0,
) -> Comparison:
    """Estimate the share of good pairs in one table or several, from a labelled random sample.

    A model's predictions narrow the intervals. A poor model leaves them as wide as they would be
    without it, and does not bias the estimates.

    Parameters
    ----------
    good : array-like of bool
        The label of each pair in the sample.
    predicted : array-like of float, optional
        Each labelled pair's probability of good, from a model that did not learn from that pair
        or its reverse. Without predictions, the labels alone are used.
    population : array-like of float, optional
        The model's probabilities for the population, or for a simple random sample of it.
    tables : mapping of str to (array-like of bool, array-like of bool), optional
        For each table, which of the labelled pairs it lists, and which of `population` (empty
        without predictions). By default there is one table, "all".
    chances : array-like of float, optional
        Each labelled pair's chance of being drawn, if they differ. Only their ratios matter.
    scored_share : float
        The share of the whole population that `population` covers. At 1 its mean is exact. The
        default takes it for a small sample, which is the cautious choice.

    Returns
    -------
    Comparison
        `tables` has each table's `precision`, 95% `interval`, `n` and `labels_only`.
        `differences` has `a`, `b`, `difference` (a minus b) and `interval` for every two tables.
        Those intervals hold together 95% of the time. ``as_dict()`` gives it all for JSON.

    Raises
    ------
    HeadtailError
        If the lengths disagree, or a value is missing or out of range.

    Notes
    -----
    The estimate is that of PPI++, with means weighted by 1 / chance::

        mean(good) + λ (mean(population) - mean(predicted))

    λ, from 0 to 1, is chosen to give the least variance. It is 0 for a table with fewer than 10
    good or 10 bad labels. Intervals are Wilson's, on the effective sample size.

    References
    ----------
    Angelopoulos, Duchi and Zrnic (2023). PPI++: Efficient prediction-powered inference.

    Newcombe (1998). Improved confidence intervals for the difference between binomial proportions
    based on paired data. Statistics in Medicine 17.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> population = rng.beta(0.3, 0.2, 50_000)  # The true precision is 0.6.
    >>> good = rng.random(400) < population[:400]
    >>> found = simcore.estimate_precision(good, population[:400], population).tables["all"]
    >>> found.interval[0] < 0.6 < found.interval[1], found.label_worth > 2
    (True, True)
    """
    good = _mask("good", good, np.size(good))
    if (predicted is None) != (population is None):
        raise HeadtailError("Give predictions for both the labelled pairs and the population.")
    if predicted is None:
        predicted, population = np.zeros(len(good)), []
    predicted = _numbers("predicted", predicted, len(good))
    population = _numbers("population", population, np.size(population))
    chances = _numbers("chances", np.ones(len(good)) if chances is None else chances, len(good))
    if (chances <= 0).any() or not 0 <= scored_share <= 1:
        raise HeadtailError("Chances must be above 0, and scored_share from 0 to 1.")
    tables = tables or {"all": (np.ones(len(good)), np.ones(len(population)))}
    groups = {
        name: (_mask(name, labelled, len(good)), _mask(name, scored, len(population)))
        for name, (labelled, scored) in tables.items()
    }
    return Evidence(good, chances, predicted, population, scored_share).compare(groups)


def _numbers(name: str, values: Any, length: int) -> np.ndarray:
    values = np.asarray(values)
    if values.shape != (length,) or values.dtype.kind not in "biuf":
        raise HeadtailError(f"{name} must be a list of {length:,} numbers or truth values.")
    if not np.isfinite(values).all():
        raise HeadtailError(f"{name} has a missing or infinite value.")
    return values.astype(np.float64)


def _mask(name: str, values: Any, length: int) -> np.ndarray:
    values = _numbers(name, values, length)
    if not np.isin(values, (0, 1)).all():
        raise HeadtailError(f"Each value of {name} must be true or false.")
    return values == 1
