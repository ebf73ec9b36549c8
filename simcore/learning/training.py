"""A run: the six trees, the one to recommend, and their rates."""

from typing import Any

import numpy as np
import polars as pl

from simcore.errors import HeadtailError
from simcore.learning.nodes import Node
from simcore.learning.rates import success_rates
from simcore.learning.tree import PrunedTree
from simcore.progress import Progress, silent
from simcore.terms import SPLITS, SUBSETS, VARIABLES

FORMULAS = {
    "rank": ("Sim", "Rank", "Knar", "NShared", "NHead", "NTail", "PHead", "PTail"),
    "count": ("NShared", "NHead", "NTail", "PHead", "PTail"),
    "ratio": ("NShared", "HShared", "TShared", "PHead", "PTail"),
}
FEWEST_LABELS = 20  # rpart splits no smaller node
FOLDS = 10


def train(pairs: pl.DataFrame, seed: int = 0, progress: Progress = silent) -> dict[str, Any]:
    """Train on labelled pairs (Head, Tail, Split, Sense, Ease, variables), and rate every model."""
    pairs, variables, notes = usable(pairs.sort("Head", "Tail"))
    training = pairs.filter(Split="train")
    if reason := _why_not(training, "training pairs"):
        raise HeadtailError(f"Nothing can be trained yet: {reason}")
    subsets = list(SUBSETS)
    if reason := _why_not(training.filter(Ease="sure"), "sure training pairs"):
        notes.append(f"The trees for sure pairs are left out: {reason}")
        subsets.remove("sure")
    formulas = _formulas(variables, notes)
    fold = np.random.default_rng(seed).permutation(len(training)) % FOLDS
    models, about = {}, {}
    for subset in subsets:
        for formula, names in formulas.items():
            progress("Training", len(models) / (len(subsets) * len(formulas)))
            X, y = training.select(names).to_numpy(), (training["Sense"] == "good").to_numpy() * 1
            used = (training["Ease"] == "sure").fill_null(False).to_numpy() | (subset == "all")
            correct = 0
            for k in range(FOLDS):
                tree = PrunedTree().grow(X[used & (fold != k)], y[used & (fold != k)], 2, names)
                correct += (_says_good(tree, training.filter(fold == k)) == y[fold == k]).sum()
            tree = PrunedTree().grow(X[used], y[used], 2, names)
            models[f"{formula}/{subset}"] = _rates(pairs, _says_good(tree, pairs))
            about[f"{formula}/{subset}"] = {
                "variables": names,
                "cv": float(correct / len(y)),
                "tree": tree.as_dict(),
            }
    recommended = max(about, key=lambda name: about[name]["cv"])
    return {"recommended": recommended, "models": models, "about": about, "notes": notes}


def usable(pairs: pl.DataFrame) -> tuple[pl.DataFrame, list[str], list[str]]:
    """Return the pairs and variables to train with, and notes on what was left out."""
    if pairs.is_empty():
        raise HeadtailError("Nothing can be trained yet: no pair has a label. Label some first.")
    pairs = pairs.with_columns(
        pl.col(n).cast(pl.Float64) if n in pairs else pl.lit(None, pl.Float64).alias(n)
        for n in VARIABLES
    )
    pairs = pairs.with_columns(
        pl.coalesce(share, (pl.col("NShared") / pl.col(size)).fill_nan(0).clip(0, 1))
        for share, size in (("HShared", "NHead"), ("TShared", "NTail"))
    )
    known = pairs.filter(Split="train").select(pl.col(*VARIABLES).count()).row(0, named=True)
    if not pairs.select(pl.any_horizontal(pl.col(*VARIABLES).is_not_null()).any()).item():
        raise HeadtailError(
            "The labelled pairs have no variables, so there is nothing to train on. Import the "
            "labels again with a table that has their words (--table), or with columns such as "
            "Sim, Rank and NShared."
        )
    variables = [name for name, count in known.items() if 2 * count >= max(known.values())]
    whole = pairs.drop_nulls(variables)
    lacking = len(pairs) - len(whole)
    return (
        whole,
        variables,
        [f"{lacking:,} labelled pairs lack variables and are left out."] * bool(lacking),
    )


def _why_not(pairs: pl.DataFrame, what: str) -> str | None:
    if len(pairs) < FEWEST_LABELS:
        return f"only {len(pairs)} {what} have a label and variables, and a tree needs {FEWEST_LABELS}."
    if pairs["Sense"].n_unique() == 1:
        return f"all {len(pairs):,} labelled {what} are {pairs['Sense'][0]}, and a tree needs both good and bad ones."
    return None


def _formulas(variables: list[str], notes: list[str]) -> dict[str, list[str]]:
    """Cut the formulas down to the variables at hand, and drop one that is then empty or a repeat."""
    formulas: dict[str, list[str]] = {}
    for formula, names in FORMULAS.items():
        known = [name for name in names if name in variables]
        if known and known not in formulas.values():
            formulas[formula] = known
    if len(variables) < len(VARIABLES):
        notes.append(
            f"The pairs have only {', '.join(variables)}; the other variables need counts. So only "
            f"the {' and '.join(formulas)} trees are trained, on these."
        )
    return formulas


def _says_good(tree: Node, pairs: pl.DataFrame) -> np.ndarray:
    columns = {name: pairs[name].to_numpy() for name in VARIABLES}
    return tree.leaf_shares(columns, len(pairs))[:, 1] > 0.5


def _rates(pairs: pl.DataFrame, says_good: np.ndarray) -> dict[str, dict[str, Any]]:
    frame = pairs.select("Split", "Ease", good=pl.col("Sense") == "good", said=says_good)

    def on(split: str, subset: str) -> dict[str, Any]:
        part = (
            frame.filter(Split=split) if subset == "all" else frame.filter(Split=split, Ease="sure")
        )
        return success_rates(part["good"].to_numpy(), part["said"].to_numpy()).as_dict()

    return {split: {subset: on(split, subset) for subset in SUBSETS} for split in SPLITS}
