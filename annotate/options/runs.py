"""Retraining, and exporting."""

from collections.abc import Sequence

from annotate.models import Gold, Vectors
from annotate.options.common import MORE, seed_option
from simcore.defaults import THRESHOLD
from simcore.errors import HeadtailError
from simcore.files.export import FORMATS
from simcore.options import Options, option
from simcore.parts_of_speech import PARTS_OF_SPEECH


class Retrain(Options):
    """Without vectors, a wordnet or `counts_only`, the last run's sources are used again."""

    vectors: Sequence[Vectors] = option((), label="Word vectors to learn from")
    wordnet: Gold | None = option(None, label="A wordnet to learn from")
    part_of_speech: str | None = option(
        None,
        "The part of speech under which the words are looked up in the wordnet.",
        choices={part: part.capitalize() for part in PARTS_OF_SPEECH},
        unset="each word's own",
    )
    imported: bool | None = option(
        None, label="Learn from the columns named imported:NAME", unset="as the last run, or yes"
    )
    counts_only: bool = option(False, "Learn from the table and its counts alone.")
    seed: int | None = seed_option(None, unset="0, or that of the imported bundle", group=MORE)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.counts_only and (self.vectors or self.wordnet):
            raise HeadtailError("Ask for counts only, or for vectors or a wordnet, but not both.")
        if self.wordnet and self.wordnet.kind != "wordnet":
            raise HeadtailError(f"The gold standard {self.wordnet} is not a wordnet.")
        if self.part_of_speech and not self.wordnet:
            raise HeadtailError("A part of speech applies to a wordnet. Name one too.")


class FromRun(Options):
    run: int | None = option(None, "The run's number.", least=1, unset="the latest")


class Predictions(FromRun):
    threshold: float = option(THRESHOLD, label="Keep pairs with a probability of at least", most=1)
    max_rank: int | None = option(
        None,
        "How far down each list to go. Pairs below the sampled ranks are marked as not validated.",
        label="Highest rank",
        least=1,
        unset="the highest rank that was sampled",
        group=MORE,
    )


class Bundle(FromRun):
    real_names: bool = option(
        False,
        "Keep them if you are moving the study. Otherwise they become annotator-1 and so on.",
        label="Keep the annotators' names",
    )


class FileFormat(Options):
    """For forms and the API. A command tells the format from the name of its file."""

    ending: str = option("tsv", label="Format", choices=FORMATS)
