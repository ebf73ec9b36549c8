"""The features that word vectors give to pairs."""

from functools import cached_property

import numpy as np
from threadpoolctl import threadpool_limits

from simcore.evaluation.matching import frequencies
from simcore.features.linear_algebra import MOST_CANDIDATES, nearest_among, unit_rows
from simcore.features.neighbours import Neighbours, dot, in_batches
from simcore.features.providers import Provider
from simcore.progress import Progress
from simcore.tables.table import Table
from simcore.vectors.matrix import Vectors

BROAD_DIMENSIONS = 40


def most_frequent(table: Table) -> np.ndarray:
    """Sort a table's rows by frequency. Without counts, they keep their order."""
    return np.argsort(-np.nan_to_num(frequencies(table)), kind="stable")


class VectorFeatures(Provider):
    """Compares two words' vectors with each other, and with those of a reference vocabulary.

    The reference is the table's most frequent words, or without a table the first words of the
    vectors. Its mean is taken off every vector, and it supplies each word's neighbours.
    """

    kind = "vectors"

    def __init__(self, name: str, vectors: Vectors, table: Table | None = None) -> None:
        super().__init__(name)
        self.vectors, self.table = vectors, table

    def find(self, words: list[str]) -> np.ndarray:
        return self.vectors.rows_of(words)

    @cached_property
    def _reference(self) -> np.ndarray:
        if self.table is not None:
            rows = self.find(self.table.words)[most_frequent(self.table)]
            if len(found := np.unique(rows[rows >= 0][:MOST_CANDIDATES])) > 1:
                return found
        return np.flatnonzero(self.vectors.lengths)[:MOST_CANDIDATES]

    def compare(
        self, numbers: np.ndarray, heads: np.ndarray, tails: np.ndarray, progress: Progress
    ) -> dict[str, np.ndarray]:
        # The words that were asked for come first, and the rest of the reference follows.
        rows = np.append(numbers, np.setdiff1d(self._reference, numbers))
        order = np.argsort(rows)
        reference = order[np.searchsorted(rows, self._reference, sorter=order)]
        vectors = unit_rows(self.vectors.matrix[rows])
        vectors = unit_rows(vectors - vectors[reference].mean(axis=0))
        with threadpool_limits(1):  # BLAS threads would change the order of sums.
            directions = np.linalg.eigh(vectors[reference].T @ vectors[reference]).eigenvectors
            broad = unit_rows(vectors[: len(numbers)] @ directions[:, -BROAD_DIMENSIONS:])
            found = nearest_among(vectors, reference, len(numbers))
        padding = ((0, len(rows) - len(numbers)), (0, 0))
        neighbours = Neighbours(*(np.pad(part, padding) for part in found))

        def of_batch(h: np.ndarray, t: np.ndarray) -> dict[str, np.ndarray]:
            columns = dict(neighbours.features(h, t, dot(vectors[h], vectors[t])))
            return columns | {"Broad": dot(broad[h], broad[t])}

        return in_batches(of_batch, heads, tails, progress)
