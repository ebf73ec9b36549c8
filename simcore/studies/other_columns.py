"""Reading those of a file's columns whose names follow a pattern, such as Rank:NAME."""

import re
from collections.abc import Callable, Mapping

import polars as pl

from simcore.errors import InputError, quoted
from simcore.files.rows import Rows


def take_columns(
    rows: Rows, names: Mapping[str, str], read: Callable[[Rows, str], pl.Series]
) -> None:
    """Take columns out of `rows.others`, `read` each one, and give it its name in `names`."""
    for column, name in names.items():
        if name in rows.frame:
            raise InputError(rows.name, None, f"has two columns named {quoted(name)}.")
        # Messages name a column inside a format string, where a colon or a dot would be syntax.
        shown = re.sub("[:.]", " ", name)
        rows.frame = rows.frame.rename({column: shown})
        rows.frame = rows.frame.drop(shown).with_columns(read(rows, shown).alias(name))
    headers = {rows.others[column] for column in names}
    rows.ignored = [header for header in rows.ignored if header not in headers]
    rows.others = {column: header for column, header in rows.others.items() if column not in names}
