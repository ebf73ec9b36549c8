"""What a kind of file should hold, and where a given file keeps it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import polars as pl

from simcore.files import cells

LINE = "line"
SPILLS, UNNAMED, NOT_TEXT = "spills", "unnamed", "not text"

# What people call the two words of a pair, whatever the kind of file. See `_key` for the spelling.
_WORD = "(?:word|term|lemma|item|entry|concept|noun|verb|token|lexeme|column|col)"
_HEAD = re.compile(
    rf"w1|{_WORD}[1a]|(?:first|left){_WORD}|word|term|lemma|entry"
    rf"|(?:head|target|source|cue|query|seed|stimulus|anchor){_WORD}?"
)
_TAIL = re.compile(
    rf"w2|{_WORD}[2b]|(?:second|right|other|similar|related){_WORD}"
    rf"|(?:tail|target|(?:nearest)?neighbou?r|candidate|synonym|response|substitute){_WORD}?"
)
_NUMBERED = re.compile(r"([^\W\d]{3,})1")  # Wort 1 and Wort 2, in any language


@dataclass(frozen=True)
class Layout:
    """The columns of a kind of file, by name, each with the other names that people give it.

    Names match in any letter case, and without their spaces, dots, `_`, `-`, `#` and brackets.
    """

    required: Mapping[str, Sequence[str]]
    optional: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # May a file hold just the required columns, words and then numbers, without a header?
    header_is_optional: bool = False
    # How many of the required columns, from the first, hold words.
    n_words: int = 2
    # Optional columns that may be absent only if no unknown column could be them, misnamed.
    # Each has its usual values, by which it is recognised in a file without a header.
    expected: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # Are the columns that no name matches read too? See `Rows.others`.
    keeps_others: bool = False
    # May a row without a header go on with more words and numbers, as in Byblo's compact files?
    may_be_compact: bool = False
    # Whether the file starts with a header, if the user has said so. `read_rows` sets it.
    has_header: bool | None = None

    @cached_property
    def words(self) -> list[str]:
        return list(self.required)[: self.n_words]

    def find(self, header: Sequence[str]) -> list[tuple[str, int]]:
        """Return the name and place of each known column in a row of cells."""
        found = self.find_by_name(header)
        if self.n_words != 2 or set(self.words) <= dict(found).keys():
            return found
        others = [(name, at) for name, at in found if name not in self.words]
        taken = {at for _, at in others}
        places = _pair_in(["" if at in taken else _key(cell) for at, cell in enumerate(header)])
        return [*zip(self.words, places, strict=True), *others] if places else found

    def find_by_name(self, header: Sequence[str]) -> list[tuple[str, int]]:
        keys = [_key(cell) for cell in header]
        found = []
        for name, others in {**self.required, **self.optional}.items():
            if key := next((k for k in map(_key, (name, *others)) if k in keys), None):
                found += [(name, place) for place, k in enumerate(keys) if k == key]
        return found

    def missing(self, header: Sequence[str]) -> list[str]:
        found = dict(self.find(header))
        return [name for name in self.required if name not in found]

    def fits(self, row: Sequence[str]) -> bool:
        """Could these cells be a row of a file that has no header?"""
        width = len(self.required)
        more = [cell for cell in row[width:] if cell] if self.may_be_compact else []
        if more and len(more) % 2 == 0 and all(map(cells.NUMBER.fullmatch, more[1::2])):
            row = row[:width]
        return (
            len(row) >= width
            and all(row[:width])
            and not any(row[width:])
            and all(map(cells.NUMBER.fullmatch, row[self.n_words : width]))
        )


def _pair_in(keys: list[str]) -> tuple[int, int] | None:
    """The places of the two words, if just one pair of names could be theirs."""
    heads = [at for at, key in enumerate(keys) if _HEAD.fullmatch(key)]
    tails = [at for at, key in enumerate(keys) if _TAIL.fullmatch(key)]
    pairs = {(head, tail) for head in heads[:3] for tail in tails[:3] if head != tail}
    if not pairs:
        stems = (found[1] for found in map(_NUMBERED.fullmatch, keys) if found)
        pairs = {(keys.index(f"{s}1"), keys.index(f"{s}2")) for s in stems if f"{s}2" in keys}
    return pairs.pop() if len(pairs) == 1 else None


def _key(name: str) -> str:
    return re.sub(r"[\s_#.()\ufeff-]", "", name).casefold()


@dataclass(frozen=True)
class Header:
    line: int  # The rows start below it.
    names: Sequence[str]  # as the file spells them; none if it has no header
    columns: dict[str, int]
    is_a_row: bool = True  # JSON Lines and Parquet keep their names apart from their rows.

    @property
    def width(self) -> int:
        return len(self.names or self.columns)

    @cached_property
    def others(self) -> dict[str, int]:
        """The named columns that the layout does not know, under names that are safe to use."""
        known = set(self.columns.values())
        places = (at for at, name in enumerate(self.names) if name and at not in known)
        return {f"column {at + 1}": at for at in places}

    def wanted(self, layout: Layout) -> dict[str, int]:
        return self.columns | self.others if layout.keeps_others else self.columns

    @cached_property
    def unnamed(self) -> list[int]:
        """The places without a name. The first place is where R and pandas number their rows."""
        return [at for at, name in enumerate(self.names) if at and not name]


class Grid(NamedTuple):
    """A file's cells as it spells them.

    Each of `frames` has LINE and the wanted columns. It may have SPILLS (the row does not fit
    the header), UNNAMED (it fills a column without a name) and NOT_TEXT (the name of a column
    whose word is stored as a number or the like).
    """

    frames: Iterable[pl.DataFrame]  # at least one
    header: Header
    how_read: str
    is_csv: bool = False
    is_whole: bool = True
