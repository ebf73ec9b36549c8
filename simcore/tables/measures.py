"""The similarity measures, each written once for ranking, scoring and explaining.

A measure is a sum of one *term* over the attributes that two words share, *finished* with one
total for each word. Terms and finishes take NumPy's arrays, and also `lanes.Lanes`, which compiles
them into the scoring loops.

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

Number = Any  # an array of floats, or `Lanes`
SKEW = 0.99
MOST_SKEW = float(-np.log2(1 - SKEW))  # the divergence of words that share nothing
DECIMALS = 9  # Scores are rounded, so that equal ones tie whatever order their terms came in.


class Values(NamedTuple):
    x: np.ndarray  # one per cell; 0 where the measure does not see the cell
    g: np.ndarray  # one per cell
    totals: np.ndarray  # one per word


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


# Terms


def smaller(x: Number, y: Number, gx: Number, gy: Number) -> Number:
    return np.minimum(x, y)


def product(x: Number, y: Number, gx: Number, gy: Number) -> Number:
    return x * y


def agreeing(x: Number, y: Number, gx: Number, gy: Number) -> Number:
    """min(|x|, |y|) where the signs agree, else 0."""
    return np.minimum(np.abs(x), np.maximum(y * np.copysign(1.0, x), 0.0))


def radius_term(p: Number, q: Number, plogp: Number, qlogq: Number) -> Number:
    return 0.5 * ((p + q) * np.log2(p + q) - (plogp + qlogq))


def skew_term(p: Number, q: Number, gp: Number, gq: Number) -> Number:
    """Return q log(1 + αp / ((1 − α) q)), by which a shared attribute lowers the divergence.

    If the head lacked the attribute, it would add q log(1 / (1 − α)).
    """
    return q * np.log2(1 + p * gq)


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
    return np.sqrt(np.where(square > 1e-14 * (a + b), square, 0.0))


def radius(s: Number, a: Number, b: Number) -> Number:
    return np.maximum(1 - s, 0.0)


def variational(s: Number, a: Number, b: Number) -> Number:
    return 2 - 2 * s


def skew(s: Number, a: Number, b: Number) -> Number:
    return np.maximum(MOST_SKEW - s, 0.0)


def bayes(score: Number, a: Number, b: Number) -> Number:
    """Turn P(tail | head) into P(head | tail)."""
    return score * a / b


@dataclass(frozen=True)
class Measure:
    name: str
    family: str
    values: Callable[[Cells, np.ndarray], Values]
    term: Callable[[Number, Number, Number, Number], Number]
    finish: Callable[[Number, Number, Number], Number]
    good_for: str
    smaller_is_better: bool = False
    # Turns a score and the two totals into the score with head and tail swapped, if that can be.
    swapped: Callable[[Number, Number, Number], Number] | None = plain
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
        """Whether the term of a positive value and −0.0 is −0.0. See `scoring_loops`."""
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


_BY_FREQUENCY = "It follows word frequency more than meaning."
# fmt: off
MEASURES = {measure.name: measure for measure in (
    Measure("radius", "probability", entropies, radius_term, radius,
            "Jensen–Shannon divergence, as in Piitulainen's thesis. It is a good start on "
            "raw counts.",
            smaller_is_better=True),
    Measure("variational", "probability", probabilities, smaller, variational,
            "The distance between two distributions. It ranks much like radius, but faster.",
            smaller_is_better=True),
    Measure("skew", "probability", odds, skew_term, skew,
            "How well the head's attributes cover the tail's. It is asymmetric, and finds "
            "narrower words.",
            smaller_is_better=True, swapped=None),
    Measure("cosine", "vector", directions, product, plain,
            "The cosine of the angle between two words. With ppmi, it is the usual baseline."),
    Measure("euclidean", "vector", squares, product, euclidean,
            f"The straight-line distance. {_BY_FREQUENCY}", smaller_is_better=True),
    Measure("block", "vector", magnitudes, agreeing, block,
            f"The city-block (Manhattan) distance. {_BY_FREQUENCY}", smaller_is_better=True),
    Measure("dice", "set", masses, smaller, dice,
            "The share of weight in common (van der Plas's Dice†). It prefers words of "
            "similar frequency."),
    Measure("jaccard", "set", masses, smaller, jaccard,
            "The weight in common divided by the weight in either word. It gives the same "
            "order as dice."),
    Measure("overlap", "set", masses, smaller, overlap,
            f"How much of the lighter word's weight is shared. {_BY_FREQUENCY}"),
    Measure("matching", "set", masses, smaller, plain,
            f"The weight in common, without scaling. {_BY_FREQUENCY}"),
    Measure("lin", "own weights", masses, smaller, dice,
            "Dice on the information in each attribute. It rewards rare shared attributes.",
            own_weight=weights.information),
    Measure("hindle", "own weights", magnitudes, agreeing, plain,
            "The mutual information in common, for comparison with early work. It prefers "
            "frequent tails.",
            own_weight=weights.pmi),
    Measure("confusion", "own weights", conditionals, confusion_term, plain,
            "The probability that the tail can replace the head. It is asymmetric, and "
            "finds broader words.",
            swapped=bayes, own_weight=weights.frequency),
)}
# fmt: on


def measure_named(name: str) -> Measure:
    require_choice("measure", name, MEASURES)
    return MEASURES[name]
