"""Writing a frame as an xlsx workbook, in which text is text and never a formula.

xlsxwriter makes the workbook and its header. polars spells the rows, several times as fast.
"""

import io
import zipfile
from typing import IO

import polars as pl
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name

from simcore.errors import HeadtailError
from simcore.files.batches import batches, height
from simcore.files.limits import MOST_CELL_LENGTH, MOST_SHEET_CELLS, MOST_SHEET_ROWS

PIECE = 10_000  # rows spelt at a time, since XML is ten times their size
_SHEET = "xl/worksheets/sheet1.xml"
_TEXT_STYLE = 1  # the first that `_without_rows` uses
_UNWRITABLE = [*range(9), *range(11, 32), 0xFFFE, 0xFFFF]
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"} | {chr(c): f"_x{c:04X}_" for c in _UNWRITABLE}


def write_workbook(rows: pl.LazyFrame, stream: IO[bytes]) -> None:
    schema, n_rows, row = rows.collect_schema(), height(rows), pl.col("row number")
    _refuse_too_many(n_rows, len(schema))
    spelt = [_cell(pl.nth(at), kind, at, row) for at, kind in enumerate(schema.dtypes())]
    xml = pl.concat_str(
        pl.lit('<row r="'), row, pl.lit('">'), *spelt, pl.lit("</row>"), ignore_nulls=True
    )
    with (
        zipfile.ZipFile(_without_rows(schema)) as empty,
        zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book,
    ):
        for name in empty.namelist():
            if name != _SHEET:
                book.writestr(name, empty.read(name))
        extent = f'<dimension ref="A1:{xl_col_to_name(len(schema) - 1)}'.encode()
        outline = empty.read(_SHEET).replace(extent + b'1"', b'%b%d"' % (extent, n_rows + 1))
        start, closing, end = outline.partition(b"</sheetData>")
        with book.open(_SHEET, "w") as sheet:
            sheet.write(start)
            first = 2
            for piece in (piece for batch in batches(rows) for piece in batch.iter_slices(PIECE)):
                _refuse_long_cells(piece)
                numbers = (pl.int_range(pl.len()) + first).cast(pl.String).alias("row number")
                lines = piece.with_columns(numbers).select(xml)
                sheet.write(lines.write_csv(include_header=False, quote_style="never").encode())
                first += len(piece)
            sheet.write(closing + end)


def _refuse_too_many(n_rows: int, n_columns: int) -> None:
    most = min(MOST_SHEET_ROWS, MOST_SHEET_CELLS // max(n_columns, 1)) - 1
    if n_rows > most:
        raise HeadtailError(
            f"These {n_rows:,} rows do not fit in an xlsx sheet, which holds {most:,}. "
            "Export them as TSV or Parquet."
        )


def _refuse_long_cells(frame: pl.DataFrame) -> None:
    for column in frame.select(pl.col(pl.String)):
        if (column.str.len_chars() > MOST_CELL_LENGTH).any():
            raise HeadtailError(
                f"A cell of {column.name} is past xlsx's limit of {MOST_CELL_LENGTH:,} characters. "
                "Export as TSV or Parquet."
            )


def _without_rows(schema: pl.Schema) -> io.BytesIO:
    """Columns of text have the format Text, so that a word typed there later stays a word."""
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        text, bold = book.add_format({"num_format": "@"}), book.add_format({"bold": True})
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        for at, (name, kind) in enumerate(schema.items()):
            sheet.write_string(0, at, name, bold)
            sheet.set_column(at, at, *((18, text) if kind == pl.String else (11,)))
        sheet.set_column(len(schema), len(schema), None, text)
    return file


def _cell(value: pl.Expr, kind: pl.DataType, column: int, row: pl.Expr) -> pl.Expr:
    """A cell as XML, or null where it is empty."""
    if kind == pl.Boolean:
        opening, text, closing = ' t="b"><v>', value.cast(pl.Int8), "</v>"
    elif kind.is_numeric():
        opening, text, closing = "><v>", pl.when(value.is_finite()).then(value), "</v>"
    else:
        opening = f' s="{_TEXT_STYLE}" t="inlineStr"><is><t xml:space="preserve">'
        # _x0041_ would be read as A.
        text = value.cast(pl.String).str.replace_all("_(x[0-9A-Fa-f]{4})", "_x005F_${1}")
        text, closing = text.str.replace_many(_ESCAPES), "</t></is>"
    place = pl.lit(f'<c r="{xl_col_to_name(column)}')
    return pl.concat_str(place, row, pl.lit(f'"{opening}'), text, pl.lit(f"{closing}</c>"))
