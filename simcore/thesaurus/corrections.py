"""Laying an editor's corrections over a model's lists."""

import polars as pl

PAIR = ["Head", "Tail"]
COLUMNS = [*PAIR, "Correction", "Relation"]


def corrected(candidates: pl.DataFrame, corrections: pl.DataFrame) -> pl.DataFrame:
    """Add the columns Correction ("accepted", "rejected" or null) and Relation to the candidates.

    An accepted or marked pair that is no candidate gets a row at the end, with nulls in the
    candidates' other columns.
    """
    words = candidates.with_columns(pl.col(PAIR).cast(pl.String))
    known = words.join(corrections, on=PAIR, how="left", maintain_order="left")
    others = corrections.join(words, on=PAIR, how="anti", maintain_order="left").filter(
        (pl.col("Correction") == "accepted") | pl.col("Relation").is_not_null()
    )
    return pl.concat([known, others], how="diagonal")
