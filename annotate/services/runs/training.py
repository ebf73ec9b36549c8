"""Retraining a study."""

from dataclasses import replace
from importlib.metadata import version
from typing import Any

import polars as pl
from django.core.exceptions import ObjectDoesNotExist
from django.db import IntegrityError
from django.db.models import Max

from annotate.models import Run, Study, Table
from annotate.options.runs import Retrain
from annotate.services.runs import features, sources
from annotate.services.sql import locked_study
from annotate.services.studies.population import of_first_table
from annotate.services.studies.records import pairs_of, records_of
from annotate.services.studies.stored_features import packed, unpacked, with_features
from simcore.errors import HeadtailError
from simcore.progress import Progress, silent
from simcore.runs.digest import labels_digest
from simcore.studies.files import WORDS
from simcore.studies.labels import Records, as_labels, labelled, labels_frame
from simcore.terms import IMPORTED, source_of

_LIBRARIES = ("headtail", "numpy", "polars", "scikit-learn", "scipy")


def retrain(*, study: Study, progress: Progress = silent, **given: Any) -> Run:
    """Train a new run. `given` holds the fields of `Retrain`."""
    progress("Reading labels", 0)
    return train_on(study, records_of(study), Retrain(**given), progress)


def train_on(study: Study, records: Records, options: Retrain, progress: Progress) -> Run:
    # These load scikit-learn and more of SciPy, which the server does without.
    from simcore.runs.diagnostics import diagnostics_of
    from simcore.runs.training import require_enough, train_study

    seed = study.recipe.get("run_seed", 0) if options.seed is None else options.seed
    choice = sources.choose(study, options)
    labels = labelled(records).filter(pl.col("Sense").is_not_null())
    require_enough(labels)  # before the slow preparation
    afresh = bool(options.vectors or options.wordnet)
    lacking = sources.store_values(study, choice, afresh, progress)
    labels = _with_features(study, labels, progress)
    is_left_out = not choice.imported and IMPORTED in map(source_of, labels.columns)
    left_out = ["The study's imported columns were left out, as chosen."] if is_left_out else []
    labels = choice.without_others(labels)
    max_rank = study.recipe.get("max_rank")
    result, model, used = train_study(records, labels, seed, max_rank, progress)
    covered = [replace(one, words_lacking=lacking.get(one.source)) for one in result.sources]
    result = replace(result, sources=covered, notes=result.notes + left_out)
    held_out = used.select("Head", "Tail", "Probability")
    kept = as_labels(labels, records.question).join(
        held_out, on=WORDS, how="left", maintain_order="left"
    )
    run = Run(
        study=study,
        settings={
            "seed": seed,
            **({} if records.question.is_sense else {"good": list(records.question.good)}),
            "sources": choice.as_dict(),
            "versions": {name: version(name) for name in _LIBRARIES},
        },
        result=result.as_dict(),
        labels=packed(kept),
        labels_digest=labels_digest(kept),
        model=model.as_bytes(),
        insight=diagnostics_of(used, of_first_table(study, used)).as_dict(),
    )
    progress("Saving", 0)
    with locked_study(study.pk):
        if not Study.objects.filter(pk=study.pk).exists():
            raise HeadtailError(f"{study} was deleted while it was being retrained.")
        run.number = study.runs.aggregate(last=Max("number", default=0))["last"] + 1
        run.save()
    return run


def _with_features(study: Study, labels: pl.DataFrame, progress: Progress) -> pl.DataFrame:
    """Add the features. If the table is deleted meanwhile, use those that deleting stored."""
    try:
        return features.complete(study, labels, progress)
    except (HeadtailError, OSError, ObjectDoesNotExist, IntegrityError):
        if Table.objects.filter(studies=study).exists():
            raise
    return with_features(study, labels)


def store_features(*, study: Study, progress: Progress = silent) -> None:
    """Store the features of every pair that lacks them, so that they outlive the table."""
    features.complete(study, pairs_of(study).select(WORDS), progress)


def run_of(study: Study, number: int | None = None) -> Run:
    """Return the run of that number, or the latest."""
    runs = study.runs.light()
    if run := (runs if number is None else runs.filter(number=number)).first():
        return run
    raise HeadtailError(
        f"{study} has no run {number}."
        if number is not None
        else f"{study} has no run yet. Retrain it first."
    )


def is_current(run: Run, records: Records) -> bool:
    """Whether the run had just these labels, votes and variables."""
    pairs = sources.choice_of(run).without_others(with_features(run.study, records.pairs))
    today = Records(pairs, records.judgments, records.question)
    return labels_frame(today).equals(unpacked(run.labels).drop("Probability"))


def held_out_of(run: Run) -> pl.DataFrame:
    """The pairs that the run used, each with the Probability that it got as an unseen pair."""
    columns = ["Head", "Tail", "Split", "Sense", "Ease", "Kind", "Random", "Probability"]
    return unpacked(run.labels, columns).drop_nulls("Probability")
