"""What counts say about a pair of words: its score, its overlap and its shared attributes."""

from collections.abc import Iterator
from math import isnan
from typing import NamedTuple

import numpy as np
from scipy import sparse

from simcore.counts.matrix import Counts
from simcore.tables.measures import DECIMALS, Measure
from simcore.tables.weights import Cells
from simcore.terms import VARIABLES, WHOLE_VARIABLES

BATCH_CELLS = 4_000_000


class Shared(NamedTuple):
    attribute: str
    head_count: float
    tail_count: float
    contribution: float | None  # None where the table was not ranked here


def as_records(columns: dict[str, np.ndarray]) -> list[dict[str, float]]:
    """Turn columns into one plain dictionary per pair, without the variables that it lacks."""
    names = [name for name in VARIABLES if name in columns]
    rows = zip(*(columns[name].tolist() for name in names), strict=True)
    if not any(np.isnan(columns[name]).any() for name in names):
        return [dict(zip(names, row, strict=True)) for row in rows]
    known = ([(n, v) for n, v in zip(names, row, strict=True) if not isnan(v)] for row in rows)
    return [{n: int(v) if n in WHOLE_VARIABLES else v for n, v in row} for row in known]


def overlaps(counts: Counts, heads: np.ndarray, tails: np.ndarray) -> dict[str, np.ndarray]:
    """NHead to TShared, from the counts themselves. A word without attributes has shares of 0."""
    lengths, totals = np.diff(counts.matrix.indptr), counts.matrix.sum(axis=1)
    n_shared = np.zeros(len(heads), np.int64)
    on_head, on_tail = np.zeros((2, len(heads)))
    for batch in _batches(counts, heads, tails):
        head, tail = counts.matrix[heads[batch]], counts.matrix[tails[batch]]
        pair, head_cell, tail_cell = _shared_cells(head, tail)
        size = head.shape[0]
        n_shared[batch] = np.bincount(pair, minlength=size)
        on_head[batch] = np.bincount(pair, head.data[head_cell], size)
        on_tail[batch] = np.bincount(pair, tail.data[tail_cell], size)

    def share(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
        return part / np.where(whole > 0, whole, 1)

    return {
        "NShared": n_shared,
        "NHead": lengths[heads],
        "NTail": lengths[tails],
        "PHead": share(on_head, totals[heads]),
        "PTail": share(on_tail, totals[tails]),
        "HShared": share(n_shared, lengths[heads]),
        "TShared": share(n_shared, lengths[tails]),
    }


def score(
    counts: Counts, measure: Measure, weight: str | None, heads: np.ndarray, tails: np.ndarray
) -> np.ndarray:
    """Score any pairs, on a list or not. A ratio with nothing to divide by is 0."""
    scores = np.empty(len(heads))
    for batch in _batches(counts, heads, tails):
        head, tail = Cells(counts, heads[batch]), Cells(counts, tails[batch])
        pair, head_cell, tail_cell = _shared_cells(head.matrix, tail.matrix)
        terms, a, b = _terms(measure, weight, head, tail, head_cell, tail_cell)
        with np.errstate(invalid="ignore"):
            scores[batch] = measure.finish(np.bincount(pair, terms, len(a)), a, b)
    return np.round(np.nan_to_num(scores), DECIMALS) + 0.0


def shared_attributes(
    counts: Counts,
    measure: Measure | None,
    weight: str | None,
    head_row: int,
    tail_row: int,
    most: int | None = None,
) -> list[Shared]:
    """List what two words share: by contribution, or without a measure by the smaller count."""
    head, tail = Cells(counts, np.array([head_row])), Cells(counts, np.array([tail_row]))
    _, head_cell, tail_cell = _shared_cells(head.matrix, tail.matrix)
    if measure:
        sizes = _terms(measure, weight, head, tail, head_cell, tail_cell)[0]
    else:
        sizes = np.minimum(head.count[head_cell], tail.count[tail_cell])
    if most and most < len(sizes):  # Frequent words share thousands, which are slow to spell out.
        largest = sizes >= np.sort(sizes)[-most]
        head_cell, tail_cell, sizes = head_cell[largest], tail_cell[largest], sizes[largest]
    terms = sizes.tolist() if measure else [None] * len(sizes)
    attributes = counts.attributes_at(head.matrix.indices[head_cell].tolist())
    head_counts = map(_plain, head.count[head_cell].tolist())
    tail_counts = map(_plain, tail.count[tail_cell].tolist())
    return sorted(
        map(Shared, attributes, head_counts, tail_counts, terms),
        key=lambda s: (-(s.contribution or 0), -min(s.head_count, s.tail_count), s.attribute),
    )[:most]


def _plain(count: float) -> float:
    return int(count) if count.is_integer() else count


def _batches(counts: Counts, heads: np.ndarray, tails: np.ndarray) -> Iterator[slice]:
    lengths = np.diff(counts.matrix.indptr).astype(np.int64)
    batch_of = np.cumsum(lengths[heads] + lengths[tails]) // BATCH_CELLS
    starts = [0, *np.flatnonzero(np.diff(batch_of)) + 1]
    return map(slice, starts, [*starts[1:], len(heads)])


def _shared_cells(
    head: sparse.csr_array, tail: sparse.csr_array
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each attribute that a row of both has, return the row and the two cells' positions."""

    def numbered(matrix: sparse.csr_array, step: int) -> sparse.csr_array:
        numbers = np.arange(step, step * (matrix.nnz + 1), step, dtype=np.int64)
        return sparse.csr_array((numbers, matrix.indices, matrix.indptr), shape=matrix.shape)

    # Number the head's cells in the upper half of an integer and the tail's in the lower half.
    # Adding the two matrices then merges their rows, and a shared cell has both halves filled.
    either = numbered(head, 1 << 32) + numbered(tail, 1)
    both = np.flatnonzero((either.data >= 1 << 32) & (either.data.astype(np.uint32) > 0))
    pair = np.searchsorted(either.indptr, both, side="right") - 1
    return pair, (either.data[both] >> 32) - 1, (either.data[both] & 0xFFFFFFFF) - 1


def _terms(
    measure: Measure,
    weight: str | None,
    head: Cells,
    tail: Cells,
    head_cell: np.ndarray,
    tail_cell: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the measure's term for each shared attribute, and the heads' and tails' totals."""
    (x, gx, a), (y, gy, b) = measure.weigh(head, weight), measure.weigh(tail, weight)
    seen = (x[head_cell] != 0) & (y[tail_cell] != 0)
    h, t = head_cell[seen], tail_cell[seen]
    terms = np.zeros(len(seen))
    terms[seen] = measure.term(x[h], y[t], gx[h], gy[t])
    return terms, a, b
