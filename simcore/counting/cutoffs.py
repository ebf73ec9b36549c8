"""The cut-offs. They are inclusive, apply once, in the order of this file, and keep a record."""

from typing import Any

import numpy as np
from scipy import sparse

from simcore.recipes import CountRecipe


def by_frequency(frequency: np.ndarray, spelling: np.ndarray) -> np.ndarray:
    """Return the positions of what occurs, most frequent first; ties go by code point."""
    order = np.lexsort((spelling, -frequency))
    return order[: np.count_nonzero(frequency)]


class Cutoffs:
    def __init__(self, recipe: CountRecipe) -> None:
        self.recipe = recipe
        self.dropped: list[dict[str, Any]] = []

    def _note(self, count: int | np.integer, what: str, why: str) -> None:
        if count:
            self.dropped.append({"count": int(count), "what": what, "why": why})

    def stop_words(self, frequency: np.ndarray, spelling: np.ndarray) -> np.ndarray:
        frequent = frequency * (frequency >= (self.recipe.min_frequency or 0))
        return by_frequency(frequent, spelling)[: self.recipe.stop_words or 0]

    def frequent(
        self, what: str, frequency: np.ndarray, spelling: np.ndarray, stop_words: np.ndarray
    ) -> np.ndarray:
        """Choose the words, or the attributes that are words; return them in code point order."""
        ranked, least = by_frequency(frequency, spelling), self.recipe.min_frequency or 0
        common = ranked[frequency[ranked] >= least]
        self._note(len(ranked) - len(common), what, f"seen fewer than {least:,} times")
        telling = common[~np.isin(common, stop_words)]
        self._note(len(common) - len(telling), what, "too frequent (stop words)")
        kept = self.first(what, telling)
        return kept[np.argsort(spelling[kept])]

    def first(self, what: str, ranked: np.ndarray) -> np.ndarray:
        most = getattr(self.recipe, f"max_{what}") or len(ranked)
        self._note(len(ranked[most:]), what, f"past the {most:,} most frequent")
        return ranked[:most]

    def cells(self, matrix: sparse.csr_array) -> tuple[sparse.csr_array, np.ndarray, np.ndarray]:
        """Drop small cells, then small and empty rows. Return the rest, its rows and columns."""
        least_cell, least_sum = self.recipe.min_cell or 1, self.recipe.min_row_sum or 1
        small = matrix.data < least_cell
        self._note(
            np.count_nonzero(matrix.data[small]), "cells", f"with a count under {least_cell}"
        )
        matrix.data[small] = 0
        matrix.eliminate_zeros()
        sums = matrix.sum(axis=1)
        self._note(
            ((sums > 0) & (sums < least_sum)).sum(), "words", f"with a row sum under {least_sum}"
        )
        self._note((sums == 0).sum(), "words", "left without attributes")
        rows = np.flatnonzero(sums >= least_sum)
        matrix = matrix[rows]
        used = np.bincount(matrix.indices, minlength=matrix.shape[1]) > 0
        self._note((~used).sum(), "attributes", "left without words")
        columns = (np.cumsum(used) - 1).astype(matrix.indices.dtype)[matrix.indices]
        shape = (len(rows), int(used.sum()))
        return (
            sparse.csr_array((matrix.data, columns, matrix.indptr), shape),
            rows,
            np.flatnonzero(used),
        )
