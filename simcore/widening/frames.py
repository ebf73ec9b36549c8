"""The wider variables as frames."""

import numpy as np
import polars as pl

from simcore.progress import Progress, silent
from simcore.similarity.table import Table
from simcore.widening.spaces import Spaces
from simcore.widening.variables import wider_variables


def rows_of(table: Table, pairs: pl.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Return the heads' and tails' rows, for the pairs whose words the table knows."""
    rows = pairs.select(
        pl.col("Head", "Tail").cast(pl.Enum(table.words), strict=False).to_physical().cast(pl.Int64)
    ).drop_nulls()
    return rows["Head"].to_numpy(), rows["Tail"].to_numpy()


def wider_frame(
    table: Table,
    spaces: Spaces | None,
    heads: np.ndarray,
    tails: np.ndarray,
    progress: Progress = silent,
) -> pl.DataFrame:
    """Return Head, Tail and the wider variables; null where a pair lacks one."""
    words = pl.Series(table.words, dtype=pl.String)
    columns = wider_variables(table, spaces, heads, tails, progress)
    frame = pl.DataFrame({"Head": words.gather(heads), "Tail": words.gather(tails), **columns})
    return frame.fill_nan(None)
