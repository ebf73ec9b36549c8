"""Laying an editor's corrections over a model's lists."""

import polars as pl

from simcore.runs.decisions import keeps
from simcore.studies.files import WORDS

COLUMNS = [*WORDS, "Correction", "Relation"]
NO_CORRECTIONS = pl.DataFrame(schema=dict.fromkeys(COLUMNS, pl.String))
IS_ACCEPTED = pl.col("Correction").eq_missing("accepted")


def corrected(candidates: pl.DataFrame, corrections: pl.DataFrame) -> pl.DataFrame:
    """Add the columns Correction ("accepted", "rejected" or null) and Relation to the candidates.

    A corrected pair that is no candidate gets a row at the end, with nulls in the other columns.
    """
    words = candidates.with_columns(pl.col(WORDS).cast(pl.String))
    return words.join(corrections, on=WORDS, how="full", coalesce=True, maintain_order="left_right")


def is_in_entry(top: int, threshold: float) -> pl.Expr:
    """Mark each head's `top` tails among corrected candidates. The accepted ones go in first."""
    passes = pl.col("Correction").is_null() & keeps(threshold).fill_null(False)
    place = (
        pl.when(IS_ACCEPTED).then(IS_ACCEPTED.cum_sum())
        .when(passes).then(IS_ACCEPTED.sum() + passes.cum_sum())
    )  # fmt: skip
    return (place.over("Head") <= top).fill_null(False)
