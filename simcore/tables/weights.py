"""The weights that can be given to a cell's count. Logarithms are base 2."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:  # Commands list the weights in their help, and must start without SciPy.
    from simcore.counts.matrix import Counts


class Cells:
    """The seen cells of some words, as flat arrays, with the totals that weights need."""

    def __init__(self, counts: "Counts", rows: np.ndarray) -> None:
        self.counts = counts
        self.matrix = counts.matrix[rows]
        self.count: np.ndarray = self.matrix.data

    def by_word(self, values: np.ndarray) -> np.ndarray:
        """Add up the cells' values for each word."""
        starts = self.matrix.indptr[:-1]
        filled = self.matrix.indptr[1:] > starts
        sums = np.zeros(len(starts))
        sums[filled] = np.add.reduceat(values, starts[filled])
        return sums

    def spread(self, per_word: np.ndarray) -> np.ndarray:
        """Give every cell its word's value."""
        return np.repeat(per_word, np.diff(self.matrix.indptr))

    def divided(self, values: np.ndarray, per_word: np.ndarray) -> np.ndarray:
        return values / self.spread(np.where(per_word > 0, per_word, 1))

    @property
    def attribute_total(self) -> np.ndarray:
        return self.counts.attribute_totals.take(self.matrix.indices)

    @property
    def by_chance(self) -> np.ndarray:
        """c(w,·) c(·,a). It is not divided by the total, since rounding would spoil a PMI of 0."""
        return self.spread(self.by_word(self.count)) * self.attribute_total


Weight = Callable[[Cells], np.ndarray]


def frequency(cells: Cells) -> np.ndarray:
    return cells.count


def binary(cells: Cells) -> np.ndarray:
    return np.ones_like(cells.count)


def log(cells: Cells) -> np.ndarray:
    return np.log2(1 + cells.count)


def pmi(cells: Cells) -> np.ndarray:
    """log(p(w,a) / (p(w) p(a)))"""
    return np.log2(cells.count * cells.counts.total / cells.by_chance)


def ppmi(cells: Cells) -> np.ndarray:
    return np.maximum(pmi(cells), 0)


def ttest(cells: Cells) -> np.ndarray:
    """(p(w,a) − p(w) p(a)) / √(p(w) p(a))"""
    by_chance, total = cells.by_chance, cells.counts.total
    return (cells.count * total - by_chance) / (total * np.sqrt(by_chance))


def information(cells: Cells) -> np.ndarray:
    """Lin's weight: −log of the share of non-empty words that have the attribute."""
    words = np.count_nonzero(np.diff(cells.counts.matrix.indptr))
    return np.log2(words / cells.counts.attribute_words.take(cells.matrix.indices))


WEIGHTS: dict[str, Weight] = {w.__name__: w for w in (frequency, binary, log, pmi, ppmi, ttest)}
