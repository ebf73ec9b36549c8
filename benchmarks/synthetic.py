"""Seeded count matrices of the two studies' size and shape. The words mean nothing.

Each attribute is given a number of words, and draws them at random: frequent words more often,
and the words of its own field more often still.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse

from simcore import Counts

FIELDS = 40
FIELD_SHARE = 0.15  # of an attribute's draws that stay within its field


class Shape(NamedTuple):
    words: int
    reach: dict[int, float]  # the attribute of this rank is seen with this share of the words
    least_count: int


SHAPES = {
    # Piitulainen (2011): 17,835 nouns and 829,341 attributes, most of them seen with one noun.
    "syntax": Shape(
        17_835,
        {1: 0.89, 10: 0.32, 1_000: 0.03, 41_000: 1e-3, 300_000: 8e-5, 829_341: 5.7e-5},
        1,
    ),
    # van der Plas (2008): 50,000 words, 5,000 attributes, and about 35 million cells.
    "proximity": Shape(50_000, {1: 0.9, 200: 0.42, 5_000: 0.057}, 2),
}


def synthetic_matrix(name: str, words: int | None = None, seed: int = 0) -> sparse.csr_array:
    shape, rng = SHAPES[name], np.random.default_rng(seed)
    words = words or shape.words
    ranks, shares = np.log(list(shape.reach)), np.log(list(shape.reach.values()))
    reach = np.exp(np.interp(np.log(np.arange(max(shape.reach)) + 1), ranks, shares))
    sizes = np.maximum(1, np.rint(reach * words)).astype(np.int64)

    frequency = np.sort(rng.lognormal(0, 1, words))[::-1]
    chance = frequency / frequency.sum()
    # A draw may repeat a word, so a wide attribute takes more draws than it has words.
    trials = np.geomspace(1, 100 * words, 200)
    distinct = [(1 - (1 - chance) ** n).sum() for n in trials]
    draws = np.rint(np.interp(sizes, distinct, trials)).astype(np.int64)
    columns = np.repeat(np.arange(len(sizes), dtype=np.int32), draws)
    rows = np.searchsorted(np.cumsum(chance), rng.random(len(columns))).astype(np.int32)
    # A word's field is its row modulo FIELDS, so moving into one keeps its frequency.
    moved = rng.random(len(rows)) < FIELD_SHARE
    rows[moved] += columns[moved] % FIELDS - rows[moved] % FIELDS
    rows = rng.permutation(words).astype(np.int32)[np.minimum(rows, words - 1)]
    ones = np.ones(len(rows), np.int32)
    matrix = sparse.csr_array((ones, (rows, columns)), (words, len(sizes)))
    matrix.data = matrix.data * rng.geometric(0.7, matrix.nnz) + shape.least_count - 1
    return matrix


def matrix_of(source: str, words: int | None = None, seed: int = 0) -> sparse.csr_array:
    """Return a shape's matrix, a SciPy .npz file's, or that of a file or folder of counts."""
    if source in SHAPES:
        return synthetic_matrix(source, words, seed)
    if source.endswith(".npz"):
        return sparse.csr_array(sparse.load_npz(source))
    from simcore import read_counts

    return (Counts.load(Path(source)) if Path(source).is_dir() else read_counts(source)).matrix


def as_counts(matrix: sparse.csr_array) -> Counts:
    words, attributes = matrix.shape
    return Counts(matrix, [f"w{k}" for k in range(words)], [f"a{k}" for k in range(attributes)])
