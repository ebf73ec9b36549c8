"""The limits on the tables that users bring. docs/formats.md lists them."""

from pathlib import Path

from simcore.errors import InputError

MOST_BYTES = 2**31  # unpacked
MOST_GROWTH = 200  # unpacked size over packed size; real tables stay under 40
FREE_BYTES = 2**25  # Up to this size a file may grow by any factor.
MOST_LINE_BYTES = 2**20
MOST_COLUMNS = 2000
MOST_TITLE_LINES = 50
MOST_SHEET_ROWS = 2**20  # Excel's own, the header included
MOST_SHEET_CELLS = 50_000_000
MOST_CELL_LENGTH = 32_767  # Excel's own
START_ROWS = 1000  # what a preview reads of a sheet or a Parquet file
CELL_BYTES = 4  # Every cell, even an empty one, counts as this much towards MOST_BYTES.


def check_size(path: Path, unpacked: int) -> None:
    if unpacked > MOST_BYTES:
        cause = f"is past the limit of {MOST_BYTES >> 30} GB of text. Split it, or drop rare rows."
        raise InputError(path.name, None, cause)
    if unpacked > FREE_BYTES and unpacked > MOST_GROWTH * path.stat().st_size:
        raise InputError(
            path.name,
            None,
            f"unpacks to more than {MOST_GROWTH} times its size, which is past the limit. "
            "If it is a real table, save it as plain TSV.",
        )


def check_sheet(path: Path, rows: int, columns: int, n_cells: int) -> None:
    """`rows` and `columns` reach to the furthest filled cell. `n_cells` counts empty ones too."""
    area = rows * columns
    grows = area * CELL_BYTES > FREE_BYTES and area * CELL_BYTES > MOST_GROWTH * path.stat().st_size
    is_large = rows > MOST_SHEET_ROWS or max(area, n_cells) > MOST_SHEET_CELLS
    if grows or is_large or columns > MOST_COLUMNS:
        raise InputError(
            path.name,
            None,
            f"a sheet spans {rows:,} rows and {columns or n_cells // rows:,} columns, which is "
            "past the limit. Delete any stray cells outside the table, or save it as TSV.",
        )


def check_shape(path: Path, rows: int, columns: int) -> None:
    if columns > MOST_COLUMNS:
        cause = f"has {columns:,} columns, which is past the limit of {MOST_COLUMNS:,}."
        raise InputError(path.name, None, cause)
    check_size(path, rows * columns * CELL_BYTES)
