"""The one reader of the tables that users bring, in any format.

Every cell comes back as text, trimmed and in NFC, beside the number of its line.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

import polars as pl

from simcore.errors import SHOWN_PROBLEMS, InputError, quoted, refuse_lines
from simcore.files import cells
from simcore.files.byblo import refuse_number_coded
from simcore.files.columns import LINE, NOT_TEXT, SPILLS, UNNAMED, Grid, Layout
from simcore.files.delimited import read_delimited
from simcore.files.limits import MOST_TITLE_LINES, check_shape
from simcore.files.records import read_json_lines, read_parquet
from simcore.files.streams import COMPRESSIONS, ending, reading
from simcore.files.text import open_text

__all__ = ["LINE", "Layout", "Rows", "read_batches", "read_rows"]

_NO_ROWS = "has a header but no rows."


@dataclass
class Rows:
    """A file's rows, and the faults found in them so far."""

    name: str
    frame: pl.DataFrame
    how_read: str
    ignored: Sequence[str] = ()  # the file's other columns
    is_whole: bool = True
    # How the header spells each of the layout's columns. A file without a header has none.
    spelling: Mapping[str, str] = field(default_factory=dict)
    # Could the first row be a header as well as data?
    header_is_in_doubt: bool = False
    # If the layout keeps the other columns: their names in `frame`, and the header's spelling.
    others: Mapping[str, str] = field(default_factory=dict)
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

    def refuse_unknown(self, absent: str) -> None:
        """Refuse a file that lacks a column, if an unknown one could be it under another name."""
        if self.ignored and absent not in self.spelling:
            unknown = ", ".join(map(quoted, self.ignored[:5]))
            raise InputError(
                self.name,
                None,
                f"no column is named {absent}, and these are unknown: {unknown}. Rename the one "
                f"that holds {absent}. If none does, delete them, or add an empty column {absent}.",
            )

    def fills(self, column: str) -> bool:
        return (self.frame[column] != "").any()

    def require(self, *columns: str) -> None:
        for column in columns:
            self.forbid(pl.col(column) == "", f"{column} is empty.")

    def numbers(self, column: str, *, whole: bool = False, required: bool = False) -> pl.Series:
        """Read a column of numbers, with a point or a decimal comma. A blank or NA is null.

        1,000 and 1.000 may be one or a thousand. With `whole`, or where the column has both marks,
        they are refused unless another cell shows what their mark means.
        """
        text = self.frame[column]
        values = text.cast(pl.Float64, strict=False)
        if has_commas := values.null_count() > (text == "").sum():
            text = cells.ungrouped(text.str.replace_many(cells.FULL_WIDTH))
            values = text.str.replace_many({",": ".", "−": "-"}).cast(pl.Float64, strict=False)
        if (unread := ~values.is_finite().fill_null(False)).any():
            blank = text.str.to_lowercase().is_in(cells.BLANKS)
            self.forbid(
                unread if required else unread & ~blank, f"{column} {{{column}}} is not a number."
            )
            values = values.set(unread, None)
        for mark, other in ((".", ","), (",", ".")) if whole or has_commas else ():
            marked = text.filter(text.str.contains(mark, literal=True))
            if (
                len(marked)
                and marked.str.contains(cells.IN_DOUBT).all()
                and (whole or text.str.contains(other, literal=True).any())
            ):
                cause = "may hold a thousands separator or decimals. Save the numbers without one."
                self.forbid(text.str.contains(mark, literal=True), f"{column} {{{column}}} {cause}")
        return values

    def choices(self, column: str, allowed: Sequence[str], *, required: bool = False) -> pl.Series:
        """Read a column of keywords in any letter case. A blank or NA is null."""
        if not required and not self.fills(column):
            return self.frame[column].clear(len(self.frame))
        text = self.frame[column].str.normalize("NFKC").str.to_lowercase()
        text = text.str.replace(r"(\w)\.$", "${1}")
        known = text.is_in(allowed)
        if required:
            self.require(column)
        wrong = ~known & ~text.is_in([""] if required else cells.BLANKS)
        self.forbid(wrong, f"{column} is {{{column}}}, but must be {' or '.join(allowed)}.")
        return text.set(~known, None)


def read_rows(
    path: Path,
    layout: Layout,
    encoding: str | None = None,
    header: bool | None = None,
    *,
    start_only: bool = False,
) -> Rows:
    """Read a table without its titles and empty rows. Absent optional columns are blank.

    `header` says whether the first row is one, where the reader should not work that out.
    `start_only` reads some hundreds of rows, however long the file is.
    """
    with _grid(path, replace(layout, has_header=header), encoding, start_only) as grid:
        rows = _rows(path, grid, pl.concat(grid.frames), layout)
    if rows.frame.is_empty():
        raise InputError(path.name, None, _NO_ROWS)
    return rows


def read_batches(
    path: Path, layout: Layout, encoding: str | None = None, header: bool | None = None
) -> Iterator[Rows]:
    """As `read_rows`, but a few megabytes of delimited text at a time."""
    is_empty = True
    with _grid(path, replace(layout, has_header=header), encoding, False) as grid:
        for rows in (_rows(path, grid, frame, layout) for frame in grid.frames):
            if len(rows.frame):
                is_empty = False
                yield rows
    if is_empty:
        raise InputError(path.name, None, _NO_ROWS)


def _rows(path: Path, grid: Grid, raw: pl.DataFrame, layout: Layout) -> Rows:
    header, names = grid.header, list(grid.header.wanted(layout))
    flags = {SPILLS: False, UNNAMED: False, NOT_TEXT: None}
    frame = raw.lazy().with_columns(
        cells.cleaned(pl.col(names)),
        *(pl.lit(value).alias(name) for name, value in flags.items() if name not in raw),
    )
    frame = frame.filter(pl.any_horizontal(pl.col(list(header.columns)) != "", SPILLS))
    # Files that were joined end to end repeat their header, so such rows are dropped.
    # A header of just two lower-case words is not dropped, since it could be a real pair.
    spelt = {name: header.names[at] for name, at in header.columns.items() if header.names}
    if spelt and (len(spelt) > layout.n_words or not "".join(spelt.values()).islower()):
        frame = frame.filter(~pl.all_horizontal(pl.col(k) == name for k, name in spelt.items()))
    how = grid.how_read + ("" if header.names else ", no header")
    others = {name: header.names[at] for name, at in header.others.items()}
    rows = Rows(path.name, frame.collect(), how, is_whole=grid.is_whole, spelling=spelt)
    rows.header_is_in_doubt = header.is_a_row and (not header.names or layout.fits(header.names))
    rows.others = others if layout.keeps_others else {}
    rows.ignored = [
        *others.values(),
        *(["one without a name"] if rows.frame[UNNAMED].any() else []),
    ]
    if layout.may_be_compact and not header.names:
        refuse_number_coded(path.name, rows.frame.select(layout.words))
    _refuse_misnamed(rows, grid, layout)
    _refuse_damage(rows, grid, layout)
    found = {name: cells.unescaped(pl.col(name)) if grid.is_csv else name for name in names}
    absent = {name: pl.lit("") for name in layout.optional if name not in found}
    rows.frame = rows.frame.select(LINE, **found, **absent)
    return rows


@contextmanager
def _grid(path: Path, layout: Layout, encoding: str | None, start_only: bool) -> Iterator[Grid]:
    """The first bytes tell the format, since people rename files."""
    with reading(path) as (stream, _):
        magic = stream.read(5) if path.is_file() else b""  # A pipe can be read only once.
    if magic.startswith(b"\xd0\xcf\x11\xe0"):
        cause = "is an old Excel file (xls), or has a password. Save it as xlsx without one."
        raise InputError(path.name, None, cause)
    is_parquet, is_zip = magic == b"PAR1\x15" or ending(path) == ".parquet", magic[:3] == b"PK\3"
    if (is_parquet or is_zip) and path.suffix.lower() in COMPRESSIONS:
        raise InputError(path.name, None, "is compressed twice. Unpack it once.")
    if is_zip:
        from simcore.files.xlsx_reading import read_workbook  # openpyxl is slow to import.

        yield read_workbook(path, layout, start_only)
    elif is_parquet:
        yield read_parquet(path, layout, start_only)
    else:
        with open_text(path, encoding, start_only) as source:
            check_shape(path, source.n_lines, len(layout.required))
            is_json = re.match(r'\s*{ *"\w+" *:', "".join(source.top(MOST_TITLE_LINES)))
            if is_json or ending(path) in (".jsonl", ".ndjson", ".json"):
                yield read_json_lines(path, source, layout)
            else:
                yield read_delimited(path, source, layout)


def _refuse_misnamed(rows: Rows, grid: Grid, layout: Layout) -> None:
    for name, keywords in layout.expected.items():
        last = layout.words[-1]
        if not grid.header.names and (
            2 * rows.frame[last].str.to_lowercase().is_in(keywords).sum() > len(rows.frame)
        ):
            raise InputError(
                rows.name,
                None,
                f"has no header, and its second column holds {name} ({' or '.join(keywords)}), "
                f"not {last}. Give it the columns {', '.join(layout.words)} and {name}, by name.",
            )
        if not rows.others:
            rows.refuse_unknown(name)


def _refuse_damage(rows: Rows, grid: Grid, layout: Layout) -> None:
    width = grid.header.width
    rows.forbid(
        pl.col(SPILLS),
        f"does not have {width} cells. Is there a separator inside a word or number?"
        if grid.header.names
        else f"does not have {width} cells, as each row must in a file without a header.",
    )
    again = "Format the column as Text and type the word again."
    for name in layout.words:
        cell = f"{name} {{{name}}}"
        rows.forbid(
            pl.col(NOT_TEXT).cast(pl.String) == name,
            f"{cell} is stored as a number, date or truth value, so the word may have changed, "
            f"as 007 does to 7. {again}",
        )
        rows.forbid(
            pl.col(name).str.contains("[\n\r\0]"),
            f"{cell} holds a line break or a null character. Is a quotation mark left open?",
        )
        if grid.is_csv:
            rows.forbid(
                pl.col(name).str.contains(f"^{cells.MANGLED}"),
                f"{cell} looks like what a spreadsheet makes of a word. {again} "
                "If it is right, put an apostrophe before it.",
            )
    rows.refuse_if_wrong()
