"""Finding the header among a file's first rows, or saying what the file lacks."""

from collections.abc import Sequence
from dataclasses import replace

from simcore.errors import InputError, quoted
from simcore.files.columns import Header, Layout

_LEAST_LOWER_CASE_ROWS = 5
_SAY_WHICH = "Say whether the first row is a header (--header, --no-header)."


class NoHeader(InputError):
    """No row names the required columns, or it is unclear whether one does."""


def named_header(file: str, top: Sequence[Sequence[str]], layout: Layout) -> Header | None:
    """Find the header among a file's first rows, whose cells are trimmed."""
    for line, row in enumerate(top if layout.has_header is not False else (), 1):
        if sum(map(bool, row)) < len(layout.required) or layout.missing(row):
            continue
        found = layout.find(row)
        if twice := [column for column, at in found if dict(found)[column] != at]:
            raise InputError(file, line, f"there are two columns named {twice[0]}.")
        # In a list without a header, the pair head, tail must not turn the rows above into titles.
        above = (cells for cells in top[: line - 1] if cells and not cells[0].startswith("#"))
        if layout.header_is_optional and layout.fits(row) and any(map(layout.fits, above)):
            if not _has_a_name(row, layout) and layout.find_by_name(row) != found:
                return None  # Such a pair as word, synonym is a header only at the top.
            cause = f"this looks like the header, but rows stand above it. {_SAY_WHICH}"
            raise NoHeader(file, line, cause)
        return Header(line, row, dict(found))
    return None


def absent_header(file: str, top: Sequence[Sequence[str]], layout: Layout) -> Header:
    """Find where the rows start in a file that names no columns, or say what it lacks."""
    rows = [(line, row) for line, row in enumerate(top, 1) if any(row)]
    if not rows:
        raise NoHeader(file, None, "is empty, or starts with too many empty lines.")
    if layout.has_header and (header := _by_position(rows, layout)):
        return header
    only_words, is_told = len(layout.required) <= layout.n_words, layout.has_header is False
    for line, row in rows if is_told or layout.header_is_optional else ():
        is_comment = row[0].startswith("# ")
        # Any two words fit a list of pairs, and so does a header with one name misspelt.
        is_named = not is_told and _has_a_name(row, layout)
        if layout.fits(row) and not (only_words and (is_comment or is_named)):
            if only_words and not is_told and _has_the_only_capitals(row, top[line:]):
                cause = f"{quoted(', '.join(filter(None, row)))} may be a header or a pair."
                raise NoHeader(file, line, f"{cause} {_SAY_WHICH}")
            return Header(line - 1, (), {name: at for at, name in enumerate(layout.required)})
        # Only a title may be skipped: any other line might be a broken row.
        opens_a_quote = row[0].startswith('"') and row[0].count('"') == 1
        if opens_a_quote or (sum(map(bool, row)) > 1 and not is_comment):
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
        f"each in a column of its own.{bare if layout.header_is_optional else ''}",
    )


def _by_position(rows: Sequence[tuple[int, Sequence[str]]], layout: Layout) -> Header | None:
    """The first row is said to be a header. Its unknown names are the missing columns, in order."""
    line, row = next((r for r in rows if sum(map(bool, r[1])) > 1), rows[0])
    found, missing = dict(layout.find(row)), layout.missing(row)
    free = [at for at, name in enumerate(row) if name and at not in found.values()]
    is_plain = len(free) == len(missing) or set(missing) <= set(layout.words)
    if len(free) < len(missing) or not is_plain:
        return None
    return Header(line, row, dict(zip(missing, free, strict=False)) | found)


def _has_the_only_capitals(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Do both words have a capital, in a list that has no others?"""
    others = ["".join(cells) for cells in below if any(cells)]
    return (
        len(others) >= _LEAST_LOWER_CASE_ROWS
        and all(cell[0].isupper() for cell in row if cell)
        and all(text == text.lower() for text in others)
    )


def _has_a_name(row: Sequence[str], layout: Layout) -> bool:
    """A lower-case `head` or `time` is as likely a word as a name. `Head` and `word1` are not."""
    return any(not (row[at].isalpha() and row[at].islower()) for _, at in layout.find(row))


def keyed_header(file: str, names: Sequence[str], layout: Layout) -> Header:
    """The header of a format that always names its columns."""
    if missing := layout.missing(names):
        raise InputError(
            file,
            None,
            f"no column is named {' or '.join(missing)} in {quoted(', '.join(names))}. "
            f"The file needs {', '.join(layout.required)}.",
        )
    header = named_header(file, [names], replace(layout, has_header=None))
    assert header
    return replace(header, is_a_row=False)
