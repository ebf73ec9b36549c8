"""Scoring dense vectors against each other by cosine, a square tile of words at a time.

The BLAS multiplies a tile in float32, which only picks the pairs that may reach a list. Those are
computed again in float64. So equal cosines tie, and no list depends on the BLAS or on the tiles.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from scipy.special import bdtrc
from threadpoolctl import threadpool_limits

from simcore.tables.filling import Fill
from simcore.tables.heaps import ENTRY, Lists, empty_lists
from simcore.tables.intrinsics import trailing_zeros
from simcore.threads import in_threads
from simcore.vectors.matrix import Vectors

TILE = 1024  # words on a side
CHANCE_OF_SECOND_PASS = 1e-3
_OPTIONS: Any = {"nogil": True, "cache": True, "error_model": "numpy"}


class _Side(NamedTuple):
    """The words along one side of a tile."""

    first: int
    matrix: np.ndarray
    lengths: np.ndarray
    spelling: np.ndarray  # each word's place in code point order
    floors: np.ndarray  # in float32, lowered by the most that a cosine in float32 can be off


class DenseScorer(NamedTuple):
    """A `filling.Scorer` for vectors. A tile is the first word of its rows and of its columns."""

    matrix: np.ndarray
    lengths: np.ndarray
    spelling: np.ndarray
    floors: np.ndarray
    top: int

    @property
    def margin(self) -> float:
        """A bound on the rounding error of a cosine in float32, whatever the order of its sum."""
        return (self.matrix.shape[1] + 8) * 2.0**-24

    def plan(self) -> tuple[np.ndarray, np.ndarray]:
        """Cosine is symmetric, so only the tiles on and above the diagonal are scored.

        They go diagonal by diagonal, so that all floors rise together.
        """
        rows, columns = np.triu_indices(-(-len(self.floors) // TILE))
        tiles = TILE * np.column_stack([rows, columns])[np.argsort(columns - rows, kind="stable")]
        return tiles, np.ones(len(tiles))

    def room(self) -> np.ndarray:
        return np.empty(TILE * TILE, np.float32)

    def tile(self, tile: np.ndarray, room: np.ndarray | None = None) -> np.ndarray:
        rows, columns = self._side(tile[0]), self._side(tile[1])
        shape = len(rows.matrix), len(columns.matrix)
        room = self.room() if room is None else room
        products = room[: shape[0] * shape[1]].reshape(shape)
        np.matmul(rows.matrix, columns.matrix.T, out=products)
        return _entries(products, rows, columns)

    def raise_floors(self, place: int, first: int) -> None:
        """Start some floors at each word's cosine in this place among the first tile's words."""
        words, sample = self._side(first), self._side(0)
        products = words.matrix @ sample.matrix.T
        products /= sample.lengths.astype(np.float32)
        products.partition(-place - 1)  # One of the best may be the word itself.
        self.floors[first : first + TILE] = products[:, -place - 1] / words.lengths - self.margin

    def _side(self, first: int) -> _Side:
        words = slice(first, first + TILE)
        floors = (np.maximum(self.floors[words], -2) - self.margin).astype(np.float32)
        return _Side(first, self.matrix[words], self.lengths[words], self.spelling[words], floors)


def vector_lists(
    vectors: Vectors, rows: np.ndarray, spelling: np.ndarray, top: int, threads: int, fill: Fill
) -> tuple[np.ndarray, Lists]:
    """Return the words that have a vector, and their lists. `rows` is from `Vectors.rows_of`."""
    # Shuffling makes the first words a random sample, and keeps a list from changing at each tail.
    order = np.random.default_rng(0).permutation(np.flatnonzero(rows >= 0))
    matrix = vectors.matrix[rows[order]]
    # Scaling by a power of two is exact. With lengths near 1, no product overflows or vanishes.
    lengths, exponents = np.frexp(vectors.lengths[rows[order]])
    matrix *= np.exp2(-exponents.astype(float))[:, None]

    def filled(place: int) -> Lists:
        lists = empty_lists(len(order), top)
        scorer = DenseScorer(matrix, lengths, spelling[order], lists.floors, top)
        # Each of our threads multiplies its own tiles, so the BLAS must not start more.
        with threadpool_limits(1, "blas"):
            if place < min(TILE, len(order)):
                raise_floors = partial(scorer.raise_floors, place)
                list(in_threads(raise_floors, range(0, len(order), TILE), threads))
            fill(lists, scorer)
        return lists

    place = _likely_place(len(order), top)
    lists = filled(place)
    if place < top < len(order) and (lists.tails[:, -1] < 0).any():
        lists = filled(top)  # A floor was too high, which left its list short.
    return order, lists


def _likely_place(n_words: int, top: int) -> int:
    """Return how many tails of a word's list can, short of very bad luck, be in the first tile.

    Starting each floor at the word's tail in that place halves the work of the heaps.
    """
    if n_words <= max(top, TILE):
        return top
    chances_of_more = bdtrc(np.arange(top + 1), top, TILE / n_words)
    return min(int(np.argmax(chances_of_more * n_words <= CHANCE_OF_SECOND_PASS)) + 1, top)


@njit(**_OPTIONS)
def _entries(products: np.ndarray, rows: _Side, columns: _Side) -> np.ndarray:
    """Return a tile's entries for the lists of both its rows and its columns."""
    places = _promising(products, rows, columns)
    entries, size = np.empty(2 * len(places), ENTRY), 0
    for place in places:
        row, column = place // TILE, place % TILE
        cosine = _dot(rows.matrix, row, columns.matrix, column)
        cosine /= rows.lengths[row] * columns.lengths[column]
        # An entry is always written, and kept only if it is good enough. That avoids a branch.
        entry = entries[size]
        entry.merit, entry.head, entry.tail = cosine, rows.first + row, columns.spelling[column]
        size += cosine >= rows.floors[row]
        entry = entries[size]
        entry.merit, entry.head, entry.tail = cosine, columns.first + column, rows.spelling[row]
        size += cosine >= columns.floors[column]
    return entries[:size]


@njit(fastmath={"nnan"}, **_OPTIONS)
def _promising(products: np.ndarray, rows: _Side, columns: _Side) -> np.ndarray:
    """Return row × TILE + column for each pair that reaches the floor of either of its words."""
    places, size = np.empty(products.size, np.int32), 0
    scales, floors = (1 / columns.lengths).astype(np.float32), columns.floors
    passed = np.zeros(TILE, np.uint8)
    runs = passed.view(np.uint64)
    for row in range(len(products)):
        line, scale, floor = products[row], np.float32(1 / rows.lengths[row]), rows.floors[row]
        for column in range(len(line)):
            passed[column] = line[column] * scale * scales[column] >= min(floor, floors[column])
        if rows.first == columns.first:
            passed[: row + 1] = 0
        # Few pairs pass, so they are looked for eight bytes at a time.
        for run in range(len(runs)):
            bits = runs[run]
            while bits:
                places[size] = row * TILE + run * 8 + np.int64(trailing_zeros(bits)) // 8
                size += 1
                bits &= bits - np.uint64(1)
    return places[:size]


@njit(fastmath={"reassoc", "contract"}, **_OPTIONS)
def _dot(first: np.ndarray, row: int, second: np.ndarray, column: int) -> float:
    total = 0.0
    for k in range(first.shape[1]):
        total += np.float64(first[row, k]) * np.float64(second[column, k])
    return total
