"""The cut-offs. Each is inclusive and applies once, in this order, and records what it drops.

Words and attributes are numbers here. `frequency` holds each one's tokens, and `spelling` its
place in code point order, which breaks ties.
"""

from typing import Any

import numpy as np
from scipy import sparse

from simcore.corpus.recipe import CountRecipe


def by_frequency(frequency: np.ndarray, spelling: np.ndarray) -> np.ndarray:
    """Return the positions of what occurs, most frequent first; ties go by code point."""
    order = np.lexsort((spelling, -frequency))
    return order[: np.count_nonzero(frequency)]


class Cutoffs:
    def __init__(self, recipe: CountRecipe) -> None:
        self.recipe = recipe
        self.dropped: list[dict[str, Any]] = []  # how much each step dropped, for the report
        self.words_by_reason: dict[str, np.ndarray] = {}  # which words, for a look-up

    def _report(self, count: int | np.integer, what: str, why: str) -> None:
        if count:
            self.dropped.append({"count": int(count), "what": what, "why": why})

    def _remember(self, what: str, dropped: np.ndarray, reason: str) -> None:
        if what == "words" and len(dropped):
            self.words_by_reason[reason] = dropped

    def stop_words(self, frequency: np.ndarray, spelling: np.ndarray) -> np.ndarray:
        frequent = np.where(frequency >= (self.recipe.min_frequency or 0), frequency, 0)
        return by_frequency(frequent, spelling)[: self.recipe.stop_words or 0]

    def frequent(
        self, what: str, frequency: np.ndarray, spelling: np.ndarray, stop_words: np.ndarray
    ) -> np.ndarray:
        """Choose the words, or the attributes that are words; return them in code point order."""
        ranked, least = by_frequency(frequency, spelling), self.recipe.min_frequency or 0
        is_rare = frequency[ranked] < least
        self._report(is_rare.sum(), what, f"seen fewer than {least:,} times")
        reason = f"as too rare: a word must be seen {least:,} times (--min-frequency)"
        self._remember(what, ranked[is_rare], reason)

        common = ranked[~is_rare]
        is_stop_word = np.isin(common, stop_words)
        self._report(is_stop_word.sum(), what, "too frequent (stop words)")
        reason = f"as too frequent: the top {len(stop_words):,} are stop words (--stop-words)"
        self._remember(what, common[is_stop_word], reason)

        kept = self.first(what, common[~is_stop_word])
        return kept[np.argsort(spelling[kept])]

    def first(self, what: str, ranked: np.ndarray) -> np.ndarray:
        most = getattr(self.recipe, f"max_{what}") or len(ranked)
        self._report(len(ranked[most:]), what, f"past the {most:,} most frequent")
        reason = f"as too rare: only the {most:,} most frequent words are kept (--max-words)"
        self._remember(what, ranked[most:], reason)
        return ranked[:most]

    def cells(
        self, matrix: sparse.csr_array, words: np.ndarray
    ) -> tuple[sparse.csr_array, np.ndarray, np.ndarray]:
        """Drop small cells, then small and empty rows. Return the rest, its words and columns."""
        least_cell, least_sum = self.recipe.min_cell or 1, self.recipe.min_row_sum or 1
        had_cells = np.diff(matrix.indptr) > 0
        small = matrix.data < least_cell
        self._report(
            np.count_nonzero(matrix.data[small]), "cells", f"with a count under {least_cell}"
        )
        matrix.data[small] = 0
        matrix.eliminate_zeros()

        sums = matrix.sum(axis=1)
        is_light, is_empty = (sums > 0) & (sums < least_sum), sums == 0
        self._report(is_light.sum(), "words", f"with a row sum under {least_sum}")
        reason = f"because its counts add up to less than {least_sum:,} (--min-row-sum)"
        self._remember("words", words[is_light], reason)
        self._report(is_empty.sum(), "words", "left without attributes")
        reason = f"because it has no attribute with a count of {least_cell:,} or more (--min-cell)"
        self._remember("words", words[is_empty & had_cells], reason)
        self._remember("words", words[~had_cells], "because it was left without attributes")

        is_kept = sums >= least_sum
        matrix, is_used = without_empty(matrix[is_kept])
        self._report((~is_used).sum(), "attributes", "left without words")
        return matrix, words[is_kept], np.flatnonzero(is_used)


def without_empty(matrix: sparse.csr_array) -> tuple[sparse.csr_array, np.ndarray]:
    """Return the matrix without its empty rows and columns, and which columns are left."""
    is_used = np.zeros(matrix.shape[1], bool)
    is_used[matrix.indices] = True
    columns = (np.cumsum(is_used) - 1).astype(matrix.indices.dtype)[matrix.indices]
    row_starts = np.unique(matrix.indptr)  # An empty row starts where the next one does.
    shape = (len(row_starts) - 1, int(is_used.sum()))
    return sparse.csr_array((matrix.data, columns, row_starts), shape), is_used
