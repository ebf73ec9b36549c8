"""Writing a frame in the format that a file's ending names."""

from pathlib import Path
from typing import IO, TYPE_CHECKING, TypeAlias

from simcore.errors import HeadtailError
from simcore.files.batches import batches
from simcore.files.streams import COMPRESSIONS, ending, writing

if TYPE_CHECKING:  # Commands import this module at start-up, so polars is loaded only on use.
    import polars as pl

Frame: TypeAlias = "pl.DataFrame | pl.LazyFrame"
FORMATS = {"tsv": "TSV", "csv": "CSV", "xlsx": "xlsx", "jsonl": "JSON Lines", "parquet": "Parquet"}
_PACKED = ("xlsx", "parquet")


def format_of(path: Path) -> str:
    name = ending(path)[1:]
    if name not in FORMATS:
        endings = ", ".join(f".{name}" for name in FORMATS)
        raise HeadtailError(f"The ending of {path.name} names no format. Use one of {endings}.")
    if name in _PACKED and path.suffix.lower() in COMPRESSIONS:
        raise HeadtailError(f"{FORMATS[name]} is compressed already. Leave out {path.suffix}.")
    return name


def save_frame(frame: Frame, path: Path) -> None:
    format_name = format_of(path)
    with writing(path) as stream:
        write_frame(frame, stream, format_name)


def write_frame(frame: Frame, stream: IO[bytes], format_name: str) -> None:
    """Write cells verbatim, except in CSV, where none may run as a spreadsheet's formula."""
    import polars as pl

    rows = frame.lazy().cast({pl.Enum: pl.String, pl.Categorical: pl.String})
    if format_name == "xlsx":
        from simcore.files.xlsx_writing import write_workbook

        write_workbook(rows, stream)
    elif format_name == "parquet":
        rows.sink_parquet(stream)
    elif format_name == "jsonl":
        for batch in batches(rows):
            stream.write(batch.write_ndjson().encode())
    else:
        _write_delimited(rows, stream, format_name == "csv")


def _write_delimited(rows: "pl.LazyFrame", stream: IO[bytes], is_csv: bool) -> None:
    import polars as pl

    from simcore.files.cells import escaped, look_quoted

    def needs_quotes() -> bool:
        """Would verbatim TSV be read back differently?"""
        texts = (column for batch in batches(rows.select(pl.col(pl.String))) for column in batch)
        found = (column.filter(column.str.contains('["\t\r\n]')).unique() for column in texts)
        odd = pl.concat([pl.Series(dtype=pl.String), *found])
        return odd.str.contains("[\t\r\n]").any() or look_quoted(odd)

    quote_all = not is_csv and needs_quotes()
    # R takes only TRUE and FALSE, in capitals, for truth values.
    spelt = [pl.col(pl.Boolean).cast(pl.String).str.to_uppercase()]
    if is_csv:
        spelt.append(escaped(pl.col(pl.String)).name.keep())
    for number, batch in enumerate(batches(rows)):
        written = batch.with_columns(spelt).write_csv(
            separator="," if is_csv else "\t",
            quote_style="necessary" if is_csv else "non_numeric" if quote_all else "never",
            include_header=number == 0,
            include_bom=is_csv and number == 0,
        )
        stream.write(written.encode())
