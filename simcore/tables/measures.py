"""The similarity measures, each written once for ranking, scoring and explaining.

A measure is a sum of one *term* over the attributes that two words share, *finished* with one
total for each word. Terms and finishes take arrays in NumPy and single numbers in numba.

A term sees the head's and the tail's values `x` and `y`, and for each a helper value, `gx` and
`gy`, which a measure can compute once per cell instead of once per pair.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from simcore.errors import HeadtailError, require_choice
from simcore.tables import weights
from simcore.tables.weights import WEIGHTS, Cells, Weight

Number = Any  # a float or an array of them
SKEW = 0.99
MOST_SKEW = float(-np.log2(1 - SKEW))  # the divergence of words that share nothing
ONE, HALF = np.float32(1), np.float32(0.5)  # A Python float would turn a term into float64.
DECIMALS = 9  # Scores are rounded, so that equal ones tie whatever order their terms came in.


class Values(NamedTuple):
    x: np.ndarray  # one per cell; 0 where the measure does not see the cell
    g: np.ndarray  # one per cell
    totals: np.ndarray  # one per word


def log2(x: Number) -> Number:
    """In the scoring loops, `intrinsics` replaces this by a polynomial that vectorises."""
    return np.log2(x)


# Values


def masses(cells: Cells, weight: np.ndarray) -> Values:
    x = np.maximum(weight, 0)
    return Values(x, x, cells.by_word(x))


def magnitudes(cells: Cells, weight: np.ndarray) -> Values:
    return Values(weight, weight, cells.by_word(np.abs(weight)))


def squares(cells: Cells, weight: np.ndarray) -> Values:
    return Values(weight, weight, cells.by_word(weight * weight))


def directions(cells: Cells, weight: np.ndarray) -> Values:
    lengths = np.sqrt(squares(cells, weight).totals)
    x = cells.divided(weight, lengths)
    return Values(x, x, lengths)


def probabilities(cells: Cells, weight: np.ndarray) -> Values:
    x, _, totals = masses(cells, weight)
    p = cells.divided(x, totals)
    return Values(p, p, totals)


def entropies(cells: Cells, weight: np.ndarray) -> Values:
    p, _, totals = probabilities(cells, weight)
    return Values(p, p * np.log2(np.where(p > 0, p, 1)), totals)


def odds(cells: Cells, weight: np.ndarray) -> Values:
    p, _, totals = probabilities(cells, weight)
    return Values(p, SKEW / (1 - SKEW) / np.maximum(p, 1e-30), totals)


def conditionals(cells: Cells, weight: np.ndarray) -> Values:
    p, _, totals = probabilities(cells, weight)
    return Values(p, weight / cells.attribute_total, totals)


# Terms. These and the finishes multiply by a comparison where other code would use `if`, because
# that is the one form that works on arrays and also vectorises in numba.


def smaller(x: Number, y: Number, gx: Number, gy: Number) -> Number:
    return np.minimum(x, y)


def product(x: Number, y: Number, gx: Number, gy: Number) -> Number:
    return x * y


def agreeing(x: Number, y: Number, gx: Number, gy: Number) -> Number:
    """min(|x|, |y|) where the signs agree, else 0."""
    return np.minimum(np.abs(x), np.abs(y)) * (x * y > 0)


def radius_term(p: Number, q: Number, plogp: Number, qlogq: Number) -> Number:
    return HALF * ((p + q) * log2(p + q) - (plogp + qlogq))


def skew_term(p: Number, q: Number, gp: Number, gq: Number) -> Number:
    """Return q log(1 + αp / ((1 − α) q)), by which a shared attribute lowers the divergence.

    If the head lacked the attribute, it would add q log(1 / (1 − α)).
    """
    return q * log2(ONE + p * gq)


def confusion_term(x: Number, y: Number, gx: Number, gy: Number) -> Number:
    return x * gy


# Finishes: the sum of the terms, the head's total and the tail's


def plain(s: Number, a: Number, b: Number) -> Number:
    return s


def jaccard(s: Number, a: Number, b: Number) -> Number:
    return s / (a + b - s)


def dice(s: Number, a: Number, b: Number) -> Number:
    return 2 * s / (a + b)


def overlap(s: Number, a: Number, b: Number) -> Number:
    return s / np.minimum(a, b)


def block(s: Number, a: Number, b: Number) -> Number:
    return a + b - 2 * s


def euclidean(s: Number, a: Number, b: Number) -> Number:
    # For two equal words only rounding error is left here, which the square root would magnify.
    square = a + b - 2 * s
    return np.sqrt(np.abs(square) * (square > 1e-14 * (a + b)))


def radius(s: Number, a: Number, b: Number) -> Number:
    return np.maximum(1 - s, 0.0)


def variational(s: Number, a: Number, b: Number) -> Number:
    return 2 - 2 * s


def skew(s: Number, a: Number, b: Number) -> Number:
    return np.maximum(MOST_SKEW - s, 0.0)


@dataclass(frozen=True)
class Measure:
    name: str
    family: str
    values: Callable[[Cells, np.ndarray], Values]
    term: Callable[[Number, Number, Number, Number], Number]
    finish: Callable[[Number, Number, Number], Number]
    good_for: str
    smaller_is_better: bool = False
    symmetric: bool = True
    own_weight: Weight | None = None

    @property
    def sign(self) -> float:
        """The factor that makes larger better."""
        return -1.0 if self.smaller_is_better else 1.0

    @property
    def has_helpers(self) -> bool:
        return self.values in (entropies, odds, conditionals)

    @property
    def has_logarithm(self) -> bool:
        return self.term in (radius_term, skew_term)

    @property
    def keeps_zero(self) -> bool:
        """Whether the term of −0.0 and a positive value is −0.0. See `scoring_loops.Test`."""
        return self.term in (smaller, product, confusion_term)

    def weight_name(self, weight: str | None) -> str | None:
        """Return the weight to use: the one asked for, or this measure's default."""
        if self.own_weight:
            if weight:
                raise HeadtailError(f"{self.name} has weights of its own. Leave the weight out.")
            return None
        weight = weight or ("frequency" if self.family == "probability" else "ppmi")
        require_choice("weight", weight, WEIGHTS)
        return weight

    def recipe(self, weight: str | None) -> dict[str, Any]:
        """Return what a table records of its measure and weight."""
        weight = self.weight_name(weight)
        return {"measure": self.name, "weight": weight, "smaller_is_better": self.smaller_is_better}

    def weigh(self, cells: Cells, weight: str | None) -> Values:
        weigh = self.own_weight or WEIGHTS[str(weight)]
        return self.values(cells, weigh(cells))


_BY_FREQUENCY = "Follows word frequency more than meaning."
# fmt: off
MEASURES = {measure.name: measure for measure in (
    Measure("radius", "probability", entropies, radius_term, radius,
            "Jensen–Shannon divergence, the thesis's measure. A sound start on raw counts.",
            smaller_is_better=True),
    Measure("variational", "probability", probabilities, smaller, variational,
            "Distance between two distributions. Ranks much as radius does, and is quicker.",
            smaller_is_better=True),
    Measure("skew", "probability", odds, skew_term, skew,
            "How well the head's attributes cover the tail's. Asymmetric: finds narrower words.",
            smaller_is_better=True, symmetric=False),
    Measure("cosine", "vector", directions, product, plain,
            "The angle between two words. With ppmi, the usual baseline of the field."),
    Measure("euclidean", "vector", squares, product, euclidean,
            f"Straight-line distance. {_BY_FREQUENCY}", smaller_is_better=True),
    Measure("block", "vector", magnitudes, agreeing, block,
            f"City-block distance. {_BY_FREQUENCY}", smaller_is_better=True),
    Measure("dice", "set", masses, smaller, dice,
            "Share of weight in common (van der Plas's Dice†). Prefers words of like frequency."),
    Measure("jaccard", "set", masses, smaller, jaccard,
            "Weight in common over weight in either. The same order as dice, on another scale."),
    Measure("overlap", "set", masses, smaller, overlap,
            f"How far the smaller word lies inside the larger. {_BY_FREQUENCY}"),
    Measure("matching", "set", masses, smaller, plain,
            f"Weight in common, unscaled. {_BY_FREQUENCY}"),
    Measure("lin", "own weights", masses, smaller, dice,
            "Dice on the information in each attribute. Rewards rare shared attributes.",
            own_weight=weights.information),
    Measure("hindle", "own weights", magnitudes, agreeing, plain,
            "Mutual information in common. For comparison with early work; likes frequent tails.",
            own_weight=weights.pmi),
    Measure("confusion", "own weights", conditionals, confusion_term, plain,
            "The chance that the tail can stand in for the head. Asymmetric: finds broader words.",
            symmetric=False, own_weight=weights.frequency),
)}
# fmt: on


def measure_named(name: str) -> Measure:
    require_choice("measure", name, MEASURES)
    return MEASURES[name]
