"""Each table's precision as a whole, by rank and by the frequency of the head."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import polars as pl

from simcore.precision.estimator import Evidence
from simcore.precision.result import Difference, Precision, TablePrecision
from simcore.studies.draw_columns import RANK_IN

_RANK_LIMITS = (0, 1, 5, 10, 20, 50, 100)


def by_table(
    evidence: Evidence,
    labels: pl.DataFrame,
    scored: pl.DataFrame,
    names: Sequence[str],
    max_rank: int,
    bands: dict[str, pl.Expr],
) -> tuple[dict[str, TablePrecision], list[Difference]]:
    """`labels` and `scored` are the evidence's pairs, with their rank in each named table."""

    def masks(condition: pl.Expr) -> tuple[np.ndarray, np.ndarray]:
        chosen = condition.fill_null(False)
        return labels.select(chosen).to_series().to_numpy(), scored.select(
            chosen
        ).to_series().to_numpy()

    def within(listed: pl.Expr, groups: dict[str, pl.Expr]) -> dict[str, Precision]:
        return {title: evidence.precision(*masks(listed & one)) for title, one in groups.items()}

    ranks = {name: pl.col(RANK_IN + name) for name in names}
    whole = evidence.compare({name: masks(rank.is_not_null()) for name, rank in ranks.items()})
    tables = {
        name: TablePrecision(
            **whole.tables[name],
            by_rank=within(rank.is_not_null(), _rank_ranges(rank, max_rank)),
            by_frequency=within(rank.is_not_null(), bands),
        )
        for name, rank in ranks.items()
    }
    return tables, whole.differences


def _rank_ranges(rank: pl.Expr, max_rank: int) -> dict[str, pl.Expr]:
    limits = [*(limit for limit in _RANK_LIMITS if limit < max_rank), max_rank]
    return {
        str(last) if before + 1 == last else f"{before + 1}–{last}": rank.is_between(
            before + 1, last
        )
        for before, last in pairwise(limits)
    }


def frequency_bands(pairs: pl.DataFrame) -> dict[str, pl.Expr]:
    """Split the heads into thirds by HeadFrequency. Equally frequent heads stay together."""
    known = pairs.unique("Head")["HeadFrequency"].drop_nulls().to_numpy()
    if not len(known):
        return {}
    low, high = np.quantile(known, [1 / 3, 2 / 3])
    frequency = pl.col("HeadFrequency")
    middle = frequency.is_between(low, high, closed="right")
    return {"high": frequency > high, "middle": middle, "low": frequency <= low}
