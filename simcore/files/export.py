"""Writing a frame in the format that a file's ending names."""

from pathlib import Path
from typing import IO

import polars as pl

from simcore.errors import HeadtailError
from simcore.files import cells
from simcore.files.streams import ending, writing

BATCH = 200_000
FORMATS = {"tsv": "TSV", "csv": "CSV"}


def format_of(path: Path) -> str:
    if ending(path) not in (".tsv", ".csv"):
        raise HeadtailError(f"The ending of {path.name} names no format. Use .tsv or .csv.")
    return ending(path)[1:]


def save_frame(frame: pl.DataFrame, path: Path) -> None:
    format_name = format_of(path)
    with writing(path) as stream:
        write_frame(frame, stream, format_name)


def write_frame(frame: pl.DataFrame, stream: IO[bytes], format_name: str) -> None:
    """TSV is verbatim. CSV is for spreadsheets: it has a byte-order mark, and no cell can run."""
    is_csv = format_name == "csv"
    quote_all = not is_csv and _verbatim_would_mislead(frame)
    for start in range(0, max(len(frame), 1), BATCH):
        batch = frame.slice(start, BATCH)
        text = batch.with_columns(cells.escaped(pl.col(pl.String))) if is_csv else batch
        written = text.write_csv(
            separator="," if is_csv else "\t",
            quote_style="necessary" if is_csv else "non_numeric" if quote_all else "never",
            include_header=start == 0,
            include_bom=is_csv and start == 0,
        )
        stream.write(written.encode())


def _verbatim_would_mislead(frame: pl.DataFrame) -> bool:
    odd = [
        cell
        for column in frame.select(pl.col(pl.String))
        for cell in column.filter(column.str.contains('["\t\r\n]')).unique()
    ]
    return any(set(cell) & set("\t\r\n") for cell in odd) or cells.look_quoted(odd)
