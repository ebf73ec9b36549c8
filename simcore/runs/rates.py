"""The five success rates of a model's predictions, and how far they can be trusted."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt
from typing import Any, Self

import numpy as np

from simcore.errors import HeadtailError
from simcore.results import Result
from simcore.terms import SENSES

LEVEL = 0.05  # of significance
CELLS = ("bad_as_bad", "bad_as_good", "good_as_bad", "good_as_good")
_Z = 1.959963984540054  # the normal distribution's 97.5% point


@dataclass(frozen=True)
class Share(Result):
    """A share of `n` pairs, with its 95% Wilson interval. Both are None if `n` is 0."""

    n: int
    share: float | None
    interval: list[float] | None

    @classmethod
    def of(cls, count: int, n: int) -> Self:
        return cls(n, count / n if n else None, wilson(count, n))


@dataclass(frozen=True)
class Rates(Result):
    """The five rates (see `success_rates`), and the 2×2 table that they come from.

    `bad_as_good` counts the pairs labelled bad and predicted good. For each rate, `among` holds the
    number of pairs that it is a share of, and `intervals` its 95% Wilson interval.
    """

    n: int
    overall: float | None
    expected_good: float | None
    expected_bad: float | None
    predicted_good: float | None
    predicted_bad: float | None
    bad_as_bad: int
    bad_as_good: int
    good_as_bad: int
    good_as_good: int
    among: dict[str, int]
    intervals: dict[str, list[float] | None]

    @classmethod
    def of(cls, cells: Sequence[int], **more: Any) -> Self:
        """Work the rates out from the four counts, which are in the order of `CELLS`."""
        bad, bad_as_good, good_as_bad, good = cells
        rates = {
            "overall": Share.of(good + bad, sum(cells)),
            "expected_good": Share.of(good, good + good_as_bad),
            "expected_bad": Share.of(bad, bad + bad_as_good),
            "predicted_good": Share.of(good, good + bad_as_good),
            "predicted_bad": Share.of(bad, bad + good_as_bad),
        }
        more |= {name: rate.share for name, rate in rates.items()}
        more |= zip(CELLS, cells, strict=True)
        among = {name: rate.n for name, rate in rates.items()}
        intervals = {name: rate.interval for name, rate in rates.items()}
        return cls(sum(cells), among=among, intervals=intervals, **more)

    def share(self, rate: str) -> Share:
        """Return one of the five rates, by name, with its n and its interval."""
        return Share(self.among[rate], self[rate], self.intervals[rate])


@dataclass(frozen=True)
class McNemar(Result):
    """Of `n` pairs, only the first model gets `wins` right, and only the second `losses`."""

    n: int
    wins: int
    losses: int
    p: float  # the chance of so uneven a split if the models are equally good

    @property
    def p_in_words(self) -> str:
        return "p < 0.001" if self.p < 0.001 else f"p = {self.p:.3f}"

    @property
    def outcome(self) -> str:
        """Whether the first model is "better" or "worse"; empty if that could be chance."""
        if self.p >= LEVEL:
            return ""
        return "better" if self.wins > self.losses else "worse"


def wilson(correct: int, n: int) -> list[float] | None:
    """Return the 95% Wilson score interval of correct / n, or None if n is 0."""
    if not n:
        return None
    middle = (correct + _Z**2 / 2) / (n + _Z**2)
    margin = _Z * sqrt(correct * (n - correct) / n + _Z**2 / 4) / (n + _Z**2)
    return [middle - margin if correct else 0.0, middle + margin if correct < n else 1.0]


def mcnemar(first_right: np.ndarray, second_right: np.ndarray) -> McNemar:
    """Run McNemar's exact, two-sided test on which of the same pairs two models get right."""
    from scipy.special import bdtr

    wins = int(np.sum(first_right & ~second_right))
    losses = int(np.sum(second_right & ~first_right))
    p = min(1.0, 2 * float(bdtr(min(wins, losses), wins + losses, 0.5)))
    return McNemar(len(first_right), wins, losses, p)


def success_rates(expected: Any, predicted: Any) -> Rates:
    """Compare predictions with labels by Piitulainen's five success rates.

    Parameters
    ----------
    expected : array-like
        The label of each pair: "good" or "bad", or true for good.
    predicted : array-like
        The prediction for each pair, in the same form.

    Returns
    -------
    Rates
        The five rates, the four counts, and each rate's 95% Wilson interval. A rate is None if it
        has no pairs to divide by. ``as_dict()`` gives them all for JSON.

    Raises
    ------
    HeadtailError
        If the lengths differ, or a value is neither good nor bad.

    Notes
    -----
    Each rate is the share of correct predictions among some of the pairs::

        overall                          all pairs (accuracy)
        expected_good, expected_bad      the pairs labelled good, or bad (recall)
        predicted_good, predicted_bad    the pairs predicted good, or bad (precision)

    References
    ----------
    Piitulainen (2011). Explorations in the distributional and semantic similarity of words.

    Examples
    --------
    >>> from simcore import success_rates
    >>> rates = success_rates(["good", "good", "bad", "bad"], ["good", "bad", "bad", "bad"])
    >>> rates.overall, rates.expected_good, rates["predicted_good"]
    (0.75, 0.5, 1.0)
    """
    expected, predicted = _is_good(expected), _is_good(predicted)
    if expected.shape != predicted.shape:
        raise HeadtailError(f"There are {len(expected)} labels but {len(predicted)} predictions.")
    cells = (e & p for e in (~expected, expected) for p in (~predicted, predicted))
    return Rates.of([int(np.sum(cell)) for cell in cells])


def _is_good(senses: Any) -> np.ndarray:
    values = np.asarray(senses)
    bad, good = (0, 1) if values.dtype.kind in "biuf" else SENSES
    if (other := values[(values != bad) & (values != good)]).size:
        raise HeadtailError(f"Sense is good or bad, not {other.tolist()[0]!r}.")
    return np.asarray(values == good)
