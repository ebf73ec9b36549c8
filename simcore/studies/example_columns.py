"""A pair's example sentences as the columns of a file, and as the JSON that is stored."""

import json
import re
from typing import Any, TypedDict

import polars as pl

from simcore.files.rows import Rows

MOST_SENTENCES = 3
MOST_SENTENCE_LENGTH = 500
MOST_TAG_LENGTH = 40
SIDES = ("Head", "Tail")
TAGS = [f"{side}Tag" for side in SIDES]
SENTENCES = {
    side: [f"{side}Sentence{number}" for number in range(1, MOST_SENTENCES + 1)] for side in SIDES
}
# Each column, with the other names that people give it.
EXAMPLE_COLUMNS = {
    name: others
    for side, (first, *more) in SENTENCES.items()
    for name, others in (
        (f"{side}Tag", (f"{side}POS",)),
        (first, (f"{side}Sentence",)),
        *((name, ()) for name in more),
    )
}
_MARKED = re.compile(r"\[\[([^\[\]]+)\]\]")
_OF_A_WORD = pl.Struct({"tag": pl.String, "sentences": pl.List(pl.List(pl.String))})
_OF_A_PAIR = pl.Struct({"head": _OF_A_WORD, "tail": _OF_A_WORD})


class WordExamples(TypedDict):
    """A pair stores one of these for its head and one for its tail."""

    tag: str
    sentences: list[list[str]]  # each as the text before the word, the word, and the text after it


def as_json(head: WordExamples, tail: WordExamples) -> str | None:
    if not any([*head.values(), *tail.values()]):
        return None
    return json.dumps({"head": head, "tail": tail}, ensure_ascii=False)


def are_sound(examples: Any) -> bool:
    """Whether JSON from elsewhere has the form that `as_json` gives."""

    def is_sentence(parts: Any) -> bool:
        return isinstance(parts, list) and [type(part) for part in parts] == [str, str, str]

    return all(
        isinstance(word["tag"], str)
        and len(word["sentences"]) <= MOST_SENTENCES
        and all(map(is_sentence, word["sentences"]))
        for word in (examples["head"], examples["tail"])
    )


def check_examples(rows: Rows) -> None:
    for name in filter(rows.fills, EXAMPLE_COLUMNS):
        most = MOST_TAG_LENGTH if name in TAGS else MOST_SENTENCE_LENGTH
        rows.forbid(
            pl.col(name).str.replace(_MARKED.pattern, "${1}").str.len_chars() > most,
            f"{name} {{{name}}} is past the limit of {most} characters.",
        )
        rows.forbid(pl.col(name).str.contains("\0"), f"{name} holds a null character.")
    rows.frame = rows.frame.with_columns(pl.col(list(EXAMPLE_COLUMNS)).replace("", None))


def from_columns(pairs: pl.DataFrame) -> pl.Series:
    """Return each pair's examples as JSON, or null if it has none."""
    if not any(pairs[name].count() for name in EXAMPLE_COLUMNS):
        return pl.Series("Examples", dtype=pl.String).extend_constant(None, len(pairs))
    heads, tails = (
        (
            WordExamples(tag=tag or "", sentences=[_split(text, word) for text in texts if text])
            for word, tag, *texts in pairs.select(side, f"{side}Tag", *SENTENCES[side]).iter_rows()
        )
        for side in SIDES
    )
    return pl.Series("Examples", map(as_json, heads, tails), pl.String)


def _split(sentence: str, word: str) -> list[str]:
    """Cut a sentence at its marked word, or else where the word itself stands, if it does."""
    found = _MARKED.search(sentence) or re.search(
        rf"(?<!\w)({re.escape(word)})(?!\w)", sentence, re.IGNORECASE
    )
    if not found:
        return [sentence, "", ""]
    return [sentence[: found.start()], found[1], sentence[found.end() :]]


def as_columns(examples: pl.Series) -> pl.DataFrame:
    """The reverse of `from_columns`. Columns that would be empty are left out."""
    words = examples.str.json_decode(_OF_A_PAIR).struct.unnest()
    columns = {}
    for side in SIDES:
        word = pl.col(side.lower()).struct
        columns[f"{side}Tag"] = word["tag"].replace("", None)
        for place, name in enumerate(SENTENCES[side]):
            parts = word["sentences"].list.get(place, null_on_oob=True)
            before, form, after = (parts.list.get(k, null_on_oob=True) for k in range(3))
            marked = before + "[[" + form + "]]" + after
            columns[name] = pl.when(form == "").then(before).otherwise(marked)
    return pl.DataFrame([column for column in words.select(**columns) if column.count()])
