"""The precision of the tables that a study was drawn from, estimated from its labels."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from simcore.errors import HeadtailError
from simcore.features.providers import Provider
from simcore.features.spaces import Spaces
from simcore.precision.estimator import FEWEST_OF_A_CLASS, Evidence
from simcore.precision.groups import by_table, frequency_bands
from simcore.precision.pairs import usable_labels
from simcore.precision.report import left_out_in_words
from simcore.precision.result import StudyPrecision
from simcore.precision.variables import variables_of
from simcore.progress import Progress
from simcore.studies.draw_columns import CHANCE, RANK_IN, draw_columns_in
from simcore.studies.files import WORDS
from simcore.studies.labels import Records
from simcore.tables.table import Table

MOST_SCORED = 20_000  # The model predicts a random sample of a larger population.


class Source(NamedTuple):
    """What a study was drawn from, and what else a model of it can learn from."""

    tables: Mapping[str, Table]
    # Every pair that could have been drawn, with Rank:NAME for each table and HeadFrequency.
    population: pl.DataFrame
    # Takes a table's name, and gives its spaces and the other providers of features. It is slow.
    features_of: Callable[[str], tuple[Spaces | None, Sequence[Provider]]]


class Predictions(NamedTuple):
    of_labels: np.ndarray
    of_scored: np.ndarray
    sources: list[str]


def study_precision(
    records: Records,
    drawn: pl.DataFrame,
    source: Source | None,
    is_assumed: bool,
    progress: Progress,
) -> StudyPrecision:
    """Without a `source`, the estimate rests on the labels alone.

    `drawn` has the study's pairs, with `pair`, Chance and the columns of a population. `is_assumed`
    says that they are only taken for a random sample, since their draw is not on record.
    """
    labels, pairs = usable_labels(records, drawn)
    if labels.is_empty():
        raise HeadtailError(
            "The study has no label on a pair that was drawn at random, so nothing can be "
            f"estimated. {left_out_in_words(pairs)}".strip()
        )
    known, good = source.population if source else drawn, (labels["Sense"] == "good").to_numpy()
    scored, predictions = labels.clear(), Predictions(np.zeros(len(labels)), np.empty(0), [])
    if source and min(good.sum(), (~good).sum()) >= FEWEST_OF_A_CLASS:
        scored = known.sample(min(len(known), MOST_SCORED), seed=0).sort(WORDS)
        predictions = _predict(source, labels, scored, progress)

    ranks = known.select(name for name in draw_columns_in(known.columns) if name != CHANCE)
    names = [name.removeprefix(RANK_IN) for name in ranks.columns]
    max_rank, share = int(ranks.fill_null(0).to_numpy().max()), len(scored) / len(known)
    chances, bands = labels[CHANCE].to_numpy(), frequency_bands(known)
    evidence = Evidence(good, chances, predictions.of_labels, predictions.of_scored, share)
    tables, differences = by_table(evidence, labels, scored, names, max_rank, bands)
    result = StudyPrecision(
        tables=tables,
        differences=differences,
        pairs=pairs,
        model_labelled=bool((labels["Kind"] == "model").any()),
        max_rank=max_rank or None,
        population=len(known) if source else None,
        scored=len(scored),
        sources=predictions.sources,
        notes=[],
    )
    result.notes.extend(_notes(result, is_assumed))
    return result


def _predict(
    source: Source, labels: pl.DataFrame, scored: pl.DataFrame, progress: Progress
) -> Predictions:
    """Fit a model of its own. A run's model would not do, since it has seen the labels."""
    # These load scikit-learn, which an estimate from the labels alone does without.
    from simcore.precision.cross_fitting import cross_fitted
    from simcore.runs.classifiers import Learner, kernel_ridge

    tables = source.tables
    main = max(tables, key=lambda name: tables[name].counts is not None)  # the first with counts
    spaces, providers = source.features_of(main)
    pairs = pl.concat([labels.select(scored.columns), scored], how="vertical_relaxed")
    variables = variables_of(pairs, tables, main, spaces, providers, progress)
    progress("Fitting the model", 0)
    with threadpool_limits(1):  # The matrices are too small to gain from threads.
        of_labels, of_scored = cross_fitted(
            Learner(variables.columns, kernel_ridge),
            labels.select(*WORDS, "Sense", "Ease").hstack(variables[: len(labels)]),
            scored.select(WORDS).hstack(variables[len(labels) :]),
        )
    return Predictions(of_labels, of_scored, [provider.source for provider in providers])


def _notes(result: StudyPrecision, is_assumed: bool) -> Iterator[str]:
    if result.model_labelled:
        yield (
            "These pairs are model-labelled: no person has labelled them. The estimate is the "
            "share that a model calls good. The intervals do not include that model's mistakes."
        )
    if is_assumed:
        ranks = f" up to rank {result.max_rank}" if result.max_rank else ""
        yield (
            f"The pairs are assumed to be a simple random sample of the table's pairs{ranks}. If "
            "they were chosen in another way, the estimate is not valid."
        )
    if result.pairs.tied or result.pairs.skipped:
        yield "The estimate assumes that tied and skipped pairs are good as often as the others."
    if result.population is None:
        yield "The estimate uses the labels alone, because a model would need the study's tables."
        return
    if result.scored:
        sources = " and ".join(["the tables", *result.sources])
        yield (
            f"A model was trained on the labels, with features from {sources}. It predicted "
            f"{result.scored:,} of the {result.population:,} pairs that could have been drawn. "
            "The labels show how often it is wrong, and the estimate corrects for that."
        )
    for name, table in result.tables.items():
        if not table.n:
            yield f"No pair of {name} has a label yet."
        elif table.model_weight:
            yield (
                f"For {name}, an interval this narrow would need {table.label_worth:.1f} times as "
                "many labels without the model."
            )
        else:
            yield (
                f"For {name}, the estimate uses the labels alone. The model is used only if it "
                f"helps, and only with at least {FEWEST_OF_A_CLASS} good and {FEWEST_OF_A_CLASS} "
                "bad labels."
            )
