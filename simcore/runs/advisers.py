"""Rating a language model, or any other model that judged pairs, against people."""

import polars as pl

from simcore.runs.rates import CELLS, success_rates
from simcore.runs.result import AnnotatorRates
from simcore.studies.labels import BY_MODEL, Records, labelled, valid


def labelled_by_people(records: Records) -> pl.DataFrame:
    """Return every pair as `labelled` would if no model had judged or labelled any."""
    given = pl.col("GivenAnswer", "GivenEase", "GivenKind")
    pairs = records.pairs.with_columns(pl.when(pl.col("GivenKind").ne_missing("model")).then(given))
    return labelled(Records(pairs, records.judgments.filter(~BY_MODEL), records.question))


def models_against_people(records: Records) -> list[AnnotatorRates]:
    """Give each model's five rates, on the pairs that it answered and that people labelled."""
    answers = valid(records.judgments).filter(BY_MODEL)
    labels = labelled_by_people(records).select("pair", Label="Sense").drop_nulls()
    rated = []
    for (name,), own in answers.join(labels, on="pair").group_by("Annotator"):
        rates = success_rates(own["Label"] == "good", own["Sense"] == "good")
        cells = [rates[cell] for cell in CELLS]
        rated.append(AnnotatorRates.of(cells, annotator=name, kind="model"))
    return sorted(rated, key=lambda rates: rates.annotator)


def model_labelled_notes(labels: pl.DataFrame) -> list[str]:
    """Say what a run's rates mean if some of its labels are a model's and others are not."""
    by_model = labels.filter(BY_MODEL)
    if len(by_model) in (0, len(labels)):
        return []
    train, test = (
        f"{len(by_model.filter(Split=split)):,} of {len(labels.filter(Split=split)):,}"
        for split in ("train", "test")
    )
    return [
        f"The labels are mixed: {train} training pairs and {test} test pairs are model-labelled. "
        "On those, a rate measures agreement with a model and not with people. To use people's "
        "labels alone, exclude the model and retrain."
    ]
