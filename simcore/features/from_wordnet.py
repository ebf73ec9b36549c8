"""The features that a wordnet gives to pairs: how close the words lie in its hierarchy."""

from collections import Counter
from functools import cached_property, partial

import numpy as np
import polars as pl
from scipy import sparse

from simcore.errors import HeadtailError
from simcore.evaluation.word_classes import WordClass, word_classes
from simcore.evaluation.wordnet import Wordnet
from simcore.features.linear_algebra import unit_rows
from simcore.features.neighbours import dot, in_batches
from simcore.features.providers import Provider
from simcore.progress import Progress
from simcore.tables.table import Table
from simcore.words import split_tags

FIRST_SENSES = 2
_STEPS, _WEIGHT = pl.col("steps").cast(pl.Float64), pl.col("weight")
_NEARNESS = (_WEIGHT * 0.5**_STEPS).sum().sqrt()


class WordnetFeatures(Provider):
    """Looks each word up under its own part of speech, as evaluation does.

    `part_of_speech` sets it for all words. Otherwise a word that the table lacks gets the table's
    commonest one, and without a table the words are nouns.
    """

    kind = "wordnet"

    def __init__(
        self,
        name: str,
        wordnet: Wordnet,
        table: Table | None = None,
        part_of_speech: str | None = None,
    ) -> None:
        super().__init__(name)
        if not wordnet.about.get("senses_in_order"):
            raise HeadtailError(
                f"The wordnet {name} was stored without the order of its senses, which the models "
                "need. Add it again from its file."
            )
        self.wordnet, self.classes = wordnet, {}
        self.usual = WordClass((part_of_speech or "noun",))
        if table is not None:
            self.classes = dict(zip(table.words, word_classes(table, part_of_speech), strict=True))
            self.usual = Counter(self.classes.values()).most_common(1)[0][0]

    def find(self, words: list[str]) -> np.ndarray:
        classes = [self.classes.get(word, self.usual) for word in words]
        return self.wordnet.match(split_tags(words).words, classes)

    @cached_property
    def _specificity(self) -> np.ndarray:
        """Each synset's information content: 0 for the root, and 1 with nothing below it."""
        below = np.maximum(np.bincount(self.wordnet.ancestors), 1)
        return 1 - np.log(below) / np.log(max(below.max(), 2))

    def _classes_above(self, numbers: np.ndarray) -> pl.DataFrame:
        """List the synsets at or above each sense of each word, with the steps up to them.

        Early senses are commoner, so a sense's `weight` falls with its place.
        """
        wordnet = self.wordnet
        word, sense, at = _ranges(wordnet.sense_starts, numbers)
        weight = 1 / (sense + 1)
        weight /= np.bincount(word, weight)[word]
        of, _, up = _ranges(wordnet.ancestor_starts, wordnet.senses[at])
        columns = {"word": word[of], "sense": sense[of], "weight": weight[of]}
        return pl.DataFrame(columns | {"synset": wordnet.ancestors[up], "steps": wordnet.steps[up]})

    def _matrix(self, n_words: int, above: pl.DataFrame, value: pl.Expr) -> sparse.csr_array:
        """Sum up the senses, into a row for each word and a column for each synset."""
        word, synset, values = above.group_by("word", "synset").agg(value)
        cells = (values.to_numpy(), (word.to_numpy(), synset.to_numpy()))
        return sparse.csr_array(cells, (n_words, len(self.wordnet.depths)))

    def links(self, words: list[str]) -> sparse.csr_array:
        """Link the words that are synonyms, sisters, or parent and child in their first senses."""
        numbers = self.find(words)
        known = np.flatnonzero(numbers >= 0)
        above = self._classes_above(numbers[known])
        close = above.filter(_STEPS <= 1, pl.col("sense") < FIRST_SENSES, pl.col("synset") > 0)
        close = close.with_columns(word=known[close["word"].to_numpy()])
        near = self._matrix(len(words), close, _NEARNESS) @ sparse.diags_array(self._specificity)
        near = unit_rows(near.sorted_indices())
        links = near @ near.T
        return links - sparse.diags_array(links.diagonal())

    def compare(
        self, numbers: np.ndarray, heads: np.ndarray, tails: np.ndarray, progress: Progress
    ) -> dict[str, np.ndarray]:
        above, depths = self._classes_above(numbers), self.wordnet.depths

        matrix = partial(self._matrix, len(numbers))
        # As powers of a half, steps add up when rows are multiplied, and no cell is 0.
        halves = 0.5 ** _STEPS.min()
        first = above.filter(pl.col("sense") < FIRST_SENSES)
        paths = {"": matrix(above, halves), "First": matrix(first, halves)}
        # `under` holds the square root of how likely a word is to be meant as under each synset.
        under = matrix(above, _WEIGHT.sum().sqrt())
        specific = under @ sparse.diags_array(np.sqrt(self._specificity))
        classes = unit_rows(specific)
        near = unit_rows(matrix(above, _NEARNESS))

        def of_batch(h: np.ndarray, t: np.ndarray) -> dict[str, np.ndarray]:
            columns = {
                "Specific": _most(specific[h] * specific[t]),
                "Classes": dot(classes[h], classes[t]),
                "Near": dot(near[h], near[t]),
            }
            for senses, up in paths.items():
                shared = up[h] * up[t]
                length, depth = -np.log2(shared.data), np.maximum(depths[shared.indices], 1)
                shared.data = 1 / (1 + length)
                columns[f"{senses}Path"] = _most(shared)
                shared.data = 2 * depth / (length + 2 * depth)
                columns[f"{senses}WuPalmer"] = _most(shared)
            return columns

        return in_batches(of_batch, heads, tails, progress)


def _ranges(starts: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Unroll some rows of a ragged array: each item's row, its place in it, and its position."""
    sizes = starts[rows + 1] - starts[rows]
    row = np.repeat(np.arange(len(rows)), sizes)
    place = np.arange(len(row)) - (np.cumsum(sizes) - sizes)[row]
    return row, place, starts[rows][row] + place


def _most(matrix: sparse.csr_array) -> np.ndarray:
    return matrix.max(axis=1).toarray()
