"""Retraining a study."""

import io
from importlib.metadata import version

import polars as pl
from django.db.models import Max

from annotate.models import Run, Study
from annotate.services.records import records_of
from annotate.services.sql import changing
from simcore.errors import HeadtailError
from simcore.judging.labels import labelled, standing
from simcore.progress import Progress, silent

_LIBRARIES = ("headtail", "numpy", "scikit-learn", "scipy")


def retrain(*, study: Study, seed: int = 0, progress: Progress = silent) -> Run:
    from simcore.learning.training import train

    if not 0 <= seed < 2**32:
        raise HeadtailError("A seed is a whole number from 0 to 4,294,967,295.")
    progress("Reading labels", 0)
    pairs = labelled(records_of(study))
    labels = pairs.filter(pl.col("Sense").is_not_null())
    result = train(labels, seed, progress) | {"pairs": standing(pairs)}
    labels.write_parquet(stored := io.BytesIO())
    settings = {"seed": seed, "versions": {name: version(name) for name in _LIBRARIES}}
    with changing(study.pk):
        number = study.runs.aggregate(last=Max("number", default=0))["last"] + 1
        return study.runs.create(
            number=number, settings=settings, result=result, labels=stored.getvalue()
        )


def run_of(study: Study, number: int | None = None) -> Run:
    """Return the run of that number, or the latest."""
    runs = study.runs.defer("labels")
    if run := (runs if number is None else runs.filter(number=number)).first():
        return run
    raise HeadtailError(
        f"{study} has no run {number}." if number else f"{study} has no run yet. Retrain it first."
    )
