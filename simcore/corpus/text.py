"""Plain text: split and lower-cased, lemmatised with simplemma, or parsed with spaCy."""

import importlib
import re
import threading
from collections.abc import Callable
from functools import cache, partial
from types import ModuleType
from typing import Any

import numpy as np
import polars as pl

from simcore.corpus.recipe import CountRecipe
from simcore.corpus.tokens import Block, Column, Reader, Tokens, after_last_line, column_of
from simcore.errors import HeadtailError, InputError
from simcore.words import has_letter_or_digit, lower_case, normal

# These patterns are for polars, where [a--b] means a character that is in a but not in b.
_ABBREVIATION = r"\b[[A-Z]--[AEIOU]][[a-z]--[aeiouy]]{1,2}\.|\b(?:\p{L}\.){2,}"  # Mrs.  e.g.
_WORD = r"\d+(?:[.,]\d+)+|[\w--_]+(?:['’-][\w--_]+)*"
_STOP = r"""[.!?…]+["'”’»)\]]*(?:\s|$)|[。！？।؟\n]"""

_spacy_lock = threading.Lock()


def text_reader(start: str, recipe: CountRecipe) -> Reader:
    cut = (lambda data: data.rfind(b"\n\n") + 1) if recipe.wrapped else after_last_line
    if recipe.parse:
        return Reader("parsed text", cut, partial(_parse, recipe=recipe))
    # Turkish and its kin have two letters, I ı and İ i. Their texts have about one ı for two i's,
    # and a text that only quotes a Turkish name has far fewer.
    is_turkic = recipe.lemmatise == "tr" or 4 * start.count("ı") > start.count("i")
    return Reader("plain text", cut, partial(_split, recipe=recipe, is_turkic=is_turkic))


def _text(block: Block, recipe: CountRecipe) -> str:
    text = normal(block.data.decode())
    return re.sub(r"(?<=\S)[ \t]*\n(?=[ \t]*\S)", " ", text) if recipe.wrapped else text


def _split(block: Block, recipe: CountRecipe, is_turkic: bool) -> Tokens:
    """A sentence ends at a line's end, or at . ! ? before a space. Other punctuation is dropped."""
    lemma = _lemmatiser(recipe.lemmatise) if recipe.lemmatise else lower_case
    text = pl.Series([_text(block, recipe)])
    # A piece is a word or a sentence's end. The word after an end starts a sentence.
    pieces = text.str.extract_all(f"{_ABBREVIATION}|{_WORD}|{_STOP}").explode().drop_nulls()
    distinct = pieces.unique(maintain_order=True)
    ids = pieces.cast(pl.Enum(distinct)).to_physical().to_numpy()
    forms = Column(ids, distinct.str.strip_chars().to_list())
    is_word = forms.test(has_letter_or_digit)
    starts = np.append(True, ~is_word[:-1])[is_word]
    forms = forms.at(is_word)
    spellings = distinct.str.strip_chars().str.replace_all("’", "'")
    if is_turkic:
        spellings = spellings.str.replace_many({"I": "ı", "İ": "i"})
    lemmas = Column(forms.ids, [lemma(form) if form else "" for form in spellings.to_list()])
    return Tokens(lemmas, starts, forms, capitals=forms.test(lambda form: form[0].isupper()))


def _parse(block: Block, recipe: CountRecipe) -> Tokens:
    with _spacy_lock:
        nlp = _spacy_model(recipe.parse)
    lines = [" ".join(line.split()) for line in _text(block, recipe).split("\n")]
    if max(map(len, lines)) > nlp.max_length:
        raise InputError(
            block.file, None, f"has a line past spaCy's {nlp.max_length:,} characters."
        )
    lemmas: list[str] = []
    forms, starts, tags, heads, relations = [], [], [], [], []
    with _spacy_lock:
        for doc in nlp.pipe(filter(None, lines), batch_size=64):
            offset = len(lemmas)
            for token in doc:
                lemmas.append(normal(token.lemma_ or token.text))
                forms.append(token.text)
                starts.append(token.i == 0 or bool(token.is_sent_start))
                tags.append(token.tag_ if recipe.tag_column == "xpos" else token.pos_ or token.tag_)
                heads.append(-1 if token.head.i == token.i else offset + token.head.i)
                relations.append(token.dep_)
    return Tokens(
        column_of(lemmas),
        np.array(starts, bool),
        forms=column_of(forms),
        tags=column_of(tags),
        heads=np.array(heads, np.int64) if any(relations) else None,
        relations=column_of(relations),
    )


def _extra(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ImportError:
        raise HeadtailError(f"This needs {name}. Install Headtail with its `text` extra.") from None


def _lemmatiser(language: str) -> Callable[[str], str]:
    lemmatize = _extra("simplemma").lemmatize
    try:
        lemmatize("a", language)
    except ValueError:
        raise HeadtailError(
            f"simplemma has no language “{language}”. Use a code such as fi."
        ) from None
    return lambda form: lower_case(normal(lemmatize(form, language)))


@cache
def _spacy_model(name: str) -> Any:
    try:
        return _extra("spacy").load(name, exclude=["ner"])
    except OSError:
        raise HeadtailError(
            f"spaCy has no model “{name}” here. Install one, as in: "
            "python -m spacy download en_core_web_sm"
        ) from None
