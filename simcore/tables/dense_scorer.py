"""Scoring dense vectors against each other by cosine, a tile at a time.

The BLAS multiplies the vectors in float32, which only picks the pairs that may reach a list. Those
are computed again in float64. So equal cosines tie, and no list depends on the BLAS or the tiles.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numba import njit

from simcore.tables.filling import Floors, Tile
from simcore.tables.heaps import ENTRY
from simcore.tables.lanes import trailing_zeros
from simcore.vectors.matrix import Vectors

HEADS = 512  # multiplied at a time
_OPTIONS: Any = {"nogil": True, "cache": True, "error_model": "numpy"}


class _Side(NamedTuple):
    """The heads or the tails of a product."""

    first: int
    matrix: np.ndarray
    lengths: np.ndarray
    floors: np.ndarray  # in float32, lowered by the most that a cosine in float32 can be off


class DenseScorer(NamedTuple):
    """A `filling.Scorer` for vectors."""

    matrix: np.ndarray
    lengths: np.ndarray
    scores_both_ways: bool = True

    @property
    def costs(self) -> np.ndarray:
        return np.ones(len(self.matrix))

    @property
    def margin(self) -> float:
        """A bound on the rounding error of a cosine in float32, whatever the order of its sum."""
        return (self.matrix.shape[1] + 8) * 2.0**-24

    def entries(self, tile: Tile, floors: Floors) -> Iterator[np.ndarray]:
        room = np.empty(HEADS * len(tile.tails), np.float32)
        places = np.empty(len(room), np.int32)
        for heads in tile.parts(HEADS):
            tails = range(tile.tails.start, tile.last_tail(heads))
            rows, columns = self._side(heads, floors), self._side(tails, floors)
            products = room[: len(heads) * len(tails)].reshape(len(heads), len(tails))
            np.matmul(rows.matrix, columns.matrix.T, out=products)
            scales = (1 / columns.lengths).astype(np.float32)
            if tails.start == 0:
                cosines = products * scales
                cosines /= rows.lengths.astype(np.float32)[:, None]
                floors.meet(cosines, heads, tails.start, self.margin)
                rows = self._side(heads, floors)
            if not tile.both_ways:
                columns.floors[:] = np.inf
            passed = np.zeros(-(-len(tails) // 8) * 8, np.uint8)
            size = _promising(products, rows, columns.floors, scales, passed, places)
            entries = np.empty(2 * size, ENTRY)
            yield entries[: _exact(places[:size], rows, columns, tile.both_ways, entries)]

    def _side(self, words: range, floors: Floors) -> _Side:
        own = slice(words.start, words.stop)
        lowered = (np.maximum(floors.values[own], -2) - self.margin).astype(np.float32)
        return _Side(words.start, self.matrix[own], self.lengths[own], lowered)


def vector_scorer(vectors: Vectors, rows: np.ndarray) -> tuple[np.ndarray, DenseScorer]:
    """Return the words that have a vector, and their scorer. `rows` is from `Vectors.rows_of`."""
    order = np.random.default_rng(0).permutation(np.flatnonzero(rows >= 0))
    matrix = vectors.matrix[rows[order]]
    # Scaling by a power of two is exact. With lengths near 1, no product overflows or vanishes.
    lengths, exponents = np.frexp(vectors.lengths[rows[order]])
    matrix *= np.exp2(-exponents.astype(float))[:, None]
    return order, DenseScorer(matrix, lengths)


@njit(fastmath={"nnan"}, **_OPTIONS)
def _promising(
    products: np.ndarray,
    rows: _Side,
    floors: np.ndarray,
    scales: np.ndarray,
    passed: np.ndarray,
    places: np.ndarray,
) -> int:
    """List the places in `products` that reach the floor of either word. Return their number."""
    size, runs = 0, passed.view(np.uint64)
    for row in range(len(products)):
        line, scale, floor = products[row], np.float32(1 / rows.lengths[row]), rows.floors[row]
        for column in range(len(line)):
            passed[column] = line[column] * scale * scales[column] >= min(floor, floors[column])
        # Few pairs pass, so they are looked for eight bytes at a time.
        for run in range(len(runs)):
            bits = runs[run]
            while bits:
                places[size] = row * len(line) + run * 8 + np.int64(trailing_zeros(bits)) // 8
                size += 1
                bits &= bits - np.uint64(1)
    return size


@njit(**_OPTIONS)
def _exact(
    places: np.ndarray, rows: _Side, columns: _Side, both_ways: bool, entries: np.ndarray
) -> int:
    """Compute these pairs in float64, and write their entries. Return the number of entries."""
    size = 0
    for place in places:
        row, column = divmod(place, len(columns.lengths))
        head, tail = rows.first + row, columns.first + column
        if tail == head or (both_ways and tail > head):
            continue
        cosine = _dot(rows.matrix, row, columns.matrix, column)
        cosine /= rows.lengths[row] * columns.lengths[column]
        # An entry is always written, and kept only if it is good enough. That avoids a branch.
        entry = entries[size]
        entry.merit, entry.head, entry.tail = cosine, head, tail
        size += cosine >= rows.floors[row]
        entry = entries[size]
        entry.merit, entry.head, entry.tail = cosine, tail, head
        size += cosine >= columns.floors[column]
    return size


@njit(fastmath={"reassoc", "contract"}, **_OPTIONS)
def _dot(first: np.ndarray, row: int, second: np.ndarray, column: int) -> float:
    total = 0.0
    for k in range(first.shape[1]):
        total += np.float64(first[row, k]) * np.float64(second[column, k])
    return total
