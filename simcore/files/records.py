"""Reading JSON Lines and Parquet, which name their columns and store numbers as numbers."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from simcore.errors import InputError, quoted
from simcore.files import cells
from simcore.files.footer import unpacked_size
from simcore.files.layout import LINE, NOT_TEXT, Grid, Layout, keyed_header
from simcore.files.limits import MOST_LINE_BYTES, check_shape, check_size
from simcore.files.streams import Text

BATCH = 20_000
START_ROWS = 1000


def read_json_lines(path: Path, source: Text, layout: Layout) -> Grid:
    lines = source.lines().filter(pl.col("text").str.strip_chars() != "")
    names: dict[str, None] = {}
    parts = []
    for part in lines.iter_slices(BATCH):
        records = list(_records(path.name, part))
        for keys in dict.fromkeys(map(tuple, records)):
            names |= dict.fromkeys(keys)
        check_shape(path, len(lines), len(names))
        known = [(name, list(names)[at]) for name, at in layout.find(list(names))]
        columns = {key: [record.get(key) for record in records] for _, key in known}
        try:
            "".join(names).encode()
            frame = part.select(LINE, **{key: _texts(values) for key, values in columns.items()})
        except UnicodeEncodeError:
            raise InputError(path.name, None, "holds half of a \\u escape pair.") from None
        marks = [
            pl.when(pl.Series([not isinstance(v, str | None) for v in columns[key]])).then(
                pl.lit(name)
            )
            for name, key in known
            if name in layout.words
        ]
        parts.append(
            frame.with_columns(pl.coalesce(*marks, pl.lit(None, pl.String)).alias(NOT_TEXT))
        )
    if not parts:
        raise InputError(path.name, None, "is empty.")
    header = keyed_header(path.name, list(names), layout)
    frame = pl.concat(parts, how="diagonal")
    found = {name: frame[header.names[at]] for name, at in header.columns.items()}
    return Grid(frame.select(LINE, NOT_TEXT, **found), header, "JSON Lines", False, source.is_whole)


def _records(file: str, lines: pl.DataFrame) -> Iterator[dict[str, Any]]:
    for line, text in lines.iter_rows():
        try:
            record = json.loads(text)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            example = '{"Head": "apple", "Tail": "pear"}'
            cause = f"{quoted(text)} is not a JSON object. Each line holds one, as in {example}."
            raise InputError(file, line, cause)
        yield record


def _texts(values: list[Any]) -> pl.Series:
    kinds = set(map(type, values)) - {type(None)}
    if kinds == {float}:
        return pl.select(cells.spelt(pl.lit(pl.Series(values, dtype=pl.Float64)))).to_series()
    if kinds - {str}:
        values = [value if value is None else str(value) for value in values]
    return pl.Series(values, dtype=pl.String)


def read_parquet(path: Path, layout: Layout, start_only: bool) -> Grid:
    try:
        return _read_parquet(path, layout, start_only)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, ValueError) as error:
        cause = f"is not a Parquet file that can be read ({str(error).splitlines()[0]})."
        raise InputError(path.name, None, cause) from error


def _read_parquet(path: Path, layout: Layout, start_only: bool) -> Grid:
    check_size(path, unpacked_size(path))
    table = pl.scan_parquet(path.absolute(), glob=False, hive_partitioning=False)
    schema, height = table.collect_schema(), table.select(pl.len()).collect().item()
    check_shape(path, height, len(schema))
    header = keyed_header(path.name, schema.names(), layout)
    found = {}
    for name, at in header.columns.items():
        kind = schema.dtypes()[at]
        is_text = kind in (pl.String, pl.Categorical, pl.Enum, pl.Binary, pl.Null)
        if kind.is_nested() or (name in layout.words and not is_text):
            cause = f"{name} is stored as {kind}, not as text. A word such as 007 may be lost."
            raise InputError(path.name, None, cause)
        is_coded = kind in (pl.Categorical, pl.Enum)
        text = cells.spelt(pl.nth(at)) if kind.is_float() else pl.nth(at).cast(pl.String)
        found[name] = pl.nth(at) if is_coded else text
    frame = table.head(START_ROWS if start_only else height).select(**found).collect()
    # A repeated string is stored once, in the file and so far in memory.
    sizes = ((c.str if c.dtype == pl.String else c.cat).len_bytes().cast(pl.Int64) for c in frame)
    lengths = pl.DataFrame(list(sizes)).sum_horizontal()
    check_size(path, int(lengths.sum()))
    if (long := lengths > MOST_LINE_BYTES).any():
        cause = f"is past the limit of {MOST_LINE_BYTES >> 20} MB for a row."
        raise InputError(path.name, long.arg_true()[0] + 1, cause)
    frame = frame.cast(pl.String).with_row_index(LINE, 1)
    return Grid(frame, header, "Parquet", False, len(frame) == height)
