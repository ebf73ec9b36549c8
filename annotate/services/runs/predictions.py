"""A run's models, applied to the pairs of a table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from annotate.models import Run, Study, Table
from annotate.options.runs import Predictions
from annotate.services.jobs.attempts import Finished
from annotate.services.runs.features import prepared_spaces, spaces_of
from annotate.services.runs.label_changes import labels_changed
from annotate.services.runs.sources import choice_of, providers_of
from annotate.services.runs.training import held_out_of, run_of
from annotate.services.studies.population import of_first_table
from annotate.services.studies.records import votes_of
from annotate.services.studies.sampling import add_more
from simcore.errors import HeadtailError
from simcore.features.from_counts import count_features
from simcore.features.providers import Provider, source_columns
from simcore.features.spaces import Spaces
from simcore.files.export import format_of, save_frame
from simcore.progress import Progress, silent
from simcore.results import Result
from simcore.runs.assessment import precision_at
from simcore.runs.digest import labels_digest
from simcore.runs.drawing import step_in_words
from simcore.runs.model import Model
from simcore.runs.prediction import Predictor, decisions, least_sure_pairs
from simcore.runs.rates import Share
from simcore.runs.report import changed_since, wordnet_warning
from simcore.runs.result import Precision
from simcore.studies.labels import labelled
from simcore.terms import FEATURES, IMPORTED, SENSES, source_of


def probabilities(run: Run, table: Table, pairs: Sequence[tuple[str, str]]) -> list[float | None]:
    """The recommended model's probability that each (head, tail) is good.

    None for a word that the table lacks, and for all pairs if the model needs variables that are
    not at hand. Nothing is prepared here: the next retraining does that.
    """
    opened = table.open()
    rows = np.array([[opened.rows.get(word, -1) for word in pair] for pair in pairs], np.int64)
    known = (rows.reshape(-1, 2) >= 0).all(axis=1)
    model, found = Model.from_bytes(bytes(run.model)), np.full(len(pairs), np.nan)
    try:
        spaces = prepared_spaces(table)
        predictor = Predictor(model, opened, spaces, _providers(run, model, table, spaces))
        found[known] = predictor.probabilities(*rows.reshape(-1, 2)[known].T)
    except HeadtailError:
        return [None] * len(pairs)
    return [None if np.isnan(value) else value for value in found.tolist()]


class TreePath(NamedTuple):
    model: str
    steps: list[str]
    answer: str
    bad: int  # training pairs in the leaf
    good: int


def tree_paths(run: Run, table: Table, head: str, tail: str) -> list[TreePath]:
    """Follow a pair through each tree. A tree that asks for a variable it lacks is left out."""
    opened, paths = table.open(), []
    heads, tails = np.array([opened.row(head)]), np.array([opened.row(tail)])
    columns = opened.variable_columns(heads, tails)
    columns |= count_features(opened, spaces := prepared_spaces(table), heads, tails)
    columns |= source_columns(providers_of(choice_of(run), table, spaces), opened, heads, tails)
    values = {name: float(value) for name, (value,) in columns.items() if not np.isnan(value)}
    for name, tree in run.report.trees.items():
        nodes = tree.path(values)
        if all(node.variable in values for node in nodes[:-1]):
            steps = [step_in_words(parent, child) for parent, child in pairwise(nodes)]
            paths.append(TreePath(name, steps, SENSES[nodes[-1].answer], *nodes[-1].counts))
    return paths


def predictor_of(run: Run, progress: Progress = silent) -> Predictor:
    """The run's model with its study's table, which is prepared first if need be."""
    if (table := run.study.table) is None:
        raise HeadtailError(
            f"{run.study} has no table to apply its model to. Import its labels again with one "
            "(--table)."
        )
    model = Model.from_bytes(bytes(run.model))
    spaces = spaces_of(table, progress) if FEATURES.keys() & model.variables else None
    return Predictor(model, table.open(), spaces, _providers(run, model, table, spaces))


def _providers(run: Run, model: Model, table: Table, spaces: Spaces | None) -> list[Provider]:
    """Open the sources that a model needs for pairs outside its study."""
    needed = set(map(source_of, model.variables)) - {""}
    if IMPORTED in needed:
        raise HeadtailError(
            f"Run {run.number} learnt from imported columns, which only the study's own pairs "
            "have. To apply a model to other pairs, retrain without them (--no-imported)."
        )
    providers = providers_of(choice_of(run), table, spaces) if needed else []
    if gone := needed - {provider.source for provider in providers}:
        raise HeadtailError(
            f"Run {run.number} learnt from {' and '.join(sorted(gone))}, of which only the values "
            "for the study's own pairs are here. To apply a model to other pairs, retrain with "
            "sources that are here (--vectors, --wordnet) or with none (--counts-only)."
        )
    return providers


@dataclass(frozen=True)
class SavedPredictions(Result):
    rows: int
    run: int
    model: str
    kept: int
    dropped: int
    labelled: int
    not_validated: int
    sampled_rank: int
    precision: Precision
    model_labelled: bool
    labels_changed: bool
    wordnets: list[str]  # that the model learnt from
    note: str = ""
    message: str = ""


def save(
    study: Study,
    path: Path,
    run: int | None = None,
    threshold: float = Predictions.threshold,
    max_rank: int | None = None,
    progress: Progress = silent,
) -> SavedPredictions:
    """Keep or drop every eligible pair of the study's table. Today's labels override the model."""
    format_of(path)
    Predictions(run=run, threshold=threshold, max_rank=max_rank)  # checks the options
    found = run_of(study, run)
    predictor, sampled = predictor_of(found, progress), found.report.sampled_rank
    labels, names = labelled(votes_of(study)), study.recipe.get("names", "auto")
    max_rank = max_rank or found.max_rank
    frame = decisions(predictor, labels, threshold, max_rank, sampled, names, progress)
    progress("Saving", 0)
    if wordnets := found.report.wordnets:
        frame = frame.with_columns(Wordnet=pl.lit(", ".join(wordnets)))
    save_frame(frame.with_columns(ModelLabelled=bool(found.model_labelled)), path)
    summary = SavedPredictions(
        rows=len(frame),
        run=found.number,
        model=found.report.recommended,
        kept=int((frame["Decision"] == "keep").sum()),
        dropped=int((frame["Decision"] == "drop").sum()),
        labelled=frame["Label"].count(),
        not_validated=int((~frame["Validated"]).sum()),
        sampled_rank=sampled,
        precision=precision_at(of_first_table(study, held_out_of(found)), threshold),
        model_labelled=bool(found.model_labelled),
        labels_changed=labels_digest(labels) != found.labels_digest,
        wordnets=wordnets,
    )
    note = f"{_in_words(summary)} {wordnet_warning(found.report)}".strip()
    return replace(summary, note=note, message=f"Wrote {len(frame):,} rows to {path}. {note}")


def _in_words(summary: SavedPredictions) -> str:
    def share(found: Share) -> str:
        if not found.interval:
            return "unknown"
        low, high = found.interval
        return f"{found.share:.2f} ({low:.2f}–{high:.2f}, n = {found.n:,})"

    precision = summary.precision
    pairs = {"test": "test", "train": "held-out training"}[precision.split]
    if summary.model_labelled:
        pairs = f"model-labelled {pairs}"
    sentences = [
        f"Run {summary.run} ({summary.model}) keeps {summary.kept:,} pairs and drops "
        f"{summary.dropped:,}. For {summary.labelled:,} of them, their own label decides.",
        f"Estimated on the {pairs} pairs, precision up to rank {summary.sampled_rank} is "
        f"{share(precision.before)} before cleaning and {share(precision.after)} after.",
    ]
    if summary.not_validated:
        sentences.append(
            f"{summary.not_validated:,} pairs are not validated: no labels show how well the model "
            "does on pairs like them."
        )
    if summary.labels_changed:
        sentences.append(changed_since(summary.run))
    return " ".join(sentences)


def add_least_sure(
    *, study: Study, train: int, run: int | None = None, progress: Progress = silent
) -> Finished:
    """Choose among the pairs that the study was sampled from. The test set stays as it is."""
    found = run_of(study, run)
    predictor = predictor_of(found, progress)
    taken = list(study.pairs.values_list("head", "tail"))
    recipe = {name: study.recipe[name] for name in ("seed", "names") if name in study.recipe}
    pairs = least_sure_pairs(predictor, train, taken, found.max_rank, progress=progress, **recipe)
    progress("Saving", 0)
    add_more(study, pairs, len(taken), "least sure")
    message = (
        f"Added to the training set the {len(pairs):,} pairs that run {found.number} is "
        "least sure of, marked as not random. Retrain once they have labels."
    )
    changed = " The labels have changed since that run." if labels_changed(found) else ""
    return Finished(message + changed, study.get_absolute_url())
