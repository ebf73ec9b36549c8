"""Retraining, and exporting."""

from annotate.options.common import MORE, seed_option
from simcore.defaults import THRESHOLD
from simcore.files.export import FORMATS
from simcore.options import Options, option


class Retrain(Options):
    seed: int | None = seed_option(None, unset="0, or that of the imported bundle")


class FromRun(Options):
    run: int | None = option(None, "The run's number.", least=1, unset="the latest")


class Predictions(FromRun):
    threshold: float = option(THRESHOLD, label="Keep pairs with a probability of at least", most=1)
    max_rank: int | None = option(
        None,
        "Pairs past the ranks that were sampled are marked as not validated.",
        label="Highest rank",
        least=1,
        unset="as sampled",
        group=MORE,
    )


class Bundle(FromRun):
    real_names: bool = option(
        False,
        "Keep them to move a study. Otherwise they become annotator-1, annotator-2 and so on.",
        label="Keep the annotators' names",
    )


class FileFormat(Options):
    """For forms and the API. A command tells the format from the name of its file."""

    ending: str = option("tsv", label="Format", choices=FORMATS)


# What can be exported, and the options that each takes.
EXPORTS: dict[str, type[Options]] = {
    "pairs": Options,
    "labels": Options,
    "judgments": Options,
    "rates": FromRun,
    "predictions": Predictions,
    "bundle": Bundle,
    "counts": Options,
    "table": Options,
}
