"""The weighted counts for the scoring loops: rows in scoring order, and posting lists."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import DTypeLike

from simcore.counts.matrix import Counts
from simcore.tables.measures import Measure
from simcore.tables.weights import Cells
from simcore.threads import in_threads

PART_CELLS = 100_000  # weighed at a time, so that NumPy's temporaries stay in the cache
PADDING = 64  # The loops compute whole vectors, and so read a little past the last cell.


class Sparse(NamedTuple):
    """Rows or columns, each from its start up to its end.

    A cell has the id of its attribute or word, its weight `x`, and the measure's helper value `g`.
    """

    starts: np.ndarray
    ends: np.ndarray
    ids: np.ndarray
    x: np.ndarray
    g: np.ndarray


def _room(sizes: np.ndarray, helpers: bool, precision: DTypeLike) -> Sparse:
    """Return empty rows or columns with room for so many cells. Filling one moves its end."""
    starts = np.cumsum(sizes, dtype=np.int64) - sizes
    cells = int(sizes.sum()) + PADDING
    x = np.zeros(cells, precision)
    g = np.zeros(cells, precision) if helpers else x
    return Sparse(starts, starts.copy(), np.zeros(cells, np.uint32), x, g)


def weighted_rows(
    counts: Counts,
    measure: Measure,
    weight: str | None,
    order: np.ndarray,
    precision: DTypeLike,
    threads: int,
) -> tuple[Sparse, np.ndarray, np.ndarray]:
    """Return the rows in `order`, their totals, and at most how many words each column has.

    The totals are those of whole rows. The rows then leave out what can add to no score: cells
    that weigh nothing, and attributes that only one word has.
    """
    shared = counts.attribute_words > 1
    column = np.where(shared, np.cumsum(shared) - 1, -1).astype(np.int32)
    rows = _room(np.diff(counts.matrix.indptr)[order], measure.has_helpers, precision)
    totals = np.empty(len(order))

    def weigh(part: slice) -> None:
        cells = Cells(counts, order[part])
        x, g, totals[part] = measure.weigh(cells, weight)
        _fill_rows(rows, part.start, cells.matrix.indptr, cells.matrix.indices, column, x, g)

    firsts = [0, *np.flatnonzero(np.diff(rows.starts // PART_CELLS)) + 1]
    list(in_threads(weigh, map(slice, firsts, [*firsts[1:], len(order)]), threads))
    return rows, totals, counts.attribute_words[shared]


def postings(rows: Sparse, sizes: np.ndarray, threads: int) -> tuple[Sparse, np.ndarray]:
    """Return the columns, and where in them each cell of `rows` stands."""
    columns = _room(sizes, rows.g is not rows.x, rows.x.dtype)
    place = np.zeros(len(rows.ids), np.int64)
    shares = np.linspace(0, len(columns.ids), threads + 1)
    bounds = np.searchsorted(columns.starts, shares)

    def fill(k: int) -> None:
        _fill_columns(rows, columns, place, bounds[k], bounds[k + 1])

    list(in_threads(fill, range(threads), threads))
    return columns, place


@njit(nogil=True, cache=True)
def _fill_rows(
    rows: Sparse,
    first: int,
    starts: np.ndarray,
    attributes: np.ndarray,
    column: np.ndarray,
    x: np.ndarray,
    g: np.ndarray,
) -> None:
    for word in range(len(starts) - 1):
        at = rows.starts[first + word]
        for cell in range(starts[word], starts[word + 1]):
            # Every cell is written, and one that is left out is overwritten by the next. The last
            # may remain, and the loops prefetch by its id, so that must be a valid one.
            rows.ids[at] = max(column[attributes[cell]], 0)
            rows.g[at], rows.x[at] = g[cell], x[cell]
            at += (x[cell] != 0) & (column[attributes[cell]] >= 0)
        rows.ends[first + word] = at


@njit(nogil=True, cache=True)
def _fill_columns(rows: Sparse, columns: Sparse, place: np.ndarray, first: int, last: int) -> None:
    """Fill the posting lists from `first` up to `last`. Each thread has a range of its own."""
    _, ends, ids, x, g = columns
    for word in range(len(rows.starts)):
        start, own = rows.starts[word], rows.ids[rows.starts[word] : rows.ends[word]]
        for cell in range(start + np.searchsorted(own, first), start + np.searchsorted(own, last)):
            place[cell] = at = ends[rows.ids[cell]]
            ends[rows.ids[cell]] += 1
            ids[at], g[at], x[at] = word, rows.g[cell], rows.x[cell]
