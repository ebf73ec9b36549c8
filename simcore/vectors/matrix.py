"""Word vectors: a dense matrix with a row for each word."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from simcore.errors import HeadtailError, quoted
from simcore.files.store import Folder, save_folder
from simcore.words import compound_parts, normal, split_tags

BATCH_CELLS = 4_000_000


class Vectors:
    """A vector for each word. `read_vectors` and `embed` make them.

    The parameters stay as attributes of the same names.

    Parameters
    ----------
    matrix : ndarray
        The vectors, with a row for each word. They are kept as float32.
    words : sequence of str
        The names of the rows.
    recipe, report : dict, optional
        How the vectors were made, and what was read and left out.

    Examples
    --------
    >>> simcore.Vectors(np.array([[1, 0], [3, 4], [0, 1]]), ["cat", "dog", "car"])
    <Vectors: 3 words, 2 dimensions>
    """

    def __init__(
        self,
        matrix: Any,
        words: Sequence[str],
        *,
        recipe: dict[str, Any] | None = None,
        report: dict[str, Any] | None = None,
    ) -> None:
        self.matrix = np.ascontiguousarray(matrix, np.float32)
        self.words = [normal(word) for word in words]
        self.recipe = recipe or {}
        self.report = report or {}
        if self.matrix.ndim != 2 or len(self.matrix) != len(words) or not self.matrix.shape[1]:
            raise HeadtailError(
                f"The matrix has shape {self.matrix.shape}, but it needs a row of numbers for "
                f"each of the {len(words)} words."
            )
        if len(self.rows) < len(self.words):
            twice = next(word for row, word in enumerate(self.words) if self.rows[word] != row)
            raise HeadtailError(f"{quoted(twice)} is listed twice. Keep one of its vectors.")
        if not np.isfinite(self.lengths).all():
            word = self.words[np.argmin(np.isfinite(self.lengths))]
            raise HeadtailError(f"The vector of {quoted(word)} has a number that is not finite.")

    def __repr__(self) -> str:
        return "<Vectors: {words:,} words, {dimensions:,} dimensions>".format(**self.sizes)

    @property
    def sizes(self) -> dict[str, int]:
        words, dimensions = self.matrix.shape
        return {"words": words, "dimensions": dimensions}

    @cached_property
    def rows(self) -> dict[str, int]:
        """Each word's row."""
        return {word: row for row, word in enumerate(self.words)}

    @cached_property
    def lengths(self) -> np.ndarray:
        """The Euclidean length of each vector."""
        return np.sqrt(_dot_products(self.matrix, self.matrix))

    def rows_of(self, words: Sequence[str]) -> np.ndarray:
        """Find the vectors of a vocabulary, which may have tags, phrases and compound marks.

        Parameters
        ----------
        words : sequence of str
            The words of some counts or of a table.

        Returns
        -------
        ndarray of int
            Each word's row, or -1 if it has no vector or one of zeros. Letter case must match.

        Examples
        --------
        >>> vectors = simcore.Vectors(np.eye(2), ["give_up", "verouudistus"])
        >>> vectors.rows_of(["vero#uudistus", "give up", "yak"]).tolist()
        [1, 0, -1]
        """
        known, lengths = self.rows, self.lengths
        found = (
            next((known[form] for form in forms if form in known and lengths[known[form]]), -1)
            for forms in spellings(words)
        )
        return np.fromiter(found, np.int64, len(words))

    def cosines(self, heads: np.ndarray, tails: np.ndarray) -> np.ndarray:
        """Compute the cosine of pairs of rows, in float64.

        Parameters
        ----------
        heads, tails : ndarray of int
            Rows, as `rows_of` gives them.

        Returns
        -------
        ndarray
            The cosine of each pair, or NaN where a row is -1.

        Examples
        --------
        >>> vectors = simcore.Vectors(np.array([[1, 0], [3, 4]]), ["cat", "dog"])
        >>> vectors.cosines(np.array([0, 0]), np.array([1, -1])).tolist()
        [0.6, nan]
        """
        cosines = np.full(len(heads), np.nan)
        found = np.flatnonzero(np.minimum(heads, tails) >= 0)
        for batch in np.array_split(found, len(found) * self.matrix.shape[1] // BATCH_CELLS + 1):
            head, tail = heads[batch], tails[batch]
            products = _dot_products(self.matrix[head], self.matrix[tail])
            cosines[batch] = products / (self.lengths[head] * self.lengths[tail])
        return cosines

    def save(self, folder: Path | str) -> None:
        """Save the vectors as NumPy arrays and JSON.

        Parameters
        ----------
        folder : str or Path
            A folder that is new or empty. It appears whole or not at all.

        Examples
        --------
        >>> simcore.Vectors(np.eye(2), ["cat", "car"]).save("pets")
        """
        parts = {"matrix": self.matrix, "lengths": self.lengths, "words": self.words}
        save_folder(folder, {"recipe": self.recipe, "report": self.report}, parts)

    @classmethod
    def load(cls, folder: Path | str) -> Self:
        """Open saved vectors. They are not checked again.

        Parameters
        ----------
        folder : str or Path
            A folder that `save` wrote.

        Returns
        -------
        Vectors
            The vectors, with a read-only, memory-mapped matrix.

        Examples
        --------
        >>> simcore.Vectors(np.eye(2), ["cat", "car"]).save("pets")
        >>> simcore.Vectors.load("pets").words
        ['cat', 'car']
        """
        stored, vectors = Folder(folder), cls.__new__(cls)
        vectors.matrix, vectors.lengths = stored.array("matrix"), stored.array("lengths")
        vectors.words = stored.json("words")
        vectors.recipe, vectors.report = stored.about["recipe"], stored.about["report"]
        return vectors


def spellings(words: Sequence[str]) -> list[tuple[str, ...]]:
    """List how a vector file may spell each word of a vocabulary, the closest spelling first."""
    words = [normal(word) for word in words]
    return [
        (word, bare, bare.replace(" ", "_"), bare.replace("_", " "), "".join(compound_parts(bare)))
        for word, bare in zip(words, split_tags(words).words, strict=True)
    ]


def _dot_products(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Multiply each row of one matrix by the same row of the other, in float64."""
    return np.einsum("ij,ij->i", first, second, dtype=np.float64)
