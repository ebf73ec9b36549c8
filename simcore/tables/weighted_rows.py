"""The weighted counts as the scoring loops read them: heads as rows, and tails by attribute."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import DTypeLike

from simcore.counts.matrix import Counts
from simcore.tables.lanes import NOTHING, RUN, STRIP, prefetch
from simcore.tables.measures import Measure
from simcore.tables.weights import Cells
from simcore.threads import in_threads

PART_CELLS = 50_000  # weighed at a time, so that NumPy's temporaries stay in the cache
AHEAD = 16  # A loop asks for memory that lies far apart so many steps in advance.
u64 = np.uint64  # An unsigned index spares numba a test for a negative one.


class Rows(NamedTuple):
    """Each word's cells, from its start up to its end.

    A cell has its attribute's number, its weight `x`, and the measure's helper value `g`.
    """

    starts: np.ndarray
    ends: np.ndarray
    ids: np.ndarray
    x: np.ndarray
    g: np.ndarray


class Postings(NamedTuple):
    """For each attribute, the tails of a block that have it, and their values."""

    bounds: np.ndarray  # attributes × 2: where each list starts and ends
    tails: np.ndarray  # counted from the block's first word
    x: np.ndarray
    g: np.ndarray


class WeightedRows(NamedTuple):
    """The attributes numbered under `n_wide` are *wide*: many words have them.

    The totals are those of whole rows. The rows leave out what can add to no score: cells that
    weigh nothing, and attributes that only one word has.
    """

    wide: Rows
    narrow: Rows
    totals: np.ndarray
    n_wide: int
    n_attributes: int


def weighted_rows(
    counts: Counts,
    measure: Measure,
    weight: str | None,
    order: np.ndarray,
    wide_from: int,
    precision: DTypeLike,
    threads: int,
) -> WeightedRows:
    """Weigh the rows in `order`. An attribute is wide if `wide_from` words have it."""
    # The commonest attributes get the first numbers, which keeps them together in the cache.
    # The logarithm is enough for that, and is quick to sort by.
    shared = np.flatnonzero(counts.attribute_words > 1)
    sizes = counts.attribute_words[shared]
    rarity = np.where(sizes >= wide_from, -100, -np.frexp(sizes)[1]).astype(np.int8)
    numbers = np.full(len(counts.attribute_words), -1, np.int32)
    numbers[shared[np.argsort(rarity, kind="stable")]] = np.arange(len(shared))
    n_wide = int(np.count_nonzero(sizes >= wide_from))

    # A row's wide cells fill its room from the start, and its narrow cells from the end.
    lengths = np.diff(counts.matrix.indptr)[order].astype(np.int64)
    ends = np.cumsum(lengths)
    starts, x = ends - lengths, np.zeros(lengths.sum(), precision)
    cells = np.zeros(len(x) + AHEAD, np.uint32), x, np.empty_like(x) if measure.has_helpers else x
    wide, narrow = Rows(starts, starts.copy(), *cells), Rows(ends.copy(), ends, *cells)
    totals = np.empty(len(order))

    def weigh(part: slice) -> None:
        cells = Cells(counts, order[part])
        x, g, totals[part] = measure.weigh(cells, weight)
        x, g = x.astype(precision, copy=False), g.astype(precision, copy=False)
        ids = numbers.take(cells.matrix.indices)
        _fill_rows(wide, narrow.starts, part.start, part.stop, n_wide, ids, x, g)

    firsts = [0, *np.flatnonzero(np.diff(starts // PART_CELLS)) + 1]
    list(in_threads(weigh, map(slice, firsts, [*firsts[1:], len(order)]), threads))
    return WeightedRows(wide, narrow, totals, n_wide, len(shared))


class Block:
    """A block of tails by attribute. It has room for all of them, and `add` fills it in order."""

    def __init__(self, rows: WeightedRows, tails: range) -> None:
        self.rows, self.first, self.end = rows, tails.start, tails.start
        has_helpers, precision = rows.wide.g is not rows.wide.x, rows.wide.x.dtype
        shape = (-(-len(tails) // STRIP), rows.n_wide, STRIP)
        self.x = aligned(shape, precision, NOTHING)
        self.g = aligned(shape, precision, NOTHING) if has_helpers else self.x
        self.totals = np.ones(shape[0] * STRIP)
        self.totals[: len(tails)] = rows.totals[tails.start : tails.stop]
        bounds = np.zeros((rows.n_attributes, 2), np.uint32)
        # The loops compute whole runs, and so read a little past the last cell.
        cells = _make_room(rows.narrow, tails.start, tails.stop, bounds) + RUN
        x = np.zeros(cells, precision)
        g = np.zeros(cells, precision) if has_helpers else x
        self.postings = Postings(bounds, np.empty(cells, np.uint16), x, g)

    def add(self, end: int) -> None:
        """Add the tails up to `end`."""
        rows = self.rows
        _add_tails(rows.wide, rows.narrow, self.first, self.end, end, self.x, self.g, self.postings)
        self.end = end


def aligned(shape: tuple[int, ...], kind: DTypeLike, value: float) -> np.ndarray:
    """Return a filled array that starts a cache line, so that no vector straddles two."""
    size = int(np.prod(shape))
    room = np.full(size + 16, value, kind)
    return room[-room.ctypes.data % 64 // room.itemsize :][:size].reshape(shape)


@njit(nogil=True, cache=True)
def _fill_rows(
    wide: Rows,
    narrow_starts: np.ndarray,
    first: int,
    last: int,
    n_wide: int,
    ids: np.ndarray,
    x: np.ndarray,
    g: np.ndarray,
) -> None:
    """Copy the cells of some words into their rows. An attribute of one word has the id -1."""
    offset = wide.starts[first]
    for word in range(first, last):
        low, high = wide.starts[word], narrow_starts[word]
        for cell in range(u64(low - offset), u64(high - offset)):
            # Every cell is written, and kept by counting it. A branch would be slower.
            is_kept, is_wide = (x[cell] != 0) & (ids[cell] >= 0), ids[cell] < n_wide
            at = u64(low if is_wide else high - 1)
            wide.ids[at], wide.g[at], wide.x[at] = max(ids[cell], 0), g[cell], x[cell]
            low += is_kept & is_wide
            high -= is_kept & ~is_wide
        wide.ends[word], narrow_starts[word] = low, high


@njit(nogil=True, cache=True)
def _make_room(rows: Rows, first: int, last: int, bounds: np.ndarray) -> int:
    """Start each posting list, still empty, where the one before will end. Return their size."""
    for word in range(first, last):
        for cell in range(u64(rows.starts[word]), u64(rows.ends[word])):
            bounds[rows.ids[cell], 1] += 1
    start = 0
    for attribute in range(len(bounds)):
        size = bounds[attribute, 1]
        bounds[attribute, 0] = bounds[attribute, 1] = start
        start += size
    return start


@njit(nogil=True, cache=True)
def _add_tails(
    wide: Rows,
    narrow: Rows,
    first: int,
    start: int,
    end: int,
    wide_x: np.ndarray,
    wide_g: np.ndarray,
    postings: Postings,
) -> None:
    bounds, tails, x, g = postings
    for word in range(start, end):
        strip, lane = divmod(u64(word - first), u64(wide_x.shape[2]))
        for cell in range(u64(wide.starts[word]), u64(wide.ends[word])):
            wide_g[strip, wide.ids[cell], lane] = wide.g[cell]
            wide_x[strip, wide.ids[cell], lane] = wide.x[cell]
        for cell in range(u64(narrow.starts[word]), u64(narrow.ends[word])):
            # The lists lie far apart in memory, so the next ones are asked for in advance.
            prefetch(bounds, 2 * np.int64(narrow.ids[cell + u64(AHEAD)]))
            soon = bounds[narrow.ids[cell + u64(AHEAD // 2)], 1]
            prefetch(tails, soon)
            prefetch(x, soon)
            prefetch(g, soon)
            at = bounds[narrow.ids[cell], 1]
            bounds[narrow.ids[cell], 1] = at + 1
            tails[at], g[at], x[at] = word - first, narrow.g[cell], narrow.x[cell]
