"""The options of counting, described once for the library, the command and the form."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from simcore.errors import HeadtailError
from simcore.options import Options, option, options_of

CONTEXTS = {
    "dependency": "Words linked to it in a parse. Finds synonyms and sisters.",
    "sentence": "The other words of the sentence. Finds associations; needs no parse.",
    "window": "The words within a few places. Between the two; needs no parse.",
    "translation": "The words aligned to it in a translation. Finds close synonyms.",
}
FORMATS = ("conllu", "conllx", "vertical", "text", "aligned")
MOST_WINDOW = 100

_PROXIMITY = {
    "min_frequency": 5,
    "stop_words": 50,
    "max_words": 50_000,
    "max_attributes": 5_000,
    "min_cell": 2,
}
_DEFAULTS: dict[str, dict[str, Any]] = {
    "dependency": {
        "word_tags": ("NOUN", "PROPN"),
        "attribute_tags": ("NOUN", "PROPN", "ADJ", "VERB"),
    },
    "sentence": _PROXIMITY,
    "window": {"window": 5, **_PROXIMITY},
    "translation": {"min_frequency": 1, "min_cell": 2},
}

# The universal tags of each part of speech. Auxiliaries are not counted as verbs.
WORD_TAGS = {
    "noun": ("NOUN", "PROPN"),
    "verb": ("VERB",),
    "adjective": ("ADJ",),
    "adverb": ("ADV",),
}

_context = partial(option, None, group="Context")
_cut_off = partial(option, None, group="Cut-offs")
_tags = partial(option, None, group="Tags", commas=True)
_files = partial(option, None, group="Files")
_plain_text = partial(option, None, group="Plain text")


class CountRecipe(Options):
    """How to count a corpus. An option left as None takes the context's default."""

    context: str = option("dependency", choices=CONTEXTS, described=True)
    window: int | None = _context(
        "Places on each side, in the window context (5).", least=1, most=MOST_WINDOW
    )
    adpositions: bool | None = _context("Add the adposition to a relation, as in obl:in.")
    language: str | None = _context(
        "Target language of aligned text (from a name such as en-nl.tsv)."
    )

    min_frequency: int | None = _cut_off(
        "Fewest tokens of a word (5; for dependency, one in 400,000 if that is more)."
    )
    stop_words: int | None = _cut_off("Most frequent words to drop (50 for sentence and window).")
    max_words: int | None = _cut_off(
        "Most words to keep; 0 keeps all (50,000 for sentence and window)."
    )
    max_attributes: int | None = _cut_off(
        "Most attributes to keep; 0 keeps all (5,000 for sentence and window)."
    )
    min_cell: int | None = _cut_off("Smallest count of a cell (1 for dependency, else 2).")
    min_row_sum: int | None = _cut_off("Smallest sum of a word's counts (1).")

    word_tags: Sequence[str] | None = _tags(
        "Tags of words; * is a wildcard (those of the part of speech)."
    )
    attribute_tags: Sequence[str] | None = _tags(
        "Tags of attributes (NOUN,PROPN,ADJ,VERB for dependency, with ADV if not nouns; else any)."
    )
    name_tags: Sequence[str] | None = _tags("Tags of names (PROPN).")
    punctuation_tags: Sequence[str] | None = _tags("Tags of punctuation (PUNCT).")
    tag_column: str | None = _tags(
        "Column of the tags (upos, or xpos where upos is empty).",
        choices=("upos", "xpos"),
        commas=False,
    )

    format: str | None = _files(
        "Format (by each file's ending, else by its first lines).", choices=FORMATS
    )
    columns: Sequence[str] | None = _files(
        "Columns in order, such as word,ref,lemma,pos,dephead,deprel.", commas=True
    )
    encoding: str | None = _files("Encoding, such as cp1251 (detected).")
    exclude: Sequence[str] | None = _files(
        "Patterns of files to leave out, such as *glosses*.", commas=True
    )

    wrapped: bool | None = _plain_text("Lines are wrapped: only an empty line ends a paragraph.")
    lemmatise: str | None = _plain_text("Lemmatise with simplemma, in this language, such as fi.")
    parse: str | None = _plain_text("Parse with this spaCy model, such as en_core_web_sm.")

    part_of_speech: str | None = option(
        None,
        "The words to count, in a tagged corpus.",
        choices={part: f"{part.capitalize()}s" for part in WORD_TAGS},
        unset="nouns for dependency, else all words",
    )

    def completed(self) -> "CountRecipe":
        """Check that the options go together, and fill in the context's defaults."""
        given = self.as_dict()
        for one in options_of(CountRecipe):
            if one.many and isinstance(text := given.get(one.name), str):
                given[one.name] = text.replace(",", " ").split()
        if self.window is not None and self.context != "window":
            raise HeadtailError("A window's size applies only to the window context.")
        if self.lemmatise and self.parse:
            raise HeadtailError("Choose lemmatising or parsing, not both: a parse has lemmas.")
        defaults = dict(_DEFAULTS[self.context])
        if self.part_of_speech:
            defaults["word_tags"] = WORD_TAGS[self.part_of_speech]
            if self.context == "dependency" and self.part_of_speech != "noun":
                defaults["attribute_tags"] += ("ADV",)
        return replace(self, **(defaults | given))

    def as_dict(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}
