"""What each token is good for, by its tag: a word, an attribute, a name, or punctuation."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

import numpy as np

from simcore.corpus.phrasal_verbs import with_phrasal_verbs
from simcore.corpus.recipe import CountRecipe
from simcore.corpus.tokens import Tokens
from simcore.parts_of_speech import WORD_CLASSES, word_class
from simcore.words import has_letter_or_digit

UNIVERSAL = ["ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON"]
UNIVERSAL += ["PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X"]


class Marks(NamedTuple):
    """One truth value for each token."""

    word: np.ndarray
    attribute: np.ndarray
    name: np.ndarray
    punctuation: np.ndarray


def prepared(tokens: Tokens, recipe: CountRecipe) -> tuple[Tokens, Marks]:
    """Mark the tokens. Where the tags choose verbs as words, a phrasal verb becomes one word."""
    marks = mark(tokens, recipe)
    if recipe.word_tags and tokens.tags:
        is_verb = tokens.tags.test(lambda tag: word_class(tag) == WORD_CLASSES.index("verb"))
        tokens, particles = with_phrasal_verbs(tokens, is_verb & marks.word)
        marks.word[particles] = marks.attribute[particles] = False
    return tokens, marks


def mark(tokens: Tokens, recipe: CountRecipe) -> Marks:
    def tagged(patterns: Sequence[str] | None) -> np.ndarray:
        if not patterns or tokens.tags is None:
            return np.full(len(tokens), not patterns)
        return tokens.tags.test(lambda tag: any(fnmatchcase(tag, p) for p in patterns))

    name = tagged(recipe.name_tags or ["PROPN"])
    untagged = tagged(["_", ""]) | (tokens.tags is None)
    if untagged.any():
        capitals = tokens.capitals
        if capitals is None:
            capitals = tokens.lemmas.test(lambda lemma: lemma[:1].isupper())
        name |= untagged & capitals & ~tokens.starts

    punctuation = np.zeros(len(tokens), bool)
    if recipe.context in ("sentence", "window"):
        punctuation = tagged(recipe.punctuation_tags or ["PUNCT"])
        # Under another tag set, as under none, punctuation is what has no letter or digit.
        unknown = untagged if recipe.punctuation_tags else ~tagged(UNIVERSAL)
        if unknown.any():
            punctuation |= unknown & ~tokens.lemmas.test(has_letter_or_digit)
    word, attribute = tagged(recipe.word_tags), tagged(recipe.attribute_tags)
    if recipe.word_tags:  # Taggers call % a noun, and 3.5 an adjective.
        word &= tokens.lemmas.test(lambda lemma: any(map(str.isalpha, lemma)))
    return Marks(word & ~punctuation, attribute & ~punctuation, name, punctuation)
