"""Reading a table from an xlsx workbook."""

import warnings
import zipfile
from collections.abc import Generator, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

import openpyxl
import polars as pl
from openpyxl.utils.escape import unescape

from simcore.errors import HeadtailError, InputError, quoted
from simcore.files import cells
from simcore.files.batches import BATCH
from simcore.files.columns import LINE, NOT_TEXT, SPILLS, UNNAMED, Grid, Header, Layout
from simcore.files.headers import NoHeader, absent_header, named_header
from simcore.files.limits import MOST_TITLE_LINES, START_ROWS, check_sheet, check_size


def read_workbook(path: Path, layout: Layout, start_only: bool) -> Grid:
    try:
        with zipfile.ZipFile(path) as archive:
            if "xl/workbook.xml" not in archive.namelist():
                cause = "is an archive, but not an xlsx workbook. Unpack it, or save it as xlsx."
                raise InputError(path.name, None, cause)
            check_size(path, sum(part.file_size for part in archive.infolist()))
        # openpyxl warns of each feature that it would lose in saving the workbook.
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
            sheet, header = _the_table(path, book, layout)
            with closing(_filled_rows(path, sheet)) as rows:
                body = (_record(path, *row, header, layout) for row in rows if row[0] > header.line)
                schema = {LINE: pl.UInt32, SPILLS: pl.Boolean, UNNAMED: pl.Boolean}
                texts = dict.fromkeys([NOT_TEXT, *header.wanted(layout)], pl.String)
                frames: list[pl.DataFrame] = []
                while not frames or (len(frames[-1]) == BATCH and not start_only):
                    batch = list(islice(body, START_ROWS if start_only else BATCH))
                    frames.append(pl.DataFrame(batch, schema | texts, orient="row"))
                is_whole = next(body, None) is None
    except (HeadtailError, MemoryError):
        raise
    except Exception as error:  # A damaged workbook can fail in any of openpyxl's parsers.
        cause = f"is not an xlsx workbook that can be read ({type(error).__name__})."
        raise InputError(path.name, None, f"{cause} Save it again, or as CSV.") from error
    return Grid(frames, header, f"xlsx, sheet {quoted(sheet.title)}", False, is_whole)


def _text(cell: Any) -> str:
    if isinstance(cell.value, str):
        is_missing = cell.data_type == "e" and cell.value == "#N/A"
        return "" if is_missing else unescape(cell.value)
    return cells.text_of(cell.value) or ""


def _filled_rows(
    path: Path, sheet: Any, last: int | None = None
) -> Generator[tuple[int, Sequence[Any], list[str]], None, None]:
    """Yield the number, cells and texts of each row that holds more than formats."""
    sheet.reset_dimensions()  # The size that a sheet states is often wrong.
    width = n_cells = n_letters = 0
    for line, row in enumerate(sheet.iter_rows(max_row=last), 1):
        n_cells += len(row)
        filled = max((at for at, cell in enumerate(row, 1) if cell.value is not None), default=0)
        width = max(width, filled)
        check_sheet(path, line, width if filled else 0, n_cells)
        if filled:
            texts = [_text(cell) for cell in row[:filled]]
            # A repeated string is stored once in the file, but not in memory.
            check_size(path, n_letters := n_letters + sum(map(len, texts)))
            yield line, row, texts


def _the_table(path: Path, book: Any, layout: Layout) -> tuple[Any, Header]:
    """Find the one visible sheet that holds the table. Sheets with a header go first."""
    named, bare, refusals = [], [], []
    for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
        start = {line: texts for line, _, texts in _filled_rows(path, sheet, MOST_TITLE_LINES + 1)}
        width = max(map(len, start.values()), default=0)
        rows = (start.get(line, []) for line in range(1, MOST_TITLE_LINES + 2))
        top = [[text.strip() for text in row] + [""] * (width - len(row)) for row in rows]
        if header := named_header(path.name, top, layout):
            named.append((sheet, header))
        elif start:
            try:
                bare.append((sheet, absent_header(path.name, top, layout)))
            except NoHeader as refusal:
                refusals.append(refusal)
    tables = named or ([] if refusals else bare)
    if len(tables) > 1:
        both = " and ".join(quoted(sheet.title) for sheet, _ in tables[:2])
        cause = f"the sheets {both} both hold a table. Keep one in a file."
        raise InputError(path.name, None, cause)
    if not tables:
        raise refusals[0] if refusals else InputError(path.name, None, "is empty.")
    return tables[0]


def _record(
    path: Path, line: int, row: Sequence[Any], texts: list[str], header: Header, layout: Layout
) -> list[Any]:
    """A row as a Grid holds it. An error matters only in a column that is read."""
    not_text = None
    for name, at in header.columns.items():
        if at >= len(texts) or not texts[at]:
            continue
        if row[at].data_type == "e":
            raise InputError(
                path.name,
                None,
                f"cell {row[at].coordinate} holds the error {texts[at]}. Mend or clear it. If it "
                "was a word such as -teos, format the column as Text and type the word again.",
            )
        if name in layout.words and not isinstance(row[at].value, str):
            not_text = not_text or name
    texts = texts + [""] * (header.width - len(texts))
    spills = any(map(str.strip, texts[header.width :]))
    unnamed = any(texts[at].strip() for at in header.unnamed)
    return [line, spills, unnamed, not_text, *(texts[at] for at in header.wanted(layout).values())]
