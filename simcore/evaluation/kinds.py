"""The kinds of gold standard. Commands, forms, pages and reports all read this one table.

Classes and readers are given by name, so that importing this module loads no numeric library.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from simcore.evaluation.scores import (
    AssociationScores,
    LabelScores,
    RatingScores,
    Scores,
    WordnetScores,
)
from simcore.evaluation.sources import Paths, as_paths, data_files
from simcore.progress import Progress

if TYPE_CHECKING:
    from simcore.files.rows import Rows


@dataclass(frozen=True, kw_only=True)
class Kind:
    """How the results on one kind of gold standard are reported."""

    name: str
    title: str
    unit: str  # what coverage is a share of
    scores: type[Scores]
    coverage_text: str  # filled in from a result's `Match`
    legend: str
    row_heading: str
    counted: str = "Pairs"  # what a score's n counts
    has_bands: bool = False  # Each band of frequency rests on its own number of pairs.
    bias: str = ""  # why such scores can never show which table is best


@dataclass(frozen=True, kw_only=True)
class FileKind(Kind):
    """A kind of gold standard that is read from files and stored."""

    purpose: str
    files_help: str
    gold_class: str
    one_file: bool = False  # Otherwise several files make one gold standard.
    # The function that reads one file's rows. Wordnets have none, since they are not tables.
    rows_function: str | None = None

    @property
    def is_table(self) -> bool:
        return self.rows_function is not None

    @property
    def rows_reader(self) -> "Callable[..., Rows]":
        return resolve_name(f"simcore.evaluation.{self.rows_function}")

    @property
    def gold(self) -> Any:
        """The subclass of `Gold`."""
        return resolve_name(f"simcore.evaluation.{self.gold_class}")

    def sources(self, paths: Paths) -> list[Path]:
        """Expand patterns, and folders of tables."""
        return data_files(paths) if self.is_table else as_paths(paths)

    def read(
        self, paths: list[Path], encoding: str | None, header: bool | None, progress: Progress
    ) -> Any:
        reader = resolve_name(f"simcore:read_{self.name}")
        if not self.is_table:
            return reader(paths, progress)
        progress(f"Reading the {self.name}", 0)
        return reader(paths[0] if self.one_file else paths, encoding, header)


PART_OF_SPEECH_HELP = (
    "On a wordnet, look every word up as this part of speech. By default each word's own tag "
    "decides, and a word without a tag is treated as a noun."
)
_PAIRS_COVERED = (
    "{matched:,} of {total:,} pairs have a score (coverage {share}). The table has "
    "{words_matched:,} of their {words:,} words."
)

ASSOCIATIONS = FileKind(
    name="associations",
    title="Association norms",
    unit="cues",
    scores=AssociationScores,
    coverage_text="{matched:,} of {total:,} cues have a list (coverage {share}). Of their "
    "{tails:,} tails, {tails_known:,} occur anywhere in the norms.",
    legend="A cue is a word that people were asked to respond to. Precision is the share of the "
    "first k words on its list that they gave as responses.",
    row_heading="Tails",
    counted="Cues",
    purpose="These are the words that people think of when they see a cue word. A table scores "
    "well if its lists begin with the same words.",
    files_help="Each row has a cue and a response, or a cue, R1, R2 and R3, as in the USF norms "
    "and Small World of Words. Several files are read as one set.",
    gold_class="associations:Associations",
    rows_function="associations:association_rows",
)
WORDNET = FileKind(
    name="wordnet",
    title="Wordnet",
    unit="heads",
    scores=WordnetScores,
    coverage_text="{matched:,} of the table's {total:,} heads are in the wordnet (coverage "
    "{share}).",
    legend="Each head is paired with its first k tails of the same part of speech. A relation's "
    "score is the share of these pairs that have the relation. Wu–Palmer says how close two words "
    "are in the wordnet, from 0 to 1. High, middle and low are bands of word frequency.",
    row_heading="Frequency, tails",
    has_bands=True,
    purpose="A wordnet shows how often a word's list begins with its synonyms, hypernyms, "
    "hyponyms or co-hyponyms.",
    files_help="The format is WN-LMF, as .xml, .xml.gz, .xml.xz or a tar archive. If the wordnet "
    "extends another, "
    "or borrows its relations as the Finnish and Dutch ones do, give that one too.",
    gold_class="wordnet:Wordnet",
)
RATINGS = FileKind(
    name="ratings",
    title="Similarity ratings",
    unit="pairs",
    scores=RatingScores,
    coverage_text=_PAIRS_COVERED,
    legend="Spearman's ρ runs from −1 to 1. A higher value is better, whatever the table's "
    "measure.",
    row_heading="Scored on",
    purpose="These are pairs of words that people have rated for similarity. A table scores well "
    "if it puts the pairs in the same order.",
    files_help="Each row has two words and their mean rating, or a rating from each rater, as in "
    "WordSim-353, MEN, SimLex-999 and FinnSim.",
    gold_class="pairs:Ratings",
    rows_function="ratings:rating_rows",
    one_file=True,
)
LABELS = Kind(
    name="labels",
    title="A study's labels",
    unit="pairs",
    scores=LabelScores,
    coverage_text=_PAIRS_COVERED,
    legend="AUC (the area under the ROC curve) is the chance that a good pair scores better than "
    "a bad one. Guessing gives 0.5. “Sure” uses only the labels of which annotators were sure.",
    row_heading="Labels",
    bias="a study's pairs are sampled from a table's own lists, so the comparison is not fair",
)

FILE_KINDS = {kind.name: kind for kind in (ASSOCIATIONS, WORDNET, RATINGS)}
GOLD_KINDS: dict[str, Kind] = {**FILE_KINDS, LABELS.name: LABELS}
