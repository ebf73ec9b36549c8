"""Keeping or dropping a pair: by its label if it has one, and otherwise by its probability."""

import numpy as np
import polars as pl

from simcore.defaults import THRESHOLD


def rounded_down(probabilities: np.ndarray) -> np.ndarray:
    """Keep six decimals, so that what is shown stays on its side of any threshold."""
    return np.floor(probabilities * 1e6) / 1e6


def with_labels(pairs: pl.DataFrame, labels: pl.DataFrame) -> pl.DataFrame:
    """Add Source and Label to pairs with a Probability. `labels` has Head, Tail, Sense and Kind."""
    own = labels.select("Head", "Tail", "Kind", Label="Sense").drop_nulls("Label")
    is_labelled = pl.col("Label").is_not_null()
    source = (
        pl.when(is_labelled & (pl.col("Kind") == "model")).then(pl.lit("model-labelled"))
        .when(is_labelled).then(pl.lit("label"))
        .when(pl.col("Probability").is_not_null()).then(pl.lit("prediction"))
    )  # fmt: skip
    joined = pairs.join(own, on=["Head", "Tail"], how="left", maintain_order="left")
    return joined.select(*pairs.columns, Source=source, Label="Label")


def keeps(threshold: float = THRESHOLD) -> pl.Expr:
    """Whether a pair is kept. It is null for a pair with neither a Label nor a Probability."""
    return pl.coalesce(pl.col("Label") == "good", pl.col("Probability") >= threshold)
