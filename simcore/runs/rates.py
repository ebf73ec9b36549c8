"""The five success rates of a model's predictions, and how far they can be trusted."""

from dataclasses import asdict, dataclass
from math import sqrt
from typing import Any

import numpy as np

from simcore.errors import HeadtailError
from simcore.terms import RATES, SENSES

_Z = 1.959963984540054  # the normal distribution's 97.5% point


@dataclass(frozen=True)
class Rates:
    """A 2×2 table: `bad_as_good` counts the pairs labelled bad and predicted good.

    Each rate is the share of correct predictions among some pairs, and None if there are none.
    """

    bad_as_bad: int
    bad_as_good: int
    good_as_bad: int
    good_as_good: int

    @property
    def n(self) -> int:
        return self.bad_as_bad + self.bad_as_good + self.good_as_bad + self.good_as_good

    def fraction(self, rate: str) -> tuple[int, int]:
        """Return a rate's correct predictions, and the pairs that it is a share of."""
        good, bad = self.good_as_good, self.bad_as_bad
        return {
            "overall": (good + bad, self.n),
            "expected_good": (good, good + self.good_as_bad),
            "expected_bad": (bad, bad + self.bad_as_good),
            "predicted_good": (good, good + self.bad_as_good),
            "predicted_bad": (bad, bad + self.good_as_bad),
        }[rate]

    def share(self, rate: str) -> float | None:
        correct, among = self.fraction(rate)
        return correct / among if among else None

    overall = property(lambda self: self.share("overall"))
    expected_good = property(lambda self: self.share("expected_good"))
    expected_bad = property(lambda self: self.share("expected_bad"))
    predicted_good = property(lambda self: self.share("predicted_good"))
    predicted_bad = property(lambda self: self.share("predicted_bad"))

    def as_dict(self) -> dict[str, Any]:
        return {
            "n": self.n,
            **{rate: self.share(rate) for rate in RATES},
            **asdict(self),
            "among": {rate: self.fraction(rate)[1] for rate in RATES},
            "intervals": {rate: wilson(*self.fraction(rate)) for rate in RATES},
        }


def wilson(correct: int, n: int) -> list[float] | None:
    """Return the 95% Wilson score interval of correct / n, or None if n is 0."""
    if not n:
        return None
    middle = (correct + _Z**2 / 2) / (n + _Z**2)
    reach = _Z * sqrt(correct * (n - correct) / n + _Z**2 / 4) / (n + _Z**2)
    return [middle - reach if correct else 0.0, middle + reach if correct < n else 1.0]


def mcnemar(first_right: np.ndarray, second_right: np.ndarray) -> dict[str, Any]:
    """McNemar's exact, two-sided test of two models on the same pairs.

    Only the pairs that just one of them gets right count: `wins` for the first, and `losses`.
    `p` is the chance of so uneven a split if the models are equally good.
    """
    from scipy.special import bdtr

    wins, losses = (
        int(np.sum(first_right & ~second_right)),
        int(np.sum(second_right & ~first_right)),
    )
    p = min(1.0, 2 * float(bdtr(min(wins, losses), wins + losses, 0.5)))
    return {"n": len(first_right), "wins": wins, "losses": losses, "p": p}


def success_rates(expected: Any, predicted: Any) -> Rates:
    """Compare labels with predictions, each "good" and "bad", or true for good."""
    expected, predicted = _is_good(expected), _is_good(predicted)
    if expected.shape != predicted.shape:
        raise HeadtailError(f"There are {len(expected)} labels but {len(predicted)} predictions.")
    return Rates(*np.bincount(2 * expected + predicted, minlength=4).tolist())


def _is_good(senses: Any) -> np.ndarray:
    values = np.asarray(senses)
    bad, good = (0, 1) if values.dtype.kind in "biuf" else SENSES
    if (other := values[(values != bad) & (values != good)]).size:
        raise HeadtailError(f"Sense is good or bad, not {other.tolist()[0]!r}.")
    return np.asarray(values == good)
