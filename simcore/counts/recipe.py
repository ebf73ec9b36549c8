"""The options of counting, described once for the library, the command and the form."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, NamedTuple

from simcore.errors import HeadtailError, require_choice

CONTEXTS = {
    "dependency": "Words linked to a noun in a parse. Finds synonyms and sisters.",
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


class Option(NamedTuple):
    name: str
    group: str
    kind: type  # int, str, bool, or list for several strings
    help: str
    choices: Sequence[str] | None


def _option(group: str, kind: type, help: str, choices: Sequence[str] | None = None) -> Any:
    return field(default=None, metadata={"option": (group, kind, help, choices)})


@dataclass(frozen=True)
class CountRecipe:
    """How to count a corpus. An option left as None takes the context's default."""

    context: str = "dependency"
    window: int | None = _option("Context", int, "Places on each side, in the window context (5).")
    adpositions: bool | None = _option(
        "Context", bool, "Add the adposition to a relation, as in obl:in."
    )
    language: str | None = _option(
        "Context", str, "Target language of aligned text (from a name such as en-nl.tsv)."
    )

    min_frequency: int | None = _option(
        "Cut-offs",
        int,
        "Fewest tokens of a word (5; for dependency, one in 400,000 if that is more).",
    )
    stop_words: int | None = _option(
        "Cut-offs", int, "Most frequent words to drop (50 for sentence and window)."
    )
    max_words: int | None = _option(
        "Cut-offs", int, "Most words to keep; 0 keeps all (50,000 for sentence and window)."
    )
    max_attributes: int | None = _option(
        "Cut-offs", int, "Most attributes to keep; 0 keeps all (5,000 for sentence and window)."
    )
    min_cell: int | None = _option(
        "Cut-offs", int, "Smallest count of a cell (1 for dependency, else 2)."
    )
    min_row_sum: int | None = _option("Cut-offs", int, "Smallest sum of a word's counts (1).")

    word_tags: Sequence[str] | None = _option(
        "Tags", list, "Tags of words; * is a wildcard (NOUN,PROPN for dependency, else any)."
    )
    attribute_tags: Sequence[str] | None = _option(
        "Tags", list, "Tags of attributes (NOUN,PROPN,ADJ,VERB for dependency, else any)."
    )
    name_tags: Sequence[str] | None = _option("Tags", list, "Tags of names (PROPN).")
    punctuation_tags: Sequence[str] | None = _option("Tags", list, "Tags of punctuation (PUNCT).")
    tag_column: str | None = _option(
        "Tags", str, "Column of the tags (upos, or xpos where upos is empty).", ("upos", "xpos")
    )

    format: str | None = _option(
        "Files", str, "Format (by each file's ending, else by its first lines).", FORMATS
    )
    columns: Sequence[str] | None = _option(
        "Files", list, "Columns in order, such as word,ref,lemma,pos,dephead,deprel."
    )
    encoding: str | None = _option("Files", str, "Encoding, such as cp1251 (detected).")
    exclude: Sequence[str] | None = _option(
        "Files", list, "Patterns of files to leave out, such as *glosses*."
    )

    wrapped: bool | None = _option(
        "Plain text", bool, "Lines are wrapped: only an empty line ends a paragraph."
    )
    lemmatise: str | None = _option(
        "Plain text", str, "Lemmatise with simplemma, in this language, such as fi."
    )
    parse: str | None = _option(
        "Plain text", str, "Parse with this spaCy model, such as en_core_web_sm."
    )

    def completed(self) -> "CountRecipe":
        """Check the options, and fill in the context's defaults."""
        require_choice("context", self.context, CONTEXTS)
        given: dict[str, Any] = {}
        for option in OPTIONS:
            if (value := getattr(self, option.name)) is None:
                continue
            if option.choices:
                require_choice(option.name.replace("_", " "), value, option.choices)
            if option.kind is int and value < 0:
                raise HeadtailError(f"{option.name} cannot be negative.")
            listed = option.kind is list and isinstance(value, str)
            given[option.name] = value.replace(",", " ").split() if listed else value
        if self.window is not None and self.context != "window":
            raise HeadtailError("A window's size applies only to the window context.")
        if self.window is not None and not 1 <= self.window <= MOST_WINDOW:
            raise HeadtailError(f"A window reaches from 1 to {MOST_WINDOW} places on each side.")
        if self.lemmatise and self.parse:
            raise HeadtailError("Choose lemmatising or parsing, not both: a parse has lemmas.")
        return replace(self, **(_DEFAULTS[self.context] | given))

    def as_dict(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}


OPTIONS = [Option(f.name, *f.metadata["option"]) for f in fields(CountRecipe) if f.metadata]
