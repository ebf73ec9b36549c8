"""What can be taken away, as frames."""

import polars as pl

from annotate.models import Counts, Run, Study, Table
from annotate.services.records import records_of
from annotate.services.runs import run_of
from simcore.judging.labels import judgments_frame, labels_frame


def frame_of(what: str, source: Study | Counts | Table, run: int | None = None) -> pl.DataFrame:
    if isinstance(source, Counts):
        from simcore.counting.files import counts_frame

        return counts_frame(source.open())
    if isinstance(source, Table):
        from simcore.similarity.files import table_frame

        return table_frame(source.open())
    if what == "labels":
        return labels_frame(records_of(source))
    if what == "judgments":
        return judgments_frame(records_of(source, notes=True))
    return rates_frame(run_of(source, run))


def rates_frame(run: Run) -> pl.DataFrame:
    """One row for each model and set. An undefined rate is null."""
    result = run.result
    model_labelled = any(split["model_labelled"] for split in result["pairs"].values())
    rows = [
        {
            "model": model,
            "split": split,
            "subset": subset,
            **rates,
            "recommended": model == result["recommended"],
            "model_labelled": model_labelled,
        }
        for model, splits in result["models"].items()
        for split, subsets in splits.items()
        for subset, rates in subsets.items()
    ]
    return pl.DataFrame(rows, infer_schema_length=None)
