"""A run: the six trees, the stronger models, the one to recommend, and their rates."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from simcore.defaults import FEWEST_LABELS
from simcore.errors import HeadtailError
from simcore.progress import Progress, silent
from simcore.runs.advisers import model_labelled_notes
from simcore.runs.assessment import Assessment, annotators_against_others, sampled_rank_of
from simcore.runs.classifiers import Learner, TreeLearner, forest, kernel_ridge, logistic
from simcore.runs.model import Model
from simcore.runs.rates import wilson
from simcore.runs.result import ModelSummary, RunResult, SourceSummary, TreeSummary
from simcore.runs.sources import lacked_by, sources_in, trials
from simcore.runs.tree import PrunedTree
from simcore.runs.validation import CrossValidation
from simcore.studies.labels import Records, count_by_split, labelled
from simcore.terms import (
    EVERY_VARIABLE,
    FORMULAS,
    IMPORTED,
    KNOWN,
    SIX_TREES,
    SUBSETS,
    VARIABLES,
    features_in,
    kind_of,
    source_of,
)

_NO_EASE = pl.lit(None, pl.String)


class Untrainable(HeadtailError):
    """The labels are too few, of one class only, or without variables."""


class Trained(NamedTuple):
    """A run's result, its recommended model, and the pairs that were used.

    Each pair has the Probability that the model gives it without having been trained on it. For a
    training pair, that comes from cross-validation.
    """

    result: RunResult
    model: Model
    pairs: pl.DataFrame


def train_study(
    records: Records,
    labels: pl.DataFrame,
    seed: int = 0,
    max_rank: int | None = None,
    progress: Progress = silent,
) -> Trained:
    """Train on a study's `labels`, with their features, and describe the study in the result."""
    result, model, used = train(labels, seed, progress)
    result = replace(
        result,
        notes=model_labelled_notes(used) + result.notes,
        pairs=count_by_split(labelled(records)),
        annotators=annotators_against_others(records.judgments),
        sampled_rank=max_rank or sampled_rank_of(used),
    )
    return Trained(result, model, used)


def train(pairs: pl.DataFrame, seed: int = 0, progress: Progress = silent) -> Trained:
    """Train on labelled pairs (Head, Tail, Split, Sense, Ease, variables), and rate every model."""
    require_enough(pairs)
    pairs, variables, notes = usable(pairs.sort("Head", "Tail"))
    training = pairs.filter(Split="train")
    learners = learners_for(training, variables, notes)
    # The matrices are small: more BLAS threads would only wait for each other, and reorder sums.
    with threadpool_limits(1):
        validated, models = {}, {}
        for done, (name, learner) in enumerate(learners.items()):
            progress("Training", done / (len(learners) + 2))
            validated[name] = CrossValidation(learner, training, seed)
            models[name] = validated[name].final()
        about = {name: _summary(one) for name, one in validated.items()}
        recommended = min(about, key=lambda name: about[name].brier)
        best_tree = max((n for n in about if n in SIX_TREES), key=lambda name: about[name].cv)
        progress("Training", len(learners) / (len(learners) + 2))
        curve = {name: validated[name].curve() for name in dict.fromkeys([recommended, best_tree])}
        importance = validated[recommended].importance()
        probabilities = {name: model.probabilities(pairs) for name, model in models.items()}
        widest = min((n for n in about if n not in SIX_TREES), key=lambda name: about[name].brier)
        sources = sources_in(learners[widest].variables)
        progress("Training", (len(learners) + 1) / (len(learners) + 2))
        tried = trials(validated[widest], pairs) if sources else []
    held_out = probabilities[recommended].copy()
    held_out[(pairs["Split"] == "train").to_numpy()] = validated[recommended].held_out
    rated = Assessment(pairs, probabilities)
    rates = rated.baseline, rated.models, rated.unseen, rated.against(recommended)
    result = RunResult(recommended, best_tree, about, curve, importance, *rates, notes)
    if lacked := {source: lacked_by(source, pairs) for source in sources}:
        summaries = [SourceSummary(source, int(rows.sum())) for source, rows in lacked.items()]
        result = replace(result, sources=summaries, trials=tried, trial_model=widest)
    if by_wordnets := [lacked[source] for source in sources if kind_of(source) == "wordnet"]:
        rows = rated.test & np.all(by_wordnets, axis=0)
        result = replace(result, not_in_wordnet={n: rated.rates(n, rows) for n in rated.answers})
    return Trained(result, models[recommended], pairs.with_columns(Probability=held_out))


def require_enough(pairs: pl.DataFrame) -> None:
    if reason := _why_not(usable(pairs)[0].filter(Split="train"), "training pairs"):
        raise Untrainable(f"Nothing can be trained yet: {reason}")


def learners_for(
    training: pl.DataFrame, variables: list[str], notes: list[str]
) -> dict[str, Learner | TreeLearner]:
    subsets = list(SUBSETS)
    if not training["Ease"].count():
        notes.append("The labels have no Ease, so there are no trees for sure pairs.")
        subsets.remove("sure")
    elif reason := _why_not(training.filter(Ease="sure"), "sure training pairs"):
        notes.append(f"The trees for sure pairs are left out: {reason}")
        subsets.remove("sure")
    formulas = _formulas(variables, notes)
    learners: dict[str, Learner | TreeLearner] = {
        f"{formula}/{subset}": TreeLearner(names, PrunedTree(), subset == "sure")
        for subset in subsets
        for formula, names in formulas.items()
    }
    features = _features(training, notes)
    if features:
        learners["tree/wide"] = TreeLearner(variables + features, PrunedTree(max_depth=3))
    else:
        notes.append(
            "The pairs have no additional features, so the models have less to learn from. "
            "Import the labels again with their table (--table) to get them."
        )
    fittings = {"logistic": logistic, "kernel": kernel_ridge, "forest": forest}
    return learners | {name: Learner(variables + features, fit) for name, fit in fittings.items()}


def _features(training: pl.DataFrame, notes: list[str]) -> list[str]:
    """Choose the additional features that enough of the training pairs have.

    Vectors and a wordnet may lack most words and still help, since Known tells when they apply.
    """

    def is_usable(name: str) -> bool:
        has_known = f"{source_of(name)}:{KNOWN}" in training and kind_of(name) != IMPORTED
        return training[name].count() >= (1 if has_known else len(training) / 2)

    given = features_in(training.columns)
    features = [name for name in given if is_usable(name)]
    of_table = [name for name in features if not source_of(name)]
    if of_table and (n := len(training) - len(training.drop_nulls(of_table))):
        notes.append(f"{n:,} training pairs lack additional features. Medians stand in for them.")
    if rare := [name for name in given if kind_of(name) == IMPORTED and name not in features]:
        notes.append(f"Left out, because most training pairs have no value: {', '.join(rare)}.")
    return features


def _summary(validated: CrossValidation) -> ModelSummary:
    learner, held_out = validated.learner, validated.held_out
    correct, n = validated.correct(held_out), len(held_out)
    brier = float(np.round(validated.brier(held_out), 8))
    summary = ModelSummary(learner.variables, correct / n, wilson(correct, n), brier)
    if isinstance(learner, TreeLearner):
        return TreeSummary(**summary, tree=learner.grow(validated.X, validated.labels))
    return summary


def usable(pairs: pl.DataFrame) -> tuple[pl.DataFrame, list[str], list[str]]:
    """Return the pairs and variables to train with, and notes on what was left out."""
    if pairs.is_empty():
        raise Untrainable("Nothing can be trained yet: no pair has a label. Label some first.")
    pairs = pairs.with_columns(
        pl.col(n).cast(pl.Float64) if n in pairs else pl.lit(None, pl.Float64).alias(n)
        for n in EVERY_VARIABLE
    )
    pairs = pairs.with_columns(Ease=pl.col("Ease").cast(pl.String) if "Ease" in pairs else _NO_EASE)
    pairs = pairs.with_columns(
        pl.coalesce(share, (pl.col("NShared") / pl.col(size)).fill_nan(0).clip(0, 1))
        for share, size in (("HShared", "NHead"), ("TShared", "NTail"))
    )
    known = pairs.filter(Split="train").select(pl.col(*VARIABLES).count()).row(0, named=True)
    if not pairs.select(pl.any_horizontal(pl.col(*VARIABLES).is_not_null()).any()).item():
        raise Untrainable(
            "The labelled pairs have no variables, so there is nothing to train on. Import the "
            "labels again with a table that has their words (--table), or with columns such as "
            "Sim, Rank and NShared."
        )
    variables = [name for name, count in known.items() if 2 * count >= max(known.values())]
    whole = pairs.drop_nulls(variables)
    lacking = len(pairs) - len(whole)
    notes = [f"{lacking:,} labelled pairs lack variables and are left out."] if lacking else []
    return whole, variables, notes


def _why_not(pairs: pl.DataFrame, what: str) -> str | None:
    """Say why no tree can be trained on these pairs, or return None if one can."""
    if len(pairs) < FEWEST_LABELS:
        some = f"only {len(pairs)}" if len(pairs) else "none"
        have = f"{some} of the {what} {'has' if len(pairs) < 2 else 'have'} a label and variables"
        return f"{have}, and a tree needs {FEWEST_LABELS}."
    if pairs["Sense"].n_unique() == 1:
        are = f"all {len(pairs):,} labelled {what} are {pairs['Sense'][0]}"
        return f"{are}, and a tree needs both good and bad ones."
    return None


def _formulas(variables: list[str], notes: list[str]) -> dict[str, list[str]]:
    """Cut the formulas down to the variables at hand. Drop one that is then empty or a repeat."""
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
