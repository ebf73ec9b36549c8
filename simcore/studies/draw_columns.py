"""The columns that say how a pair was drawn: Rank:NAME for each table, and Chance."""

import re
from collections.abc import Iterable

import polars as pl

from simcore.errors import InputError
from simcore.files.rows import Rows
from simcore.studies.other_columns import take_columns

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
    take_columns(rows, ranks, _read_ranks)
    take_columns(rows, chance, _read_chances)


def _read_ranks(rows: Rows, column: str) -> pl.Series:
    ranks = rows.numbers(column, whole=True)
    is_wrong = (ranks != ranks.round()) | (ranks < 1) | (ranks >= 2**31)
    rows.forbid(is_wrong, f"{column} {{{column}}} is not a whole number from 1 up.")
    return ranks.cast(pl.Int64, strict=False)


def _read_chances(rows: Rows, column: str) -> pl.Series:
    chances = rows.numbers(column)
    rows.forbid((chances <= 0) | (chances > 1), "Chance {Chance} is not in (0, 1].")
    return chances
