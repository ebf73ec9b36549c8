"""Ranking: every word's best tails, exactly, on several threads or a cluster."""

from typing import NamedTuple

import numpy as np

from simcore.cluster import pool_of
from simcore.counts.matrix import Counts
from simcore.defaults import MEASURE, TOP
from simcore.errors import HeadtailError
from simcore.ordering import code_point_order, places
from simcore.progress import Progress, silent
from simcore.tables.heaps import Lists, admit, by_head, empty_lists, entries_of, put_best_first
from simcore.tables.measures import Measure, measure_named
from simcore.tables.postings import Sparse, postings, weighted_rows
from simcore.tables.scoring_loops import TILE, Test, Words, compiled_loops
from simcore.tables.table import Table
from simcore.threads import in_threads, thread_count

MOST_ENTRIES = 200_000_000  # words × top
# Past this many terms, those with a logarithm are computed in float32, and still summed in float64.
# Smaller jobs keep float64: they are quick anyway, and rounding would break their many exact ties.
MOST_DOUBLE_LOGARITHMS = 5e8
BLOCKS_PER_THREAD = 24  # on a cluster
ENTRIES_PER_WORD = 25  # A task updates its lists after gathering this many entries per word.
POSTING_COST = 4  # A term through a posting list takes as long as this many in a tile.


def rank(
    counts: Counts,
    measure: str = MEASURE,
    weight: str | None = None,
    top: int = TOP,
    *,
    threads: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Table:
    """Give every word its most similar words, exactly and best first.

    Parameters
    ----------
    counts : Counts
        The words and their attributes.
    measure : str
        A measure of docs/tables.md, such as "radius", "cosine" or "dice".
    weight : {"frequency", "binary", "log", "pmi", "ppmi", "ttest"}, optional
        What a count weighs. By default "frequency" for the measures between distributions, and
        "ppmi" for the others. Some measures have weights of their own, and take none.
    top : int
        The most tails in a list.
    threads : int, optional
        By default the number of cores, up to 8.
    scheduler : str, optional
        The address of a Dask cluster, which gives the same result.
    progress : callable, optional
        Called with a stage's name and the share of it that is done.

    Returns
    -------
    Table
        The lists. Equal scores go by code point. A tail shares at least one attribute of non-zero
        weight with its head, so a list can be short.

    Notes
    -----
    The default measure is the information radius (Jensen–Shannon divergence) of the two words'
    distributions p and q, in bits, as in Piitulainen (2011)::

        radius(p, q) = (KL(p ‖ m) + KL(q ‖ m)) / 2,  where m = (p + q) / 2

    Examples
    --------
    >>> matrix = np.array([[2, 1], [2, 1], [0, 3]])
    >>> counts = simcore.Counts(matrix, ["cat", "dog", "car"], ["pet", "old"])
    >>> [(tail, round(score, 2)) for tail, _, score in simcore.rank(counts).neighbours("cat")]
    [('dog', 0.0), ('car', 0.46)]
    """
    chosen = measure_named(measure)
    weight = chosen.weight_name(weight)
    n_words, threads = len(counts.words), thread_count(threads)
    if top < 1:
        raise HeadtailError("The length of a list must be at least 1.")
    if n_words * top > MOST_ENTRIES:
        raise HeadtailError(
            f"{n_words:,} lists of {top:,} are past the limit of {MOST_ENTRIES:,} entries. "
            "Ask for shorter lists."
        )
    width = max(min(top, n_words - 1), 1)
    tails, scores = np.full((n_words, width), -1, np.int32), np.full((n_words, width), np.nan)
    if n_words > 1:
        by_spelling = code_point_order(counts.words)
        progress("Weighing", 0)
        order, lists, scorer = _prepare(counts, chosen, weight, places(by_spelling), width, threads)
        _fill(lists, scorer, threads, scheduler, progress)
        # The lists number tails in code point order. The appended -1 leaves an empty place empty.
        tails[order] = np.append(by_spelling, -1)[lists.tails]
        # Adding 0.0 turns −0.0 into 0.0.
        scores[order] = np.where(lists.tails >= 0, chosen.sign * lists.merits + 0.0, np.nan)
    return Table(counts.words, tails, scores, chosen.recipe(weight) | {"top": top}, counts)


def _terms(counts: Counts) -> float:
    """The number of terms in a symmetric measure's table."""
    return float(np.square(counts.attribute_words, dtype=float).sum() / 2)


def _tiles_are_cheaper(counts: Counts) -> bool:
    """Estimate the work of the two scoring loops. In a tile, a pair costs its shorter row."""
    lengths = np.sort(np.diff(counts.matrix.indptr)).astype(float)
    in_tiles = (lengths * np.arange(len(lengths))[::-1]).sum()
    in_tiles += 2.0 * len(lengths) * np.count_nonzero(counts.attribute_words > 1)  # to fill tiles
    return bool(in_tiles < POSTING_COST * _terms(counts))


class _Scorer(NamedTuple):
    """All that a thread, or a cluster's worker, needs to score any heads."""

    measure: str
    words: Words
    n_attributes: int
    test: Test
    columns: tuple[Sparse, np.ndarray] | None  # the posting lists; None where tiles are used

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

    def block(self, task: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
        """Score many tiles on a cluster's worker, and return at most `top` entries for each word.

        The task holds each tile's first head, and the floors that the whole job has reached.
        """
        firsts, floors = task
        # A floor is valid whichever worker reached it, so the higher of the two is used.
        np.maximum(self.words.floors, floors, out=self.words.floors)
        lists = empty_lists(len(floors), self.words.top)._replace(floors=self.words.floors)
        # All tiles share this, because Dask returns freed memory and is slow to get it again.
        room = self.room()
        found = []
        for first in firsts:
            found.append(self.tile(first, room))
            if first == firsts[-1] or sum(map(len, found)) > ENTRIES_PER_WORD * len(floors):
                admit(lists, by_head(found, len(floors)))
                found.clear()
        return entries_of(lists)


def _prepare(
    counts: Counts,
    measure: Measure,
    weight: str | None,
    spelling: np.ndarray,
    top: int,
    threads: int,
) -> tuple[np.ndarray, Lists, _Scorer]:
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
    return order, lists, _Scorer(measure.name, words, len(column_sizes), test, columns)


def _fill(
    lists: Lists, scorer: _Scorer, threads: int, scheduler: str | None, progress: Progress
) -> None:
    """Score all tiles of heads, admit their entries to the lists, and sort each list."""
    firsts = np.arange(0, len(lists.floors), TILE)
    if not scorer.columns:
        firsts = np.random.default_rng(0).permutation(firsts)
    is_symmetric = measure_named(scorer.measure).symmetric
    # For the progress bar: under a symmetric measure, later heads meet more words.
    work = np.cumsum(firsts + TILE if is_symmetric else np.ones(len(firsts)))
    with pool_of(threads, scheduler) as pool:
        if scheduler:
            step = len(firsts) // (BLOCKS_PER_THREAD * pool.threads) + 1
            starts = np.arange(0, len(firsts), step)
            work = work[np.minimum(starts + step, len(firsts)) - 1]
            found = pool.map(scorer.block, ((firsts[k : k + step], lists.floors) for k in starts))
        else:
            found = pool.map(scorer.tile, firsts)
        for done, entries in zip(work, found, strict=True):
            admit(lists, entries)
            progress("Ranking", done / work[-1])

    bounds = np.linspace(0, len(lists.floors), threads + 1).astype(int)
    list(in_threads(lambda k: put_best_first(lists, *bounds[k : k + 2]), range(threads), threads))
