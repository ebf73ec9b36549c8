"""Building a thesaurus: gathering each head's candidates, and putting them in a model's order."""

from collections.abc import Callable, Sequence

import numpy as np
import polars as pl

from simcore.defaults import MAX_RANK, MOST_TAILS
from simcore.evaluation.matching import frequencies
from simcore.progress import Progress, silent
from simcore.runs.decisions import rounded_down, with_labels
from simcore.studies.population import name_marks
from simcore.tables.table import Table
from simcore.thesaurus.candidates import listed_pairs, neighbour_pairs
from simcore.thesaurus.lists import Thesaurus
from simcore.vectors.matrix import Vectors

_NO_LABELS = pl.DataFrame(schema=dict.fromkeys(["Head", "Tail", "Sense", "Kind"], pl.String))


def build_thesaurus(
    table: Table,
    probabilities: Callable[[np.ndarray, np.ndarray], np.ndarray],
    *,
    others: Sequence[Table] = (),
    vectors: Sequence[Vectors] = (),
    labels: pl.DataFrame | None = None,
    sampled_rank: int = MAX_RANK,
    names: str = "auto",
    progress: Progress = silent,
) -> Thesaurus:
    """Build."""
    progress("Finding candidates", 0)
    listed = listed_pairs([table, *others])
    lists = [*listed, *(neighbour_pairs(table, one) for one in vectors)]
    is_name = name_marks(table, names)
    pairs = pl.concat(lists).group_by("head", "tail").agg().sort("head", "tail")
    pairs = pairs.filter(~is_name[pairs["head"].to_numpy()] & ~is_name[pairs["tail"].to_numpy()])
    in_range = pl.concat(listed).filter(pl.col("rank") <= sampled_rank).unique(["head", "tail"])
    pairs = pairs.join(in_range, on=["head", "tail"], how="left", maintain_order="left")
    heads, tails = (pairs[side].to_numpy().astype(np.int64) for side in ("head", "tail"))
    words = pl.Series(table.words, dtype=pl.String)
    rated = pl.DataFrame(
        {
            "Head": words.gather(heads),
            "Tail": words.gather(tails),
            "Probability": rounded_down(probabilities(heads, tails)),
            "Sampled": pairs["rank"].is_not_null(),
        }
    ).fill_nan(None)
    rated = with_labels(rated, _NO_LABELS if labels is None else labels).drop_nulls("Source")
    rated = rated.sort(
        "Head", "Probability", "Tail", descending=[False, True, False], nulls_last=True
    )
    is_best = pl.int_range(pl.len()).over("Head") < MOST_TAILS
    is_head = ~is_name & ((table.lists.lengths > 0) | table.is_ranked)
    is_head[heads] = True
    entries = pl.DataFrame({"Head": words, "Frequency": frequencies(table)}).fill_nan(None)
    entries = entries.filter(is_head).sort(
        "Frequency", "Head", descending=[True, False], nulls_last=True
    )
    return Thesaurus(entries, rated.filter(is_best | pl.col("Label").is_not_null()))
