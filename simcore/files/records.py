"""Reading JSON Lines and Parquet, which name their columns and store numbers as numbers."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from simcore.errors import InputError, quoted
from simcore.files import cells
from simcore.files.columns import LINE, NOT_TEXT, Grid, Layout
from simcore.files.headers import keyed_header
from simcore.files.limits import MOST_LINE_BYTES, START_ROWS, check_shape, check_size
from simcore.files.text import Text

BATCH = 20_000


def read_json_lines(path: Path, source: Text, layout: Layout) -> Grid:
    batches = (lines.filter(pl.col("text").str.strip_chars() != "") for lines in source.lines())
    names: dict[str, int] = {}  # each key's place, in order of appearance
    parts = []
    for lines in (part for batch in batches for part in batch.iter_slices(BATCH)):
        records = list(_records(path.name, lines))
        for key in (key for keys in dict.fromkeys(map(tuple, records)) for key in keys):
            names.setdefault(key, len(names))
        check_shape(path, source.n_lines, len(names))
        keys, known = list(names), layout.find(list(names))
        places = range(len(keys)) if layout.keeps_others else [at for _, at in known]
        columns = {at: [record.get(keys[at]) for record in records] for at in places}
        try:
            "".join(keys).encode()
            texts = {str(at): _texts(values) for at, values in columns.items()}
        except UnicodeEncodeError:
            raise InputError(path.name, None, "holds half of a \\u escape pair.") from None
        marks = [
            pl.when(pl.Series([not isinstance(v, str | None) for v in columns[at]])).then(
                pl.lit(name)
            )
            for name, at in known
            if name in layout.words
        ]
        not_text = pl.coalesce(*marks, pl.lit(None, pl.String)).alias(NOT_TEXT)
        parts.append(lines.select(LINE, not_text, **texts))
    if not parts:
        raise InputError(path.name, None, "is empty.")
    header = keyed_header(path.name, list(names), layout)
    found = {name: str(at) for name, at in header.wanted(layout).items()}
    frame = pl.concat(parts, how="diagonal").select(LINE, NOT_TEXT, **found)
    return Grid([frame], header, "JSON Lines", False, source.is_whole)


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
    is_text = set(map(type, values)) <= {str, type(None)}
    return pl.Series(values if is_text else list(map(cells.text_of, values)), dtype=pl.String)


def read_parquet(path: Path, layout: Layout, start_only: bool) -> Grid:
    try:
        return _read_parquet(path, layout, start_only)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, ValueError) as error:
        cause = f"is not a Parquet file that can be read ({str(error).splitlines()[0]})."
        raise InputError(path.name, None, cause) from error


def _read_parquet(path: Path, layout: Layout, start_only: bool) -> Grid:
    from pyarrow import parquet  # slow to import, and no other format needs it

    with path.open("rb") as file:
        about = parquet.read_metadata(file)
    groups = map(about.row_group, range(about.num_row_groups))
    chunks = (group.column(at) for group in groups for at in range(group.num_columns))
    check_size(path, sum(chunk.total_uncompressed_size for chunk in chunks))
    table = pl.scan_parquet(path.absolute(), glob=False, hive_partitioning=False)
    schema, height = table.collect_schema(), table.select(pl.len()).collect().item()
    check_shape(path, height, len(schema))
    header = keyed_header(path.name, schema.names(), layout)
    found = {}
    for name, at in header.wanted(layout).items():
        kind = schema.dtypes()[at]
        if kind.is_nested() and name in header.others:
            found[name] = pl.lit(None, pl.String)
            continue
        is_text = kind in (pl.String, pl.Categorical, pl.Enum, pl.Binary, pl.Null)
        if kind.is_nested() or (name in layout.words and not is_text):
            cause = f"{name} is stored as {kind}, not as text. A word such as 007 may be lost."
            raise InputError(path.name, None, cause)
        is_coded = kind in (pl.Categorical, pl.Enum)
        text = cells.spelt(pl.nth(at)) if kind.is_float() else pl.nth(at).cast(pl.String)
        found[name] = pl.nth(at) if is_coded else text
    frame = table.head(START_ROWS if start_only else height).select(**found).collect()
    # A repeated string is stored once until the cast below, so check the full size first.
    sizes = ((c.str if c.dtype == pl.String else c.cat).len_bytes().cast(pl.Int64) for c in frame)
    lengths = pl.DataFrame(list(sizes)).sum_horizontal()
    check_size(path, int(lengths.sum()))
    if (long := lengths > MOST_LINE_BYTES).any():
        cause = f"is past the limit of {MOST_LINE_BYTES >> 20} MB for a row."
        raise InputError(path.name, long.arg_true()[0] + 1, cause)
    frame = frame.cast(pl.String).with_row_index(LINE, 1)
    return Grid([frame], header, "Parquet", False, len(frame) == height)
