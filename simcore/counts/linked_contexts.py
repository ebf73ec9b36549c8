"""The dependency and translation contexts: a word's attributes are what it is linked to."""

from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import sparse

from simcore.corpus.adpositions import with_adpositions
from simcore.corpus.recipe import CountRecipe
from simcore.corpus.tokens import Column, Tokens
from simcore.counts.cutoffs import Cutoffs, by_frequency
from simcore.counts.tags import Marks
from simcore.counts.tally import Tally, Vocabulary

# A link is counted as one 64-bit integer, whose bits hold the numbers of its word, its frame
# and its other word, in that order.
LEMMA_BITS, FRAME_BITS = 24, 16


class Links(NamedTuple):
    """A block's links. Each gives a word one attribute, such as -amod-green.

    The attribute is kept in two parts: the other word (green), and a frame that has a tab where
    the other word goes ("-amod-\\t"). So no attribute is spelt out until the corpus has been read.
    """

    words: Column
    frames: Column
    others: Column
    places: np.ndarray  # of the words among the tokens
    other_places: np.ndarray  # of the others; a translation stands at its word's place


class LinkCounter:
    def __init__(self, recipe: CountRecipe, lemmas: Vocabulary) -> None:
        self.recipe, self.lemmas = recipe, lemmas
        self.frames = Vocabulary("relations", FRAME_BITS)
        self.tally = Tally()

    def add(self, words: Column, frames: Column, others: Column) -> None:
        keys = self.lemmas.number(words).astype(np.int64) << FRAME_BITS
        keys = (keys | self.frames.number(frames)) << LEMMA_BITS
        self.tally.add((keys | self.lemmas.number(others)).view(np.uint64))

    def matrix(
        self, frequency: np.ndarray, spelling: np.ndarray, cutoffs: Cutoffs
    ) -> tuple[sparse.csr_array, np.ndarray, list[str]]:
        """Return the counts of the chosen words, those words' numbers, and the attributes."""
        words = cutoffs.frequent(
            "words", frequency, spelling, cutoffs.stop_words(frequency, spelling)
        )
        row_of = np.full(len(frequency), -1, np.int32)
        row_of[words] = np.arange(len(words))
        keys, counts = self.tally.totals()
        rows = row_of[keys >> (FRAME_BITS + LEMMA_BITS)]
        kept = rows >= 0
        attributes, columns = self._attributes(keys[kept] & (2 ** (FRAME_BITS + LEMMA_BITS) - 1))
        shape = (len(words), len(attributes))
        matrix = sparse.csr_array((counts[kept], (rows[kept], columns)), shape)
        if self.recipe.max_attributes:
            ranked = by_frequency(matrix.sum(axis=0), np.arange(len(attributes)))
            chosen = np.sort(cutoffs.first("attributes", ranked))
            matrix, attributes = matrix[:, chosen], attributes.gather(chosen)
        return matrix, words, attributes.to_list()

    def _attributes(self, keys: np.ndarray) -> tuple[pl.Series, np.ndarray]:
        """Spell the attributes out in code point order, and return each key's column."""
        distinct, which = np.unique(keys, return_inverse=True)
        sides = [frame.split("\t") for frame in self.frames.ids]
        before, after = (
            pl.Series([side[k] for side in sides], dtype=pl.String).gather(distinct >> LEMMA_BITS)
            for k in (0, 1)
        )
        lemmas = pl.Series(list(self.lemmas.ids), dtype=pl.String)
        names = before + lemmas.gather(distinct & (2**LEMMA_BITS - 1)) + after
        order = names.arg_sort()
        names = names.gather(order)
        columns = np.empty(len(names), np.int32)
        columns[order.to_numpy()] = names.rle_id().to_numpy()
        return names.filter(names.ne_missing(names.shift())), columns[which]


def links_of(tokens: Tokens, marks: Marks, recipe: CountRecipe) -> Links | None:
    """Return a block's links, or None if it has none of the context's kind."""
    if recipe.context == "dependency":
        return _dependencies(tokens, marks, bool(recipe.adpositions))
    if tokens.alignments is None:
        return None
    places, targets = tokens.alignments
    kept = marks.word[places]
    frames = Column(np.zeros(kept.sum(), np.int32), ["\t"])
    places = places[kept]
    return Links(tokens.lemmas.at(places), frames, targets.at(kept), places, places)


def _dependencies(tokens: Tokens, marks: Marks, adpositions: bool) -> Links | None:
    if tokens.heads is None or tokens.relations is None:
        return None
    heads, relations = tokens.heads, tokens.relations
    if adpositions:
        heads, relations = with_adpositions(tokens, heads, relations)
    below = np.flatnonzero(heads >= 0)
    above = heads[below]
    # Each arc can give the governor an attribute (down), and the dependent one (up).
    # Arcs are identified by the place of their dependent.
    down = below[marks.word[above] & marks.attribute[below]]
    up = below[marks.word[below] & marks.attribute[above]]
    # Each relation has two frames: an even number for down, and the next for up.
    used = relations.used()
    number = np.zeros(len(relations.strings), np.int32)
    number[used] = np.arange(0, 2 * len(used), 2)
    names = [relations.strings[i] for i in used.tolist()]
    frames = [frame for name in names for frame in (f"-{name}-\t", f"\t-{name}-")]
    places, other_places = np.append(heads[down], up), np.append(down, heads[up])
    return Links(
        tokens.lemmas.at(places),
        Column(np.append(number[relations.ids[down]], number[relations.ids[up]] + 1), frames),
        tokens.lemmas.at(other_places),
        places,
        other_places,
    )
