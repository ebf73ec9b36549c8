"""Giving pairs a table's variables. All the variables of a study must come from one table."""

import polars as pl

from simcore.studies.files import WORDS
from simcore.studies.sampling import with_variables
from simcore.tables.table import Table
from simcore.terms import VARIABLES


def variables_from(table: Table, pairs: pl.DataFrame) -> pl.DataFrame:
    """Return the ten variables of each pair, in order. What the table cannot give is null."""
    found = with_variables(pairs.select(WORDS), table)
    return found.select(
        (pl.col(name) if name in found else pl.lit(None)).cast(pl.Float64).alias(name)
        for name in VARIABLES
    )


def contradicts(own: pl.DataFrame, found: pl.DataFrame) -> bool:
    """Whether two frames of the same pairs differ in a variable by more than rounding would."""
    return any(
        ((own[name] - found[name]).abs() > 0.005 + 1e-5 * found[name].abs()).any()
        for name in VARIABLES
    )


def completed_from(table: Table, pairs: pl.DataFrame) -> tuple[pl.DataFrame, bool]:
    """Fill in the pairs' variables. Replace them all, and say so, if they were another table's."""
    found = variables_from(table, pairs)
    if contradicts(pairs, found):
        return pairs.with_columns(found.get_columns()), True
    return pairs.with_columns(pl.coalesce(name, found[name]) for name in VARIABLES), False
