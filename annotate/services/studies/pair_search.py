"""Finding a study's pairs by their words, split and label, each with its judgments."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from annotate.models import Study
from annotate.services.studies.records import votes_of
from simcore.studies.labels import VOID, labelled
from simcore.words import normal

_HAS_LABEL = pl.col("Sense").is_not_null()
_STATUSES = {
    "labelled": _HAS_LABEL,
    "unlabelled": ~_HAS_LABEL,
    "disputed": pl.col("Different") > 1,
    "ruled": pl.col("Ruling").is_not_null(),
    "skipped": pl.col("Skips") > 0,
    "model": _HAS_LABEL & (pl.col("Kind") == "model"),
}


@dataclass
class FoundPairs:
    """The pairs that a search found. It is a sequence that reads only the slice asked for."""

    pairs: pl.DataFrame
    judgments: pl.DataFrame

    def __len__(self) -> int:
        return len(self.pairs)

    def __getitem__(self, rows: slice) -> list[dict[str, Any]]:
        pairs = self.pairs[rows]
        judgments = self.judgments.join(pairs, on="pair", how="semi", maintain_order="left")
        by_pair = judgments.with_columns(Void=VOID).rows_by_key("pair", named=True)
        return [pair | {"judgments": by_pair.get(pair["pair"], [])} for pair in pairs.to_dicts()]


def search_pairs(
    study: Study, *, words: str = "", split: str = "", answer: str = "", status: str = ""
) -> FoundPairs:
    """Pairs come in the order of sampling, and skipped ones with the most skips first."""
    records = votes_of(study)
    pairs = labelled(records)
    if status in ("disputed", "skipped"):
        counts = records.judgments.group_by("pair").agg(
            Skips=pl.col("Skipped").sum(), Different=pl.col("Answer").filter(~VOID).n_unique()
        )
        pairs = pairs.join(counts, on="pair", how="left", maintain_order="left")
    for word in normal(words).lower().split():
        has_word = pl.col("Head", "Tail").str.to_lowercase().str.contains(word, literal=True)
        pairs = pairs.filter(pl.any_horizontal(has_word))
    if split:
        pairs = pairs.filter(Split=split)
    if answer:
        nearest = records.question.nearest
        alike = [a for a in pairs["Answer"].drop_nulls().unique() if nearest(a).value == answer]
        pairs = pairs.filter(pl.col("Answer").is_in(alike))
    if status:
        pairs = pairs.filter(_STATUSES[status])
    if status == "skipped":
        pairs = pairs.sort("Skips", descending=True, maintain_order=True)
    return FoundPairs(pairs, records.judgments)
