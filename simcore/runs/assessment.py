"""Rating fitted models. This is the only part of a run that sees the test labels."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from simcore.defaults import THRESHOLD
from simcore.runs.rates import Rates, mcnemar, success_rates, wilson
from simcore.studies.labels import is_peer, valid
from simcore.terms import ABSENT, SENSES, SPLITS, SUBSETS


def assess(
    pairs: pl.DataFrame, probabilities: Mapping[str, np.ndarray], recommended: str
) -> dict[str, Any]:
    """Rate each model and the baseline, which always gives the training pairs' commoner Sense.

    `unseen` has the test pairs that share no word with a training pair. `against` compares the
    recommended model with each other one on the test pairs.
    """
    good, training = (pairs["Sense"] == "good").to_numpy(), pairs.filter(Split="train")
    usual = bool(2 * (training["Sense"] == "good").sum() > len(training))
    said = {name: values >= THRESHOLD for name, values in probabilities.items()}
    said["baseline"] = np.full(len(pairs), usual)
    seen = pl.concat([training["Head"], training["Tail"]]).implode()
    is_new = (~pairs["Head"].is_in(seen) & ~pairs["Tail"].is_in(seen)).to_numpy()
    within = {"all": True, "sure": (pairs["Ease"] == "sure").fill_null(False).to_numpy()}
    sets = {s: {u: (pairs["Split"] == s).to_numpy() & within[u] for u in SUBSETS} for s in SPLITS}

    def rated(name: str, subsets: Mapping[str, np.ndarray]) -> dict[str, Any]:
        return {u: success_rates(good[r], said[name][r]).as_dict() for u, r in subsets.items()}

    def compared(name: str, rows: np.ndarray) -> dict[str, Any]:
        return mcnemar((said[recommended] == good)[rows], (said[name] == good)[rows])

    models = {name: {split: rated(name, sets[split]) for split in SPLITS} for name in said}
    unseen = {subset: rows & is_new for subset, rows in sets["test"].items()}
    return {
        "baseline": {"sense": SENSES[usual], **models.pop("baseline")},
        "models": models,
        "unseen": {name: rated(name, unseen) for name in said},
        "against": {
            name: {subset: compared(name, rows) for subset, rows in sets["test"].items()}
            for name in said
            if name != recommended
        },
    }


def annotators_against_others(judgments: pl.DataFrame) -> list[dict[str, Any]]:
    """Rate each annotator as if a model, with the other annotators' majority as the label.

    Pairs on which the others tie, or that nobody else judged, do not count. Models are among the
    others only where `is_peer` says so, and thus never outvote people.
    """
    vote = pl.when(pl.col("Sense") == "good").then(1).otherwise(-1)
    vote_of_peer = pl.when(is_peer()).then(vote).otherwise(0)
    others = vote_of_peer.sum().over("pair") - vote_of_peer
    cells = valid(judgments).with_columns(others=others, cell=2 * (others > 0) + (vote > 0))
    tables = (
        cells.filter(pl.col("others") != 0)
        .group_by("Annotator", "Kind")
        .agg(pl.len(), *((pl.col("cell") == k).sum().alias(str(k)) for k in range(4)))
        .sort("len", "Annotator", descending=[True, False])
    )
    return [
        {"annotator": name, "kind": kind, **Rates(*counts).as_dict()}
        for name, kind, _, *counts in tables.rows()
    ]


def sampled_rank_of(pairs: pl.DataFrame) -> int:
    """Estimate the highest Rank that imported pairs were sampled from, ignoring a few strays."""
    ranks = pairs.filter(pl.col("Rank") < ABSENT, "Random")["Rank"]
    return int(ranks.quantile(0.98, "lower") or 0)


def compare_runs(first: pl.DataFrame, second: pl.DataFrame) -> dict[str, Any]:
    """Test two runs' probabilities on the test pairs that have the same label in both."""
    both = first.filter(Split="test").join(second, on=["Head", "Tail", "Split", "Sense"])
    good = (both["Sense"] == "good").to_numpy()
    said = [(both[name] >= THRESHOLD).to_numpy() for name in ("Probability", "Probability_right")]
    rates = [success_rates(good, answers).as_dict() for answers in said]
    return {"rates": rates, **mcnemar(said[0] == good, said[1] == good)}


def precision_at(pairs: pl.DataFrame, threshold: float) -> dict[str, Any]:
    """Estimate the share of good pairs before and after dropping those under a threshold.

    `pairs` are a run's. The estimate rests on its random test pairs or, where it has none, on the
    held-out probabilities of its random training pairs. `recall` is the share of good pairs kept.
    """
    pairs = pairs.filter("Random")
    split = "test" if (pairs["Split"] == "test").any() else "train"
    pairs = pairs.filter(Split=split)
    good, kept = pairs["Sense"] == "good", pairs["Probability"] >= threshold

    def share(part: pl.Series, whole: int) -> dict[str, Any]:
        count = int(part.sum())
        return {
            "n": whole,
            "share": count / whole if whole else None,
            "interval": wilson(count, whole),
        }

    return {
        "threshold": threshold,
        "split": split,
        "before": share(good, len(pairs)),
        "after": share(good & kept, int(kept.sum())),
        "recall": share(good & kept, int(good.sum())),
    }
