"""The additional features as frames."""

import numpy as np
import polars as pl

from simcore.features.from_counts import count_features
from simcore.features.spaces import Spaces
from simcore.progress import Progress, silent
from simcore.tables.table import Table


def features_frame(
    table: Table,
    spaces: Spaces | None,
    heads: np.ndarray,
    tails: np.ndarray,
    progress: Progress = silent,
) -> pl.DataFrame:
    """Return Head, Tail and the additional features; null where a pair lacks one."""
    words = pl.Series(table.words, dtype=pl.String)
    columns = count_features(table, spaces, heads, tails, progress)
    frame = pl.DataFrame({"Head": words.gather(heads), "Tail": words.gather(tails), **columns})
    return frame.fill_nan(None)
