"""The options of counting, described once for the library, the command and the form."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from simcore.errors import HeadtailError
from simcore.options import Options, option, options_of

CONTEXTS = {
    "dependency": "The words linked to a word in a parse. This finds synonyms and co-hyponyms.",
    "sentence": "The other words of the sentence. This finds associations, and needs no parse.",
    "window": "The nearest words. This finds a mix of both kinds, and needs no parse.",
    "translation": "The words aligned to a word in a translation. This finds close synonyms.",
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
        "How many words on each side count, in the window context. The default is 5.",
        label="Window size",
        least=1,
        most=MOST_WINDOW,
    )
    adpositions: bool | None = _context("Add the adposition to a relation, as in obl:in.")
    language: str | None = _context(
        "By default it is read from the file's name, such as en-nl.tsv.",
        label="Target language of aligned text",
    )

    min_frequency: int | None = _cut_off(
        "Rarer words are dropped. The default is 5, or for dependency one token in 400,000 if "
        "that is more.",
        label="Minimum word frequency",
    )
    stop_words: int | None = _cut_off(
        "This many of the most frequent words are dropped. The default is 50 for sentence and "
        "window.",
        label="Number of stop words",
    )
    max_words: int | None = _cut_off(
        "0 keeps all. The default is 50,000 for sentence and window.",
        label="Maximum number of words",
    )
    max_attributes: int | None = _cut_off(
        "0 keeps all. The default is 5,000 for sentence and window.",
        label="Maximum number of attributes",
    )
    min_cell: int | None = _cut_off(
        "A word's attribute is dropped if it was counted fewer times than this. The default is 1 "
        "for dependency, and otherwise 2.",
        label="Minimum count",
    )
    min_row_sum: int | None = _cut_off(
        "A word is dropped if its remaining counts add up to less than this.",
        label="Minimum word total",
    )

    word_tags: Sequence[str] | None = _tags(
        "Only tokens with these tags become words, and * matches any letters. By default the part "
        "of speech decides."
    )
    attribute_tags: Sequence[str] | None = _tags(
        "Only tokens with these tags become attributes. For dependency the default is "
        "NOUN,PROPN,ADJ,VERB, and also ADV if the words are not nouns. Other contexts take any "
        "tag."
    )
    name_tags: Sequence[str] | None = _tags("These tags mark names. The default is PROPN.")
    punctuation_tags: Sequence[str] | None = _tags(
        "These tags mark punctuation. The default is PUNCT."
    )
    tag_column: str | None = _tags(
        "The default is upos, or xpos where upos is empty.",
        choices=("upos", "xpos"),
        commas=False,
    )

    format: str | None = _files(
        "By default it is recognised from each file's ending or first lines.", choices=FORMATS
    )
    columns: Sequence[str] | None = _files(
        "Name the columns in order, such as word,ref,lemma,pos,dephead,deprel.", commas=True
    )
    encoding: str | None = _files("An example is cp1251. By default the encoding is detected.")
    exclude: Sequence[str] | None = _files(
        "Leave out the files that match these patterns, such as *glosses*.", commas=True
    )

    wrapped: bool | None = _plain_text("Lines are wrapped: only an empty line ends a paragraph.")
    lemmatise: str | None = _plain_text("Lemmatise with simplemma, in this language, such as fi.")
    parse: str | None = _plain_text("Parse with this spaCy model, such as en_core_web_sm.")

    part_of_speech: str | None = option(
        None,
        "The words to count, in a tagged corpus.",
        choices={part: f"{part.capitalize()}s" for part in WORD_TAGS},
        unset="nouns for dependency, otherwise all words",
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
