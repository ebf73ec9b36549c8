"""Scoring the words of a count matrix against each other, some heads at a time."""

from typing import NamedTuple

import numpy as np

from simcore.counts.matrix import Counts
from simcore.tables.heaps import Lists, empty_lists
from simcore.tables.measures import Measure, measure_named
from simcore.tables.postings import Sparse, postings, weighted_rows
from simcore.tables.scoring_loops import TILE, Test, Words, compiled_loops

# Past this many terms, those with a logarithm are computed in float32, and still summed in float64.
# Smaller jobs keep float64: they are quick anyway, and rounding would break their many exact ties.
MOST_DOUBLE_LOGARITHMS = 5e8
POSTING_COST = 4  # A term through a posting list takes as long as this many in a tile.


def _terms(counts: Counts) -> float:
    """The number of terms in a symmetric measure's table."""
    return float(np.square(counts.attribute_words, dtype=float).sum() / 2)


def _tiles_are_cheaper(counts: Counts) -> bool:
    """Estimate the work of the two scoring loops. In a tile, a pair costs its shorter row."""
    lengths = np.sort(np.diff(counts.matrix.indptr)).astype(float)
    in_tiles = (lengths * np.arange(len(lengths))[::-1]).sum()
    in_tiles += 2.0 * len(lengths) * np.count_nonzero(counts.attribute_words > 1)  # to fill tiles
    return bool(in_tiles < POSTING_COST * _terms(counts))


class SparseScorer(NamedTuple):
    """All that a thread, or a cluster's worker, needs to score any heads."""

    measure: str
    words: Words
    n_attributes: int
    test: Test
    columns: tuple[Sparse, np.ndarray] | None  # the posting lists; None where tiles are used

    @property
    def floors(self) -> np.ndarray:
        return self.words.floors

    @property
    def top(self) -> int:
        return self.words.top

    def plan(self) -> tuple[np.ndarray, np.ndarray]:
        """Return each tile's first head, and the tile's share of the work."""
        firsts = np.arange(0, len(self.floors), TILE)
        if not self.columns:
            firsts = np.random.default_rng(0).permutation(firsts)
        # Under a symmetric measure, later heads meet more words.
        is_symmetric = measure_named(self.measure).symmetric
        return firsts, firsts + TILE if is_symmetric else np.ones(len(firsts))

    def room(self) -> np.ndarray:
        """Memory for a tile's sums."""
        return np.empty(TILE * len(self.words.totals))

    def tile(self, first: int, room: np.ndarray | None = None) -> np.ndarray:
        """Return the promising entries of the heads of one tile."""
        by_postings, by_tile = compiled_loops(measure_named(self.measure))
        last = min(first + TILE, len(self.words.totals))
        if self.columns:
            return by_postings(self.words, *self.columns, first, last)
        room = self.room() if room is None else room
        return by_tile(self.words, self.n_attributes, self.test, room, first, last)


def prepare_counts(
    counts: Counts,
    measure: Measure,
    weight: str | None,
    spelling: np.ndarray,
    top: int,
    threads: int,
) -> tuple[np.ndarray, Lists, SparseScorer]:
    """Return the words that can have tails, their empty lists, and what scores them."""
    # A list is slowest to fill when each tail beats the one before. Shuffling makes that unlikely.
    order = np.random.default_rng(0).permutation(len(spelling))
    tiled, lengths = _tiles_are_cheaper(counts), np.diff(counts.matrix.indptr)[order]
    if tiled:
        # A tile takes time for each cell of its tails, which are the words before its heads.
        # So the words with few cells go first.
        order = order[np.argsort(lengths, kind="stable")]
    elif measure.family == "probability":
        # Under these measures the best tails tend to have long rows. Putting those first, roughly
        # by the logarithm of their length, keeps the most used sums together in the cache.
        order = order[np.argsort(-np.frexp(lengths)[1], kind="stable")]
    is_single = measure.has_logarithm and _terms(counts) > MOST_DOUBLE_LOGARITHMS
    precision = np.float32 if is_single else np.float64
    rows, totals, column_sizes = weighted_rows(counts, measure, weight, order, precision, threads)
    filled = rows.ends > rows.starts
    rows, order = rows._replace(starts=rows.starts[filled], ends=rows.ends[filled]), order[filled]
    lists = empty_lists(len(order), top)
    words = Words(rows, totals[filled], spelling[order], lists.floors, top)
    columns = None if tiled else postings(rows, column_sizes, threads)
    test = None if tiled and measure.keeps_zero and rows.x.min() >= 0 else True
    return order, lists, SparseScorer(measure.name, words, len(column_sizes), test, columns)
