"""The columns that say how a pair was drawn: Rank:NAME for each table, and Chance."""

import re
from collections.abc import Iterable

import polars as pl

from simcore.errors import InputError, quoted
from simcore.files.rows import Rows

MOST_TABLES = 10
CHANCE = "Chance"
RANK_IN = "Rank:"  # A table's name follows.
_RANK_HEADER = re.compile(r"rank\s*:\s*(\w[\w.-]{0,63})", re.IGNORECASE)


def draw_columns_in(columns: Iterable[str]) -> list[str]:
    return [name for name in columns if name.startswith(RANK_IN) or name == CHANCE]


def read_draw_columns(rows: Rows) -> None:
    """Take the ranks and Chance out of `rows.others`, if the file has both."""
    matches = {column: _RANK_HEADER.fullmatch(header) for column, header in rows.others.items()}
    ranks = {column: RANK_IN + match[1] for column, match in matches.items() if match}
    chance = {column: CHANCE for column, h in rows.others.items() if h.lower() == CHANCE.lower()}
    if not ranks or not chance:
        return
    if len(ranks) > MOST_TABLES:
        raise InputError(rows.name, None, f"has ranks in over {MOST_TABLES} tables, the limit.")
    for column, name in (ranks | chance).items():
        if name in rows.frame:
            raise InputError(rows.name, None, f"has two columns named {quoted(name)}.")
        # Messages name a column inside a format string, where a colon or a dot would be syntax.
        shown = re.sub("[:.]", " ", name)
        rows.frame = rows.frame.rename({column: shown})
        values = rows.numbers(shown, whole=name != CHANCE)
        if name == CHANCE:
            rows.forbid((values <= 0) | (values > 1), "Chance {Chance} is not in (0, 1].")
        else:
            is_wrong = (values != values.round()) | (values < 1) | (values >= 2**31)
            rows.forbid(is_wrong, f"{shown} {{{shown}}} is not a whole number from 1 up.")
            values = values.cast(pl.Int64, strict=False)
        rows.frame = rows.frame.drop(shown).with_columns(values.alias(name))
    headers = {rows.others[column] for column in ranks | chance}
    rows.ignored = [header for header in rows.ignored if header not in headers]
    rows.others = {column: h for column, h in rows.others.items() if h not in headers}
