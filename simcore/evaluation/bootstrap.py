"""Statistics with percentile bootstrap intervals.

A statistic takes weights, one row for each resample, that say how often each item was drawn. So
one function gives the estimate (all weights 1) and every resample of it.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

RESAMPLES = 1000
LEVEL = 0.95
BATCH_CELLS = 500_000

Statistic = Callable[[np.ndarray], np.ndarray]  # resamples × items to resamples × figures


class Estimate(NamedTuple):
    value: float | None
    interval: list[float] | None


def estimates(statistic: Statistic, items: int) -> list[Estimate]:
    """Estimate each figure. There is no interval where over 5% of the resamples are undefined."""
    rng, step = np.random.default_rng(0), max(1, BATCH_CELLS // max(items, 1))

    def weights(size: int) -> np.ndarray:
        drawn = rng.integers(items, size=(size, items)) + items * np.arange(size)[:, None]
        times = np.bincount(drawn.ravel(), minlength=size * items)
        return times.reshape(size, items).astype(float)

    with np.errstate(invalid="ignore", divide="ignore"):
        (values,) = statistic(np.ones((1, items)))
        if items < 2:
            return [Estimate(_defined(value), None) for value in values]
        sizes = np.diff([*range(0, RESAMPLES, step), RESAMPLES])
        resampled = np.concatenate([statistic(weights(size)) for size in sizes])
    return [
        Estimate(_defined(value), _interval(column))
        for value, column in zip(values, resampled.T, strict=True)
    ]


def _defined(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None


def _interval(resampled: np.ndarray) -> list[float] | None:
    defined = resampled[np.isfinite(resampled)]
    if len(defined) < LEVEL * len(resampled):
        return None
    return np.quantile(defined, [(1 - LEVEL) / 2, (1 + LEVEL) / 2]).tolist()


def ratios(parts: np.ndarray, wholes: np.ndarray) -> list[Estimate]:
    """Σ part / Σ whole for each column. Both are items × figures."""
    return estimates(lambda weights: (weights @ parts) / (weights @ wholes), len(parts))


def spearman(x: np.ndarray, y: np.ndarray) -> Estimate:
    """Pearson's r between the ranks, ties sharing their mean. Undefined if either is constant."""
    x_ranks, y_ranks = _centred_ranks(x), _centred_ranks(y)

    def rho(weights: np.ndarray) -> np.ndarray:
        a, b = x_ranks(weights), y_ranks(weights)
        ab, aa, bb = (np.einsum("ij,ij,ij->i", weights, *two) for two in ((a, b), (a, a), (b, b)))
        return (ab / np.sqrt(aa * bb))[:, None]

    return estimates(rho, len(x))[0]


def auc(scores: np.ndarray, is_good: np.ndarray) -> float | None:
    """The chance that a good item scores above a bad one; a tie counts half.

    It is None unless there are both good and bad items.
    """
    with np.errstate(invalid="ignore", divide="ignore"):
        return _defined(_area(scores, is_good)(np.ones((1, len(scores))))[0, 0])


def area_under_curve(scores: np.ndarray, is_good: np.ndarray) -> Estimate:
    """Return `auc` with its interval."""
    return estimates(_area(scores, is_good), len(scores))[0]


def _area(scores: np.ndarray, is_good: np.ndarray) -> Statistic:
    ranks = _centred_ranks(scores)

    def area(weights: np.ndarray) -> np.ndarray:
        good, bad = weights @ is_good, weights @ ~is_good
        lead = (weights * ranks(weights)) @ is_good
        return np.where(good * bad > 0, 0.5 + lead / (good * bad), np.nan)[:, None]

    return area


def _centred_ranks(values: np.ndarray) -> Statistic:
    """Return a function that ranks the items within each resample, about a mean of 0."""
    order = np.argsort(values, kind="stable")
    _, starts, group = np.unique(values[order], return_index=True, return_inverse=True)
    group = group[np.argsort(order)]

    def ranks(weights: np.ndarray) -> np.ndarray:
        tied = np.add.reduceat(weights[:, order], starts, axis=1)
        return (np.cumsum(tied, axis=1) - (tied + len(values)) / 2)[:, group]

    return ranks
