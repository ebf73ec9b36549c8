"""How good a thesaurus is, as far as a study's random sample can tell, and whom it leaves out."""

from dataclasses import dataclass

import polars as pl

from simcore.defaults import TAILS, THRESHOLD
from simcore.results import Result
from simcore.runs.assessment import precision_at
from simcore.runs.decisions import rounded_down
from simcore.runs.rates import Share
from simcore.thesaurus.lists import Thesaurus, is_kept


@dataclass(frozen=True)
class Quality(Result):
    """The three shares hold inside the sampled range only, and before any correction."""

    kept: int
    outside: int  # of the kept pairs, those that the study could not have drawn
    precision: Share  # the good pairs among the kept ones
    recall: Share  # the kept pairs among the good ones
    unfiltered: Share  # the good pairs among all, kept or not
    split: str  # of the labels that the shares rest on
    model_labelled: bool

    @property
    def inside(self) -> int:
        return self.kept - self.outside

    @property
    def outside_share(self) -> float | None:
        return self.outside / self.kept if self.kept else None


def quality_of(
    thesaurus: Thesaurus, held_out: pl.DataFrame, top: int = TAILS, threshold: float = THRESHOLD
) -> Quality:
    """Estimate precision and recall from a run's pairs, each with its held-out Probability.

    A labelled pair counts as kept if the model alone would have kept it: it is a candidate, its
    probability reaches the threshold, and fewer than `top` other candidates come before it.
    """
    pairs = thesaurus.pairs.with_row_index("row").with_columns(place=thesaurus.places)
    in_range = pairs.filter("Sampled").select("Head", "Tail", "row", "place", Rated="Probability")
    sample = held_out.with_columns(Probability=rounded_down(held_out["Probability"].to_numpy()))
    sample = sample.join(in_range, on=["Head", "Tail"])
    # A pair's rival is the candidate that would take the last place in the list if it did not.
    rival_place = pl.when(pl.col("place") < top).then(top).otherwise(top - 1)
    rival_rows = sample.select(pl.col("row") - pl.col("place") + rival_place).to_series()
    rivals = thesaurus.pairs["Head", "Tail", "Probability"][rival_rows.clip(0, len(pairs) - 1)]
    own, rival = pl.col("Probability"), rivals["Probability"]
    comes_later = (own < rival) | ((own == rival) & (pl.col("Tail") > rivals["Tail"]))
    is_ousted = comes_later & (pl.col("Head") == rivals["Head"]) & (rival_rows < len(pairs))
    # A pair without a place in its list is dropped at any threshold, even at 0.
    has_place = pl.col("Rated").is_not_null() & ~is_ousted.fill_null(False)
    sample = sample.with_columns(Probability=pl.when(has_place).then(own).otherwise(-1))
    found = precision_at(sample, threshold)
    kept = thesaurus.pairs.select("Sampled").filter(is_kept(thesaurus, top, threshold))
    return Quality(
        kept=len(kept),
        outside=int((~kept["Sampled"]).sum()),
        precision=found.after,
        recall=found.recall,
        unfiltered=found.before,
        split=found.split,
        model_labelled=bool((sample.filter("Random", Split=found.split)["Kind"] == "model").any()),
    )


@dataclass(frozen=True)
class Band(Result):
    """The heads whose frequency has the same number of digits."""

    frequency: str
    words: int
    without_neighbour: int

    @property
    def share(self) -> float:
        return self.without_neighbour / self.words


def frequency_bands(heads: pl.DataFrame, with_neighbour: pl.Series) -> list[Band]:
    """Count the heads that keep no neighbour, from the most frequent band to the least."""
    digits = pl.col("Frequency").cast(pl.Int64).cast(pl.String).str.len_chars()
    is_alone = ~pl.col("Head").is_in(with_neighbour.implode())
    bands = heads.group_by(digits=digits).agg(pl.len(), is_alone.sum())
    return [
        Band(_band_name(digits), words, alone)
        for digits, words, alone in bands.sort("digits", descending=True, nulls_last=True).rows()
    ]


def _band_name(digits: int | None) -> str:
    if digits is None:
        return "unknown"
    return "under 10" if digits == 1 else f"{10 ** (digits - 1):,} to {10**digits - 1:,}"
