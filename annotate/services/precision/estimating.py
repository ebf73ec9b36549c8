"""Estimating the precision of a study's tables from its labels."""

import json
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl
from django.utils import timezone
from threadpoolctl import threadpool_limits

from annotate.models import PrecisionEstimate, Study, StudyTable
from annotate.services.runs.features import spaces_of
from annotate.services.runs.sources import Choice, choice_of, providers_of
from annotate.services.sql import locked_study
from annotate.services.studies.population import Draw, draw_of, population_frame
from annotate.services.studies.records import records_of
from simcore.errors import HeadtailError
from simcore.precision.estimator import FEWEST_OF_A_CLASS, Evidence
from simcore.precision.groups import by_table, frequency_bands
from simcore.precision.pairs import usable_labels
from simcore.precision.report import pairs_in_words
from simcore.precision.result import StudyPrecision
from simcore.precision.variables import variables_of
from simcore.progress import Progress, silent
from simcore.runs.digest import labels_digest
from simcore.studies.draw_columns import CHANCE, RANK_IN
from simcore.studies.files import WORDS
from simcore.studies.labels import labelled

MOST_SCORED = 20_000  # The model predicts a random sample of a larger population.


class Predictions(NamedTuple):
    of_labels: np.ndarray
    of_scored: np.ndarray
    sources: list[str]


def estimate(*, study: Study, progress: Progress = silent) -> PrecisionEstimate:
    """Estimate from today's labels, and store the result in place of the last."""
    progress("Reading labels", 0)
    records, draw = records_of(study, ()), draw_of(study)
    labels, pairs = usable_labels(records, draw.pairs)
    if labels.is_empty():
        raise HeadtailError(
            f"{study} has no label on a pair that was drawn at random. {pairs_in_words(pairs)}"
        )
    population, good = population_frame(study), (labels["Sense"] == "good").to_numpy()
    scored, predictions = labels.clear(), Predictions(np.zeros(len(labels)), np.empty(0), [])
    if population is not None and min(good.sum(), (~good).sum()) >= FEWEST_OF_A_CLASS:
        scored = population.sample(min(len(population), MOST_SCORED), seed=0).sort(WORDS)
        predictions = _predict(study, draw.tables, labels, scored, progress)

    known = draw.pairs if population is None else population
    names = [table.name for table in draw.tables]
    ranks = known.select(RANK_IN + name for name in names).fill_null(0).to_numpy()
    max_rank, share = int(ranks.max()), len(scored) / len(known)
    chances = labels[CHANCE].to_numpy()
    evidence = Evidence(good, chances, predictions.of_labels, predictions.of_scored, share)
    tables, differences = by_table(
        evidence, labels, scored, names, max_rank, frequency_bands(known)
    )
    result = StudyPrecision(
        tables=tables,
        differences=differences,
        pairs=pairs,
        model_labelled=bool((labels["Kind"] == "model").any()),
        max_rank=max_rank or None,
        population=None if population is None else len(population),
        scored=len(scored),
        sources=predictions.sources,
        notes=[],
    )
    result.notes.extend(_notes(result, draw))
    values = {
        "created": timezone.now(),
        "result": json.dumps(result.as_dict()),
        "labels_digest": labels_digest(labelled(records)),
    }
    progress("Saving", 0)
    with locked_study(study.pk):
        if not Study.objects.filter(pk=study.pk).exists():
            raise HeadtailError(f"{study} was deleted while its precision was being estimated.")
        return PrecisionEstimate.objects.update_or_create(study=study, defaults=values)[0]


def _predict(
    study: Study,
    drawn_from: list[StudyTable],
    labels: pl.DataFrame,
    scored: pl.DataFrame,
    progress: Progress,
) -> Predictions:
    """Fit a model of its own, with the latest run's sources. A run's model has seen the labels."""
    # These load scikit-learn, which an estimate from the labels alone does without.
    from simcore.precision.cross_fitting import cross_fitted
    from simcore.runs.classifiers import Learner, kernel_ridge

    tables = {one.name: one.table for one in drawn_from if one.table}
    main = max(tables, key=lambda name: tables[name].counts is not None)  # the first with counts
    spaces, run = spaces_of(tables[main], progress), study.runs.light().first()
    providers = providers_of(choice_of(run) if run else Choice(), tables[main], spaces)
    pairs = pl.concat([labels.select(scored.columns), scored], how="vertical_relaxed")
    opened = {name: table.open() for name, table in tables.items()}
    variables = variables_of(pairs, opened, main, spaces, providers, progress)
    progress("Fitting the model", 0)
    with threadpool_limits(1):  # The matrices are too small to gain from threads.
        of_labels, of_scored = cross_fitted(
            Learner(variables.columns, kernel_ridge),
            labels.select(*WORDS, "Sense", "Ease").hstack(variables[: len(labels)]),
            scored.select(WORDS).hstack(variables[len(labels) :]),
        )
    return Predictions(of_labels, of_scored, [provider.source for provider in providers])


def _notes(result: StudyPrecision, draw: Draw) -> Iterator[str]:
    if result.model_labelled:
        yield (
            "Model-labelled: no person has labelled these pairs. This is the share that a model "
            "calls good, and the intervals do not allow for its mistakes."
        )
    if draw.is_assumed:
        ranks = f" up to rank {result.max_rank}" if result.max_rank else ""
        yield (
            "Pairs were imported, and are assumed to be a simple random sample of the table's "
            f"pairs{ranks}. If they were chosen in another way, the estimate does not hold."
        )
    if result.pairs.tied or result.pairs.skipped:
        yield "The estimate assumes that tied and skipped pairs are good as often as the others."
    if result.population is None:
        yield "The estimate rests on the labels alone, because a model needs the study's tables."
        return
    if result.scored:
        sources = " and ".join(["the tables", *result.sources])
        yield (
            f"A model learnt from the labels with {sources}, and predicted {result.scored:,} of "
            f"the {result.population:,} pairs that could have been drawn. The labels correct its "
            "errors."
        )
    for name, table in result.tables.items():
        if not table.n:
            yield f"No pair of {name} has a label yet."
        elif table.model_weight:
            yield f"For {name}, the model makes each label worth {table.label_worth:.1f} labels."
        else:
            yield (
                f"For {name}, the estimate rests on the labels alone. The model is used only if it "
                f"helps, and with at least {FEWEST_OF_A_CLASS} good and {FEWEST_OF_A_CLASS} bad "
                "labels."
            )
