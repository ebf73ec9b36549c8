"""Coefficients of agreement for any number of answers. One that is undefined is NaN."""

import numpy as np


def coincidences(votes: np.ndarray) -> np.ndarray:
    """Return each item's coincidence matrix, shape (items, answers, answers).

    `votes` counts the judgments that gave each answer, shape (items, answers). Every item has at
    least two. Each ordered couple of an item's m judgments adds 1 / (m − 1) to its cell.
    """
    return couples(votes) / (votes.sum(axis=1) - 1)[:, None, None]


def couples(votes: np.ndarray) -> np.ndarray:
    """Count, for each item, the ordered couples of judgments that gave each two answers."""
    return votes[:, :, None] * (votes[:, None, :] - np.eye(votes.shape[1]))


def krippendorff_alpha(observed: np.ndarray, level: str, numbers: np.ndarray) -> np.ndarray:
    """Return α for summed coincidence matrices, shape (..., answers, answers).

        α = 1 − (n − 1) Σ o[c, k] δ²[c, k] / Σ n[c] n[k] δ²[c, k]

    n[c] is the number of judgments with the answer c, and n is their total. δ is 1 between any two
    nominal answers. It is the difference of `numbers` on an interval scale, and the difference of
    the answers' mean ranks on an ordinal one (Krippendorff 2011, Computing Krippendorff's
    alpha-reliability).
    """
    totals = observed.sum(axis=-1)
    if level == "nominal":
        distances = 1 - np.eye(len(numbers))
    else:
        distances = squared_gaps(totals.cumsum(-1) - totals / 2 if level == "ordinal" else numbers)
    expected = totals[..., :, None] * totals[..., None, :] / (totals.sum(-1) - 1)[..., None, None]
    return _beyond_chance(observed, expected, distances)


def fleiss_kappa(votes: np.ndarray, times: np.ndarray) -> tuple[float, float]:
    """Return κ and the observed agreement. Each row of `votes` stands for `times` items.

    Every item weighs the same, however many judgments it has.
    """
    sizes = votes.sum(axis=1)[:, None, None]
    observed = np.average(coincidences(votes) / sizes, axis=0, weights=times)
    shares = observed.sum(axis=1)
    kappa = _beyond_chance(observed, np.outer(shares, shares), 1 - np.eye(len(shares)))
    return float(kappa), float(observed.trace())


def cohen_kappa(tables: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """Return κ for tables of two annotators' answers, shape (..., answers, answers).

    `distances` weighs each disagreement: all alike for plain κ, and `squared_gaps` for weighted κ.
    """
    first, second = tables.sum(axis=-1), tables.sum(axis=-2)
    expected = first[..., :, None] * second[..., None, :] / first.sum(-1)[..., None, None]
    return _beyond_chance(tables, expected, distances)


def squared_gaps(numbers: np.ndarray) -> np.ndarray:
    return (numbers[..., :, None] - numbers[..., None, :]) ** 2


def _beyond_chance(observed: np.ndarray, expected: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """1 − the disagreement that was observed / the disagreement that chance would give."""
    with np.errstate(invalid="ignore", divide="ignore"):
        return 1 - (observed * distances).sum((-2, -1)) / (expected * distances).sum((-2, -1))
