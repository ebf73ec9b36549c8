"""Applying a model to a table: keeping or dropping pairs, and finding the least sure ones."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from simcore.defaults import THRESHOLD
from simcore.errors import HeadtailError
from simcore.features.from_counts import count_features
from simcore.features.neighbours import BATCH
from simcore.features.providers import Provider, source_columns
from simcore.features.spaces import Spaces
from simcore.progress import Progress, silent
from simcore.runs.decisions import keeps, rounded_down, with_labels
from simcore.runs.model import Model
from simcore.studies.sampling import eligible, pair_frame, untaken
from simcore.tables.table import Table
from simcore.terms import FEATURES, VARIABLES
from simcore.threads import default_threads, in_threads

MOST_CANDIDATES = 50_000  # The least sure pairs are chosen among this many random ones.


@dataclass
class Predictor:
    """A model with the table and the other sources that give it its variables."""

    model: Model
    table: Table
    spaces: Spaces | None
    providers: Sequence[Provider] = ()

    def probabilities(
        self, heads: np.ndarray, tails: np.ndarray, progress: Progress = silent
    ) -> np.ndarray:
        """Give each pair's probability of good, or NaN if it lacks a basic variable it needs.

        `heads` and `tails` are rows of the table. A tail need not be on its head's list.
        """
        sourced = source_columns(self.providers, self.table, heads, tails, progress)

        def of_batch(start: int) -> np.ndarray:
            batch = slice(start, start + BATCH)
            columns = {name: values[batch] for name, values in sourced.items()}
            return self._of_batch(heads[batch], tails[batch], columns)

        starts, parts = range(0, len(heads), BATCH), [np.empty(0)]
        for part in in_threads(of_batch, starts, default_threads()):
            progress("Predicting", len(parts) / len(starts))
            parts.append(part)
        return np.concatenate(parts)

    def _of_batch(
        self, heads: np.ndarray, tails: np.ndarray, sourced: dict[str, np.ndarray]
    ) -> np.ndarray:
        columns, needed = self.table.variable_columns(heads, tails) | sourced, self.model.variables
        if any(name in FEATURES for name in needed):
            columns |= count_features(self.table, self.spaces, heads, tails)
        if lacking := [name for name in needed if name not in columns]:
            raise HeadtailError(
                f"The model needs {', '.join(lacking[:3])}, which this table cannot give: it was "
                "trained on the variables of other counts."
            )
        unknown = np.isnan([columns[name] for name in needed if name in VARIABLES]).any(axis=0)
        return np.where(unknown, np.nan, self.model.probabilities(columns))


def decisions(
    predictor: Predictor,
    labels: pl.DataFrame,
    threshold: float,
    max_rank: int,
    sampled_rank: int,
    names: str,
    progress: Progress = silent,
) -> pl.DataFrame:
    """Decide on every eligible pair. A label (Head, Tail, Sense, Kind) overrides the model.

    Validated is false past `sampled_rank`, where no label says how good the model is.
    """
    table = predictor.table
    heads, tails = eligible(table, max_rank, names)
    words, ranks = pl.Series(table.words, dtype=pl.String), table.lists.ranks(heads, tails)
    probabilities = predictor.probabilities(heads, tails, progress)
    pairs = pl.DataFrame(
        {
            "Head": words.gather(heads),
            "Tail": words.gather(tails),
            "Rank": ranks,
            "Sim": table.lists.scores_at(heads, ranks),
            "Probability": rounded_down(probabilities),
        }
    ).fill_nan(None)
    return with_labels(pairs, labels).select(
        *pairs.columns,
        Decision=keeps(threshold).replace_strict({True: "keep", False: "drop"}, default=None),
        Source="Source",
        Label="Label",
        Validated=(pl.col("Rank") <= sampled_rank) & pl.col("Probability").is_not_null(),
    )


def least_sure(probabilities: np.ndarray, n: int) -> np.ndarray:
    """Return the places of the n probabilities nearest to the threshold between bad and good."""
    return np.argsort(np.abs(probabilities - THRESHOLD), kind="stable")[:n]


def least_sure_pairs(
    predictor: Predictor,
    n: int,
    taken: Iterable[tuple[str, str]],
    max_rank: int,
    seed: int = 0,
    names: str = "auto",
    progress: Progress = silent,
) -> pl.DataFrame:
    """Choose training pairs, marked as not random, that neither repeat nor reverse a taken one."""
    heads, tails = eligible(predictor.table, max_rank, names)
    order = np.random.default_rng(seed).permutation(len(heads))
    free = order[untaken(predictor.table, heads[order], tails[order], taken)]
    if not 1 <= n <= len(free):
        most = len(free)
        raise HeadtailError(f"Ask for 1 to {most:,} pairs: the table has no more eligible ones.")
    free = free[: max(MOST_CANDIDATES, 5 * n)]
    # The table's order is quicker to predict in, but ties must be broken at random.
    by_head, place = np.unique(free, return_inverse=True)
    probabilities = predictor.probabilities(heads[by_head], tails[by_head], progress)
    chosen = free[least_sure(probabilities[place], n)]
    pairs = pair_frame(predictor.table, heads[chosen], tails[chosen])
    return pairs.with_columns(Split=pl.lit("train"), Random=False)
