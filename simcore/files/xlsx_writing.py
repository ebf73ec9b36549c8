"""Writing a frame as an xlsx workbook, in which text is text and never a formula."""

from tempfile import TemporaryDirectory
from typing import IO, Any

import polars as pl
from xlsxwriter import Workbook

from simcore.errors import HeadtailError
from simcore.files.batches import batches, height
from simcore.files.limits import MOST_CELL_LENGTH, MOST_SHEET_CELLS, MOST_SHEET_ROWS


def write_workbook(rows: pl.LazyFrame, stream: IO[bytes]) -> None:
    schema = rows.collect_schema()
    _refuse_too_many(height(rows), len(schema))
    floats = pl.col(pl.Float32, pl.Float64)
    others = [name for name, kind in schema.items() if not kind.is_numeric() and kind != pl.Boolean]
    rows = rows.with_columns(pl.when(floats.is_finite()).then(floats))
    rows = rows.cast(dict.fromkeys(others, pl.String))
    with (
        TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        Workbook(stream, {"constant_memory": True, "tmpdir": folder, "use_zip64": True}) as book,
    ):
        # Columns of text have the format Text, so that a word typed there later stays a word.
        text, bold = book.add_format({"num_format": "@"}), book.add_format({"bold": True})
        sheet = book.add_worksheet()
        sheet.add_write_handler(str, _write_text)
        sheet.add_write_handler(float, _write_float)
        sheet.freeze_panes(1, 0)
        for at, name in enumerate(schema):
            sheet.set_column(at, at, *((18, text) if name in others else (11,)))
        sheet.set_column(len(schema), len(schema), None, text)
        sheet.write_row(0, 0, schema.names(), bold)
        first = 1
        for batch in batches(rows):
            _refuse_long_cells(batch)
            for number, row in enumerate(batch.iter_rows(), first):
                sheet.write_row(number, 0, row)
            first += len(batch)


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> int:
    """Left to itself, xlsxwriter makes formulas and links of text, and takes <r>…</r> for XML."""
    if text.startswith("<r>") and text.endswith("</r>"):
        return sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    return sheet.write_string(row, column, text, *style)


class _ExactFloat(float):
    """xlsxwriter formats a number to 16 digits, and some need 17 to come back the same."""

    def __format__(self, specification: str) -> str:
        return repr(self)


def _write_float(sheet: Any, row: int, column: int, number: float, *style: Any) -> int:
    return sheet.write_number(row, column, _ExactFloat(number), *style)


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
