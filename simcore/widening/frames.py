"""The wider variables as frames."""

import numpy as np
import polars as pl

from simcore.progress import Progress, silent
from simcore.similarity.table import Table
from simcore.widening.spaces import Spaces
from simcore.widening.variables import wider_variables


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
