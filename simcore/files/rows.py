"""The one reader of the tables that users bring: labels, counts and ready-made tables.

Every cell comes back as text, trimmed and in NFC, beside the number of its line.
"""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import polars as pl

from simcore.errors import SHOWN_PROBLEMS, InputError, quoted, refuse_lines
from simcore.files import cells
from simcore.files.streams import decoded, ending

MOST_TITLE_LINES = 50
SEPARATORS = "\t,;| "
LINE = "line"


@dataclass(frozen=True)
class Layout:
    """The columns of a kind of file, by name, each with the other names that people give it."""

    required: Mapping[str, Sequence[str]]
    optional: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # May a file hold just the required columns, the last a number, without a header?
    header_is_optional: bool = False

    def find(self, header: Sequence[str]) -> list[tuple[str, int]]:
        """Return the name and place of each known column in a row of cells."""
        keys = [re.sub(r"[\s_#]", "", cell).casefold() for cell in header]
        found = []
        for name, others in {**self.required, **self.optional}.items():
            if key := next((k for k in (name.casefold(), *others) if k in keys), None):
                found += [(name, place) for place, k in enumerate(keys) if k == key]
        return found


@dataclass
class Rows:
    """A file's rows, and the faults found in them so far."""

    name: str
    frame: pl.DataFrame
    how_read: str
    _problems: list[tuple[int, str]] = field(default_factory=list)
    _n_problems: int = 0

    def forbid(self, wrong: pl.Expr | pl.Series, cause: str) -> None:
        """Note the rows where `wrong` holds. `cause` may name their cells, as in `{Head}`."""
        rows = self.frame.filter(wrong)
        self._n_problems += len(rows)
        for row in rows.head(SHOWN_PROBLEMS).iter_rows(named=True):
            shown = {k: quoted(v) if isinstance(v, str) else v for k, v in row.items()}
            self._problems.append((row[LINE], cause.format(**shown)))

    def refuse_if_wrong(self) -> None:
        refuse_lines(self.name, self._problems, self._n_problems)

    def require(self, *columns: str) -> None:
        for column in columns:
            self.forbid(pl.col(column) == "", f"{column} is empty.")

    def numbers(self, column: str, *, whole: bool = False, required: bool = False) -> pl.Series:
        """Read a column of numbers, with a point or a decimal comma. A blank or NA is null.

        With `whole`, 1,000 and 1.000 may be either one or a thousand, and are refused.
        """
        text = self.frame[column]
        values = text.cast(pl.Float64, strict=False)
        if values.null_count():
            values = text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        if (unread := ~values.is_finite().fill_null(False)).any():
            blank = text.str.to_lowercase().is_in(cells.BLANKS)
            self.forbid(
                unread if required else unread & ~blank, f"{column} {{{column}}} is not a number."
            )
            values = values.set(unread, None)
        if whole:
            grouped = text.str.contains(r"^[1-9]\d{0,2}[.,]\d{3}$")
            if grouped.any() and not (text.str.contains(r"[.,]\d+$") & ~grouped).any():
                cause = "may hold a thousands separator or decimals. Save the numbers without one."
                self.forbid(grouped, f"{column} {{{column}}} {cause}")
        return values

    def choices(self, column: str, allowed: Sequence[str], *, required: bool = False) -> pl.Series:
        """Read a column of keywords in any letter case. A blank or NA is null."""
        text = self.frame[column].str.to_lowercase()
        known = text.is_in(allowed)
        wrong = ~known if required else ~known & ~text.is_in(cells.BLANKS)
        self.forbid(wrong, f"{column} is {{{column}}}, but must be {' or '.join(allowed)}.")
        return text.set(~known, None)


@dataclass(frozen=True)
class _Header:
    separator: str
    lines: int  # up to and including the header
    columns: dict[str, int]
    width: int
    quoted: bool


def read_rows(path: Path, layout: Layout, encoding: str | None = None) -> Rows:
    """Read delimited text without its titles and empty rows. Absent optional columns are blank."""
    text, encoding = decoded(path, encoding)
    header = _find_header(path.name, text, layout)
    table = _split(path.name, text, header)
    del text
    is_csv = header.separator in ",;" or ending(path) == ".csv"
    wanted = {name: cells.cleaned(pl.col(str(at)), is_csv) for name, at in header.columns.items()}
    frame = table.select(LINE, "spill", **wanted)
    frame = frame.filter(pl.any_horizontal(pl.col(name) != "" for name in wanted))
    # Files that were joined end to end repeat their header.
    frame = frame.filter(~pl.all_horizontal(pl.col(name) == name for name in layout.required))
    absent = [pl.lit("").alias(name) for name in layout.optional if name not in wanted]
    separator = {"\t": "tabs", ",": "commas", ";": "semicolons", "|": "bars", " ": "spaces"}
    how = f"{encoding.replace('_', '-')}, {separator[header.separator]}"
    rows = Rows(path.name, frame.with_columns(absent), how)
    if rows.frame.is_empty():
        raise InputError(path.name, None, "has a header but no rows.")
    cause = f"has more than {header.width} cells. Is there a separator inside a word or number?"
    rows.forbid(pl.col("spill"), cause)
    rows.refuse_if_wrong()
    return rows


def _find_header(name: str, text: str, layout: Layout) -> _Header:
    lines = text[:1_000_000].split("\n")[: MOST_TITLE_LINES + 1]
    nearest: tuple[int, list[str]] = (0, list(layout.required))
    for number, line, separator, row in _trial_rows(lines):
        found = layout.find(row)
        missing = [column for column in layout.required if column not in dict(found)]
        if len(missing) < len(nearest[1]):
            nearest = (number, missing)
        if not missing:
            if twice := [column for column, at in found if dict(found)[column] != at]:
                raise InputError(name, number, f"there are two columns named {twice[0]}.")
            is_quoted = line.lstrip().startswith('"')
            # R's write.table leaves the column of row names out of the header.
            first = lines[number].split(separator) if number < len(lines) else []
            shift = int(
                len(first) == len(row) + 1 and first[0].strip('"').isdigit() and bool(first[-1])
            )
            columns = {column: at + shift for column, at in found}
            return _Header(separator, number, columns, len(row) + shift, is_quoted)
    if layout.header_is_optional:
        width = len(layout.required)
        for number, line, separator, row in _trial_rows(lines):
            filled = [cell for cell in row if cell.strip()]
            if len(filled) == width and cells.NUMBER.fullmatch(row[width - 1].strip()):
                _refuse_rows_above(name, lines[: number - 1], separator, width)
                columns = {column: at for at, column in enumerate(layout.required)}
                return _Header(
                    separator, number - 1, columns, width, bool(cells.QUOTED.match(line))
                )
    if not text.strip():
        raise InputError(name, None, "is empty.")
    raise InputError(
        name,
        nearest[0] or 1,
        f"no column is named {' or '.join(nearest[1])}. The header needs "
        f"{', '.join(layout.required)}, with tabs, commas or semicolons between them.",
    )


def _trial_rows(lines: list[str]) -> Iterator[tuple[int, str, str, list[str]]]:
    """Split each line by each separator, the likeliest separator first."""
    for separator in SEPARATORS:
        for number, line in enumerate(lines, 1):
            if separator == "\t":
                yield (
                    number,
                    line,
                    separator,
                    [cell.strip('"') or cell for cell in line.split("\t")],
                )
            elif separator in line and len(line) < csv.field_size_limit():
                row = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
                yield number, line, separator, row


def _refuse_rows_above(name: str, above: list[str], separator: str, width: int) -> None:
    """Without a known header, only a title may be skipped: any other line might be a broken row."""
    for number, line in enumerate(above, 1):
        if sum(bool(cell.strip()) for cell in line.split(separator)) > 1 and separator != " ":
            raise InputError(
                name,
                number,
                f"{quoted(line)} is neither a known header nor {width} cells that end in a number.",
            )


def _split(name: str, text: str, header: _Header) -> pl.DataFrame:
    """Return the lines under the header as columns "0", "1", …, and whether cells spill over."""
    names = [str(at) for at in range(header.width)]
    if header.separator == " " or _has_quoting(text, header):
        return _split_quoted(name, text, header, names)
    lines = pl.Series("text", [text]).str.split("\n").explode().to_frame()
    parts = pl.col("text").str.splitn(header.separator, header.width + 1)
    return (
        lines.lazy()
        .with_row_index(LINE, 1)
        .slice(header.lines)
        .select(LINE, parts.struct.rename_fields([*names, "spill"]).struct.unnest())
        .with_columns(pl.col("spill").str.strip_chars(f" {header.separator}").fill_null("") != "")
        .collect()
    )


def _has_quoting(text: str, header: _Header) -> bool:
    if '"' not in text:
        return False
    if header.separator != "\t" or header.quoted:
        return True
    return cells.look_quoted(re.findall(r'(?<![^\t\n])[^\t\n"]*"[^\t\n]*', text))


def _split_quoted(name: str, text: str, header: _Header, names: list[str]) -> pl.DataFrame:
    lines = islice(io.StringIO(text), header.lines, None)
    reader = csv.reader(lines, delimiter=header.separator, skipinitialspace=True, strict=True)
    rows, line, blank = [], header.lines + 1, [""] * header.width
    try:
        for row in reader:
            rows.append((line, any(row[header.width :]), *(row + blank)[: header.width]))
            line = header.lines + reader.line_num + 1
    except csv.Error as error:
        cause = f'a quotation mark is not closed ({error}). Write the word " as """".'
        raise InputError(name, line, cause) from None
    schema = {LINE: pl.UInt32, "spill": pl.Boolean} | dict.fromkeys(names, pl.String)
    return pl.DataFrame(rows, schema=schema, orient="row")
