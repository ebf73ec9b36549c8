"""The word-by-attribute count matrix."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy import sparse

from simcore.counts.dropped import DroppedWords
from simcore.counts.sentences import Sentences
from simcore.errors import HeadtailError
from simcore.files.json_list import JsonList
from simcore.files.store import Folder, save_folder
from simcore.words import capitalised, normal

# Whole numbers are exact in floating point up to here, and no weight or measure overflows.
MOST_COUNT = 10**15


class Counts:
    """How often each word has each attribute.

    The parameters stay as attributes of the same names.

    Parameters
    ----------
    matrix : sparse matrix or ndarray
        The counts, with a row for each word and a column for each attribute.
    words, attributes : sequence of str
        The names of the rows and of the columns.
    frequency : ndarray, optional
        Each word's number of tokens. By default its row sum.
    is_name : ndarray of bool, optional
        Which words are names. By default those with a capital letter.
    word_classes : ndarray, optional
        Each word's commonest part of speech, as a position in `WORD_CLASSES`.
    sentences : Sentences, optional
        The start of the corpus, from which examples are shown.
    dropped_words : DroppedWords, optional
        The words that the cut-offs dropped.
    recipe, report : dict, optional
        How the counts were made, and what was read and dropped.

    Examples
    --------
    >>> matrix = np.array([[2, 1], [2, 1], [0, 3]])
    >>> counts = simcore.Counts(matrix, ["cat", "dog", "car"], ["pet", "old"])
    >>> counts
    <Counts: 3 words, 2 attributes>
    """

    def __init__(
        self,
        matrix: Any,
        words: Sequence[str],
        attributes: Sequence[str],
        *,
        frequency: np.ndarray | None = None,
        is_name: np.ndarray | None = None,
        word_classes: np.ndarray | None = None,
        sentences: Sentences | None = None,
        dropped_words: DroppedWords | None = None,
        recipe: dict[str, Any] | None = None,
        report: dict[str, Any] | None = None,
    ) -> None:
        self.matrix = _canonical(matrix)
        self.words = [normal(word) for word in words]
        self.attributes = list(attributes)
        self._stored_attributes: JsonList | None = None
        if self.matrix.shape != (len(words), len(attributes)):
            raise HeadtailError(
                f"The matrix has shape {self.matrix.shape}, but there are {len(words)} words "
                f"and {len(attributes)} attributes."
            )
        if len(set(self.words)) < len(self.words):
            raise HeadtailError("A word is listed twice. Add up its rows first.")
        self.frequency = self.matrix.sum(axis=1) if frequency is None else frequency
        self.is_name = capitalised(self.words) if is_name is None else is_name
        self.word_classes = word_classes
        self.sentences = sentences
        self.dropped_words = dropped_words
        self.recipe = recipe or {}
        self.report = report or {}

    def __repr__(self) -> str:
        return "<Counts: {words:,} words, {attributes:,} attributes>".format(**self.sizes)

    @property
    def sizes(self) -> dict[str, int]:
        words, attributes = self.matrix.shape
        return {"words": words, "attributes": attributes, "cells": int(self.matrix.nnz)}

    @cached_property
    def attributes(self) -> list[str]:
        """The names of the columns. Saved counts read them when they are first needed."""
        assert self._stored_attributes
        return self._stored_attributes.whole

    def attributes_at(self, columns: Iterable[int]) -> list[str]:
        """Name some columns. Saved counts do not have to read all attributes for this.

        Parameters
        ----------
        columns : iterable of int
            Positions in `attributes`.

        Returns
        -------
        list of str
            Their attributes.

        Examples
        --------
        >>> simcore.Counts(np.eye(2), ["cat", "car"], ["pet", "old"]).attributes_at([1])
        ['old']
        """
        if self._stored_attributes:
            return self._stored_attributes.items_at(columns)
        return [self.attributes[column] for column in columns]

    @cached_property
    def attribute_totals(self) -> np.ndarray:
        """Each attribute's count over all words."""
        return np.bincount(self.matrix.indices, self.matrix.data, self.matrix.shape[1])

    @cached_property
    def total(self) -> float:
        """The sum of all the counts."""
        return float(self.attribute_totals.sum())

    @cached_property
    def attribute_words(self) -> np.ndarray:
        """The number of words that have each attribute."""
        return np.bincount(self.matrix.indices, minlength=self.matrix.shape[1])

    def why_dropped(self, word: str) -> str | None:
        r"""Say which cut-off dropped a word.

        Parameters
        ----------
        word : str
            A word of the corpus.

        Returns
        -------
        str or None
            A sentence, or None if no cut-off is known to have dropped the word.

        Examples
        --------
        >>> _ = Path("counts.csv").write_text("cat,pet,2\nyak,pet,0")
        >>> simcore.read_counts("counts.csv").why_dropped("yak")
        '“yak” was counted 0 times, and dropped because it has no attributes.'
        """
        return self.dropped_words.why(word) if self.dropped_words else None

    def save(self, folder: Path | str) -> None:
        """Save the counts as NumPy arrays and JSON.

        Parameters
        ----------
        folder : str or Path
            A folder that is new or empty. It appears whole or not at all.

        Examples
        --------
        >>> matrix = np.array([[2, 1], [2, 1], [0, 3]])
        >>> counts = simcore.Counts(matrix, ["cat", "dog", "car"], ["pet", "old"])
        >>> counts.save("pets")
        """
        arrays = {name: getattr(self.matrix, name) for name in ("data", "indices", "indptr")}
        parts = {name: getattr(self, name) for name in (*_STORED_ARRAYS, "words", "attributes")}
        about: dict[str, Any] = {
            "shape": self.matrix.shape,
            "recipe": self.recipe,
            "report": self.report,
        }
        if self.sentences:
            parts["sentences"], about["sentences"] = self.sentences
        if self.word_classes is not None:
            parts["word_classes"], about["has_word_classes"] = self.word_classes, True
        if self.dropped_words:
            parts |= self.dropped_words.parts()
            about["dropped_for"] = self.dropped_words.reasons
        save_folder(folder, about, arrays | parts)

    @classmethod
    def load(cls, folder: Path | str) -> Self:
        """Open saved counts. They are not checked again.

        Parameters
        ----------
        folder : str or Path
            A folder that `save` wrote.

        Returns
        -------
        Counts
            The counts, with read-only, memory-mapped arrays.

        Examples
        --------
        >>> simcore.Counts(np.eye(2), ["cat", "car"], ["pet", "old"]).save("pets")
        >>> simcore.Counts.load("pets").words
        ['cat', 'car']
        """
        stored, counts = Folder(folder), cls.__new__(cls)
        arrays = tuple(stored.array(name) for name in ("data", "indices", "indptr"))
        counts.matrix = sparse.csr_array(arrays, shape=tuple(stored.about["shape"]))
        counts.matrix.has_canonical_format = True
        counts.words = stored.json("words")
        counts._stored_attributes = JsonList(stored.path / "attributes.json")
        counts.recipe, counts.report = stored.about["recipe"], stored.about["report"]
        blocks = stored.about.get("sentences")
        counts.sentences = Sentences(stored.array("sentences"), blocks) if blocks else None
        has_classes = stored.about.get("has_word_classes")
        counts.word_classes = stored.array("word_classes") if has_classes else None
        counts.dropped_words = DroppedWords.load(stored)
        for name in _STORED_ARRAYS:
            setattr(counts, name, stored.array(name))
        return counts


_STORED_ARRAYS = ("frequency", "is_name", "attribute_totals", "attribute_words")


def _canonical(matrix: Any) -> sparse.csr_array:
    """Return float64 rows with sorted, distinct, positive cells; the caller's matrix is kept."""
    rows = sparse.csr_array(matrix.astype(np.float64, copy=False))
    if not (np.isfinite(rows.data).all() and (rows.data >= 0).all()):
        raise HeadtailError("Counts must be finite and not negative.")
    if not (rows.has_canonical_format and rows.data.all()):
        rows = rows.copy()
        rows.sum_duplicates()
        rows.eliminate_zeros()
    if rows.data.max(initial=0) > MOST_COUNT:
        raise HeadtailError(f"A count is past the limit of {MOST_COUNT:,}.")
    if max(rows.nnz, *rows.shape) < 2**31:
        rows.indices, rows.indptr = sparse.safely_cast_index_arrays(rows, np.int32)
    return rows
