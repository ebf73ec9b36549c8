"""Reading a table from an xlsx workbook."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from functools import reduce
from pathlib import Path
from typing import Any

import fastexcel
import polars as pl

from simcore.errors import InputError, quoted
from simcore.files import cells
from simcore.files.layout import (
    LINE,
    NOT_TEXT,
    SPILLS,
    UNNAMED,
    Grid,
    Header,
    Layout,
    NoHeader,
    absent_header,
    named_header,
)
from simcore.files.limits import (
    CELL_BYTES,
    FREE_BYTES,
    MOST_BYTES,
    MOST_COLUMNS,
    MOST_GROWTH,
    MOST_SHEET_CELLS,
    MOST_TITLE_LINES,
    check_size,
)
from simcore.files.streams import START_BYTES

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError)
_ROW_END = re.compile(rb"(?s).*</(\w+:)?row>")
# How fastexcel spells a number, a truth value, a date and a duration.
_MAYBE_NOT_TEXT = r"^(-?\d+(\.\d+)?|true|false|\d{4}-\d\d-\d\d.*|-?P.*\d.*|\d+:\d\d.*)$"


def read_workbook(path: Path, layout: Layout, start_only: bool) -> Grid:
    try:
        with zipfile.ZipFile(path) as archive:
            if "xl/workbook.xml" not in archive.namelist():
                cause = "is an archive, but not an xlsx workbook. Unpack it, or save it as xlsx."
                raise InputError(path.name, None, cause)
            check_size(path, sum(part.file_size for part in archive.infolist()))
            start = _start_of(archive) if start_only else None
            errors = _survey(path, zipfile.ZipFile(io.BytesIO(start)) if start else archive)
        book = fastexcel.read_excel(start or path.read_bytes())
        sheet, texts, header = _the_table(path.name, book, layout)
        frame = _cells(book, sheet, texts, header, layout)
    except (*_DAMAGE, fastexcel.FastExcelError) as error:
        cause = f"is not an xlsx workbook that can be read ({str(error).splitlines()[0]})."
        raise InputError(path.name, None, cause) from error
    if errors:
        cause = (
            f"cell {errors[0]} holds an error such as #NAME? or #DIV/0!. Mend or clear it. "
            "If it was a word such as -teos, format the column as Text and type the word again."
        )
        raise InputError(path.name, None, cause)
    return Grid(frame, header, f"xlsx, sheet {quoted(sheet)}", False, start is None)


def _start_of(archive: zipfile.ZipFile) -> bytes | None:
    """The workbook with its long sheets cut short, or None if it has none."""
    start, is_cut = io.BytesIO(), False
    with zipfile.ZipFile(start, "w") as copy:
        for name in dict.fromkeys(archive.namelist()):
            with archive.open(name) as part:
                data = part.read(4 * START_BYTES)
                if (rows := _ROW_END.match(data)) and len(data) == 4 * START_BYTES:
                    data, is_cut = rows[0] + b"</%bsheetData>" % (rows[1] or b""), True
                else:
                    data += part.read()
            copy.writestr(name, data)
    return start.getvalue() if is_cut else None


def _pieces(archive: zipfile.ZipFile, name: str) -> Iterator[pl.Series]:
    """Yield a part of the archive in pieces that overlap, so that each tag is whole in one."""
    with archive.open(name) as part:
        end = b""
        while block := part.read(2**22):
            yield pl.Series([(end + block).decode(errors="replace")])
            end = block[-200:]


def _survey(path: Path, archive: zipfile.ZipFile) -> list[str]:
    """Refuse what would take far more memory than its size, and list cells that hold errors.

    fastexcel fills the whole rectangle up to the furthest cell, copies a shared string into each
    cell that uses it, and reads an error as an empty cell, which is right only for #N/A.
    """
    parts = [name for name in archive.namelist() if name.lower().endswith(".xml")]
    shared = b"".join(archive.read(name) for name in parts if "sharedstrings" in name.lower())
    lengths = pl.Series(list(map(len, re.split(rb"</(?:\w+:)?si>", shared))))
    most = min(max(FREE_BYTES, MOST_GROWTH * path.stat().st_size) // CELL_BYTES, MOST_SHEET_CELLS)
    errors, area, copied = [], 0, 0
    for name in (name for name in parts if "sheets/" in name.lower()):
        width = height = 0
        for piece in _pieces(archive, name):
            places = piece.str.extract_all(r"""\sr=["'][A-Z]+[0-9]+""").explode().str.slice(4)
            letters = places.str.strip_chars_end("0123456789").drop_nulls().unique()
            width = max([width, *map(_column_number, letters.str.head(4))])
            rows = places.str.strip_chars_start("ABCDEFGHIJKLMNOPQRSTUVWXYZ").cast(pl.Float64)
            height = max([height, *map(int, rows.clip(0, MOST_BYTES).drop_nulls().top_k(1))])
            if shared:
                used = piece.str.extract_all(r't="s"[^>]*>\s*<(?:\w+:)?v>[0-9]{1,9}').explode()
                used = used.str.extract("([0-9]+)$").drop_nulls().cast(pl.Int64)
                copied += int(lengths.gather(used.clip(0, len(lengths) - 1)).sum())
            wrong = piece.str.extract(r'<(?:\w+:)?c r="(\w+)"[^>]* t="e".{0,200}?>#[A-Z]{2}').item()
            errors += [wrong] if wrong else []
        area += width * height
        if area > most or width > MOST_COLUMNS:
            raise InputError(
                path.name,
                None,
                f"a sheet spans {height:,} rows and {width:,} columns, which is past the limit. "
                "Delete any stray cells outside the table, or save it as TSV.",
            )
    check_size(path, copied)
    return errors


def _column_number(letters: str) -> int:
    return reduce(lambda number, letter: 26 * number + ord(letter) - ord("@"), letters, 0)


def _load(book: fastexcel.ExcelReader, sheet: str, kind: Any) -> pl.DataFrame:
    loaded = book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes=kind)
    return pl.DataFrame(loaded) if loaded.width and loaded.visible == "visible" else pl.DataFrame()


def _the_table(
    file: str, book: fastexcel.ExcelReader, layout: Layout
) -> tuple[str, pl.DataFrame, Header]:
    """Find the one visible sheet that holds the table. Sheets with a header go first."""
    named, bare, refusals = [], [], []
    for sheet in book.sheet_names:
        texts = _load(book, sheet, "string")
        start = texts.head(MOST_TITLE_LINES + 1).rows()
        top = [[(cell or "").strip() for cell in row] for row in start]
        if header := named_header(file, top, layout):
            named.append((sheet, texts, header))
        elif top:
            try:
                bare.append((sheet, texts, absent_header(file, top, layout)))
            except NoHeader as refusal:
                refusals.append(refusal)
    tables = named or ([] if refusals else bare)
    if len(tables) > 1:
        both = " and ".join(quoted(table[0]) for table in tables[:2])
        raise InputError(file, None, f"the sheets {both} both hold a table. Keep one in a file.")
    if not tables:
        raise refusals[0] if refusals else InputError(file, None, "is empty.")
    return tables[0]


def _cells(
    book: fastexcel.ExcelReader, sheet: str, texts: pl.DataFrame, header: Header, layout: Layout
) -> pl.DataFrame:
    """fastexcel gives one type at a time, so a sheet is read again where its text leaves doubt."""
    found = {name: texts.to_series(at) for name, at in header.columns.items()}
    words = {name: found.pop(name) for name in layout.words}
    # As text, a number is cut to nine decimals, and a tiny one is 0.
    if any(text.str.contains(r"^-?(0|\d+\.\d+)$").any() for text in found.values()):
        numbers = _load(book, sheet, "float")
        for name, text in found.items():
            exact = cells.spelt(pl.lit(numbers.to_series(header.columns[name])))
            is_number = text.str.contains(r"^-?(0|0\.\d+|[1-9]\d*\.\d*[1-9])$")
            found[name] = pl.select(pl.coalesce(pl.when(is_number).then(exact), text)).to_series()
    marks = [pl.lit(None, pl.String)]
    if any(text.str.contains(_MAYBE_NOT_TEXT).any() for text in words.values()):
        # Only text is neither a truth value nor a time, to fastexcel.
        for typed in (_load(book, sheet, kind) for kind in ("boolean", "datetime")):
            for name in words:
                is_typed = typed.to_series(header.columns[name]).is_not_null()
                marks.append(pl.when(is_typed).then(pl.lit(name)))

    def filled(places: range | list[int]) -> pl.Expr:
        return pl.any_horizontal(False, *(cells.cleaned(pl.nth(at)) != "" for at in places))

    flags = {
        SPILLS: filled(range(header.width, texts.width)),
        UNNAMED: filled(header.unnamed),
        NOT_TEXT: pl.coalesce(marks),
    }
    return texts.select(**words, **found, **flags).with_row_index(LINE, 1).slice(header.line)
