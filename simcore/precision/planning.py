"""How many labels a comparison needs. Forms use this, so it loads no numeric library."""

from math import ceil, comb
from statistics import NormalDist

from simcore.errors import HeadtailError

LEVEL = 0.05  # An interval may miss the truth this often.
POWER = 0.8  # the chance of finding a gap that is really there


def critical_value(comparisons: int = 1) -> float:
    """The standard errors to each side that make so many intervals hold together (Bonferroni)."""
    return NormalDist().inv_cdf(1 - LEVEL / 2 / max(comparisons, 1))


def labels_needed(gap: float, tables: int = 2) -> int:
    """Return the labels in all that show a `gap` (0.1 is 10 points) between two of the tables.

    This is the worst case: precisions near 0.5, no pair in common, and no help from a model.
    """
    if not 0 < gap <= 1 or tables < 2:
        raise HeadtailError("A comparison needs at least two tables, and a gap between 0 and 1.")
    variance_with_one_label_each = 2 * 0.5 * 0.5
    return tables * ceil(variance_with_one_label_each / _variance_to_show(gap, comb(tables, 2)))


def more_labels_needed(gap: float, margin: float, labels: int, comparisons: int) -> int:
    """Return the further labels that show a `gap` whose interval now reaches `margin` each way."""
    variance = (margin / critical_value(comparisons)) ** 2
    return max(ceil(labels * variance / _variance_to_show(gap, comparisons)) - labels, 0)


def _variance_to_show(gap: float, comparisons: int) -> float:
    return (gap / (critical_value(comparisons) + NormalDist().inv_cdf(POWER))) ** 2
