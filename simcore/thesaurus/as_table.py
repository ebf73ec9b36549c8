"""A thesaurus as a similarity table, which can be sampled and evaluated like any other."""

from typing import Any

import numpy as np
import polars as pl

from simcore.counts.matrix import Counts
from simcore.errors import HeadtailError
from simcore.tables.table import Table
from simcore.thesaurus.lists import Thesaurus, is_kept


def as_table(
    thesaurus: Thesaurus, top: int, threshold: float, counts: Counts | None, recipe: dict[str, Any]
) -> Table:
    """List the kept pairs, with their probabilities as scores."""
    kept = thesaurus.pairs.filter(is_kept(thesaurus, top, threshold))
    if kept.is_empty():
        raise HeadtailError("The thesaurus keeps no pair. Lower the threshold (--threshold).")
    listed = pl.concat([thesaurus.heads["Head"], kept["Tail"]]).unique().sort()
    words = list(dict.fromkeys([*(counts.words if counts else ()), *listed]))
    rows = pl.col("Head", "Tail").cast(pl.Enum(words)).to_physical().cast(pl.Int32)
    pairs = kept.select(rows, pl.col("Probability").fill_null(0)).sort("Head", maintain_order=True)
    heads, tails, scores = (column.to_numpy() for column in pairs)
    recipe = recipe | {"top": top, "threshold": threshold, "smaller_is_better": False}
    return Table(words, tails, scores, recipe, counts, np.bincount(heads, minlength=len(words)))
