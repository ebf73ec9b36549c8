"""What a kind of file should hold, and where a given file keeps it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import polars as pl

from simcore.errors import InputError, quoted
from simcore.files import cells

LINE = "line"
SPILLS, UNNAMED, NOT_TEXT = "spills", "unnamed", "not text"


@dataclass(frozen=True)
class Layout:
    """The columns of a kind of file, by name, each with the other names that people give it.

    Names match in any letter case, and without their spaces, dots, `_`, `#` and brackets.
    """

    required: Mapping[str, Sequence[str]]
    optional: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # May a file hold just the required columns, words and then numbers, without a header?
    header_is_optional: bool = False
    # How many of the required columns, from the first, hold words.
    n_words: int = 2
    # Optional columns that may be absent only if no unknown column could be them, misnamed.
    # Each has its keywords, which give it away in a file without a header.
    expected: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @cached_property
    def words(self) -> list[str]:
        return list(self.required)[: self.n_words]

    def find(self, header: Sequence[str]) -> list[tuple[str, int]]:
        """Return the name and place of each known column in a row of cells."""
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
        return (
            len(row) >= width
            and all(row[:width])
            and not any(row[width:])
            and all(map(cells.NUMBER.fullmatch, row[self.n_words : width]))
        )


def _key(name: str) -> str:
    return re.sub(r"[\s_#.()\ufeff]", "", name).casefold()


@dataclass(frozen=True)
class Header:
    line: int  # The rows start below it.
    names: Sequence[str]  # as the file spells them; none if it has no header
    columns: dict[str, int]

    @property
    def width(self) -> int:
        return len(self.names or self.columns)

    @property
    def unknown(self) -> list[str]:
        known = set(self.columns.values())
        return [name for at, name in enumerate(self.names) if name and at not in known]

    @property
    def unnamed(self) -> list[int]:
        """The places without a name. The first place is where R and pandas number their rows."""
        return [at for at, name in enumerate(self.names) if at and not name]


class Grid(NamedTuple):
    """A file's cells as it spells them.

    `frame` has LINE and the header's known columns. It may have SPILLS (the row does not fit
    the header), UNNAMED (it fills a column without a name) and NOT_TEXT (the name of a column
    whose word is stored as a number or the like).
    """

    frame: pl.DataFrame
    header: Header
    how_read: str
    is_csv: bool = False
    is_whole: bool = True


class NoHeader(InputError):
    """No row names the required columns."""


def named_header(file: str, top: Sequence[Sequence[str]], layout: Layout) -> Header | None:
    """Find the header among a file's first rows, whose cells are trimmed."""
    for line, row in enumerate(top, 1):
        if sum(map(bool, row)) < len(layout.required) or layout.missing(row):
            continue
        found = layout.find(row)
        if twice := [column for column, at in found if dict(found)[column] != at]:
            raise InputError(file, line, f"there are two columns named {twice[0]}.")
        # In a list without a header, the pair head, tail must not turn the rows above into titles.
        above = (cells for cells in top[: line - 1] if cells and not cells[0].startswith("#"))
        if layout.header_is_optional and layout.fits(row) and any(map(layout.fits, above)):
            cause = "this looks like the header, but rows stand above it. Start with the header."
            raise InputError(file, line, cause)
        return Header(line, row, dict(found))
    return None


def absent_header(file: str, top: Sequence[Sequence[str]], layout: Layout) -> Header:
    """Find where the rows start in a file that names no columns, or say what it lacks."""
    rows = [(line, row) for line, row in enumerate(top, 1) if any(row)]
    if not rows:
        raise NoHeader(file, None, "is empty, or starts with too many empty lines.")
    only_words = len(layout.required) <= layout.n_words
    for line, row in rows if layout.header_is_optional else ():
        is_comment = row[0].startswith("# ")
        # Any two words fit a list of pairs, and so does a header with one name misspelt.
        if layout.fits(row) and not (only_words and (is_comment or _is_misspelt(row, layout))):
            return Header(line - 1, (), {name: at for at, name in enumerate(layout.required)})
        # Only a title may be skipped: any other line might be a broken row.
        if sum(map(bool, row)) > 1 and not is_comment:
            break
    line, row = min(rows, key=lambda numbered: len(layout.missing(numbered[1])))
    if len(layout.missing(row)) == len(layout.required):
        line, row = next((r for r in rows if sum(map(bool, r[1])) > 1), rows[0])
    bare = f" Without a header, each row holds just these {len(layout.required)}."
    raise NoHeader(
        file,
        line,
        f"no column is named {' or '.join(layout.missing(row))} in "
        f"{quoted(', '.join(filter(None, row)))}. The header needs {', '.join(layout.required)}, "
        "each in a column of its own." + bare * layout.header_is_optional,
    )


def _is_misspelt(row: Sequence[str], layout: Layout) -> bool:
    """A lower-case `head` or `time` is as likely a word as a name. `Head` and `word1` are not."""
    return any(not (row[at].isalpha() and row[at].islower()) for _, at in layout.find(row))


def keyed_header(file: str, names: Sequence[str], layout: Layout) -> Header:
    """The header of a format that always names its columns."""
    if missing := layout.missing(names):
        raise NoHeader(
            file,
            None,
            f"no column is named {' or '.join(missing)} in {quoted(', '.join(names))}. "
            f"The file needs {', '.join(layout.required)}.",
        )
    header = named_header(file, [names], layout)
    assert header
    return header
