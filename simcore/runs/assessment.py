"""Rating fitted models. This is the only part of a run that sees the test labels."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from simcore.defaults import THRESHOLD
from simcore.runs.rates import McNemar, Rates, Share, mcnemar, success_rates
from simcore.runs.result import AnnotatorRates, Baseline, BySplit, BySubset, Precision
from simcore.studies.labels import is_peer, valid
from simcore.terms import ABSENT, SENSES


class Assessment:
    """Rates each model, and the baseline, which always gives the training pairs' commoner Sense."""

    def __init__(self, pairs: pl.DataFrame, probabilities: Mapping[str, np.ndarray]) -> None:
        training = pairs.filter(Split="train")
        usually_good = bool(2 * (training["Sense"] == "good").sum() > len(training))
        self.good = (pairs["Sense"] == "good").to_numpy()
        self.sure = (pairs["Ease"] == "sure").fill_null(False).to_numpy()
        self.answers = {name: values >= THRESHOLD for name, values in probabilities.items()}
        self.answers["baseline"] = np.full(len(pairs), usually_good)
        train, self.test = ((pairs["Split"] == split).to_numpy() for split in ("train", "test"))
        seen = pl.concat([training["Head"], training["Tail"]]).implode()
        is_new = (~pairs["Head"].is_in(seen) & ~pairs["Tail"].is_in(seen)).to_numpy()
        self.unseen = {name: self.rates(name, self.test & is_new) for name in self.answers}
        splits = train, self.test
        self.models = {m: BySplit(*(self.rates(m, rows) for rows in splits)) for m in self.answers}
        self.baseline = Baseline(**self.models.pop("baseline"), sense=SENSES[usually_good])

    def rates(self, model: str, rows: np.ndarray) -> BySubset[Rates]:
        """Rate a model on any of the pairs, and on the sure ones among them."""
        subsets = rows, rows & self.sure
        return BySubset(*(success_rates(self.good[r], self.answers[model][r]) for r in subsets))

    def against(self, model: str) -> dict[str, BySubset[McNemar]]:
        """Compare a model with each other one on the test pairs."""
        right = {name: answers == self.good for name, answers in self.answers.items()}
        own, subsets = right.pop(model), (self.test, self.test & self.sure)
        return {
            name: BySubset(*(mcnemar(own[rows], other[rows]) for rows in subsets))
            for name, other in right.items()
        }


def annotators_against_others(judgments: pl.DataFrame) -> list[AnnotatorRates]:
    """Rate each annotator as if a model, with the other annotators' majority as the label.

    Pairs on which the others tie, or that nobody else judged, do not count. Models are among the
    others only where `is_peer` says so, and thus never outvote people.
    """
    vote = pl.when(pl.col("Sense") == "good").then(1).otherwise(-1)
    vote_of_peer = pl.when(is_peer()).then(vote).otherwise(0)
    others = vote_of_peer.sum().over("pair") - vote_of_peer
    majority = pl.col("others")
    cells = (m & v for m in (majority < 0, majority > 0) for v in (vote < 0, vote > 0))
    tables = (
        valid(judgments)
        .with_columns(others=others)
        .filter(majority != 0)
        .group_by("Annotator", "Kind")
        .agg(pl.len(), *(cell.sum().alias(str(k)) for k, cell in enumerate(cells)))
        .sort("len", "Annotator", descending=[True, False])
    )
    return [AnnotatorRates.of(c, annotator=name, kind=kind) for name, kind, _, *c in tables.rows()]


def sampled_rank_of(pairs: pl.DataFrame) -> int:
    """Estimate the highest Rank that imported pairs were sampled from, ignoring a few strays."""
    ranks = pairs.filter(pl.col("Rank") < ABSENT, "Random")["Rank"]
    return int(ranks.quantile(0.98, "lower") or 0)


def compare_runs(first: pl.DataFrame, second: pl.DataFrame) -> tuple[list[Rates], McNemar]:
    """Test two runs' probabilities on the test pairs that have the same label in both."""
    both = first.filter(Split="test").join(second, on=["Head", "Tail", "Split", "Sense"])
    good = (both["Sense"] == "good").to_numpy()
    said = [(both[name] >= THRESHOLD).to_numpy() for name in ("Probability", "Probability_right")]
    return [success_rates(good, s) for s in said], mcnemar(said[0] == good, said[1] == good)


def precision_at(pairs: pl.DataFrame, threshold: float) -> Precision:
    """Estimate the share of good pairs before and after dropping those under a threshold.

    `pairs` are a run's. The estimate rests on its random test pairs or, where it has none, on the
    held-out probabilities of its random training pairs.
    """
    pairs = pairs.filter("Random")
    split = "test" if (pairs["Split"] == "test").any() else "train"
    pairs = pairs.filter(Split=split)
    good, kept = pairs["Sense"] == "good", pairs["Probability"] >= threshold
    n_good, n_kept, both = int(good.sum()), int(kept.sum()), int((good & kept).sum())
    before, after = Share.of(n_good, len(pairs)), Share.of(both, n_kept)
    return Precision(threshold, split, before, after, recall=Share.of(both, n_good))
