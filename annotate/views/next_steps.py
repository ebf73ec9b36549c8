"""What people come to Headtail to do, and the next step towards each from the work they have."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.urls import reverse
from django.utils.http import urlencode

from annotate.models import Counts, Study, Table, Vectors


@dataclass
class OwnWork:
    """What a researcher can open, newest first. Studies have `has_run` and `compares_tables`."""

    studies: Sequence[Any]
    tables: Sequence[Table]
    counts: Sequence[Counts]
    vectors: Sequence[Vectors]
    has_gold: bool

    @property
    def is_empty(self) -> bool:
        return not (self.studies or self.tables or self.counts or self.vectors or self.has_gold)


@dataclass
class Step:
    text: str
    address: str


@dataclass
class Goal:
    title: str
    about: str
    guide: str  # its page in the manual
    step: Step


def goals(work: OwnWork) -> list[Goal]:
    return [
        Goal(
            "Label pairs",
            "Judge which words really are similar, and train a model on your judgments.",
            "tutorial.md",
            _towards_labelling(work),
        ),
        Goal(
            "Compare two systems",
            "Find out which system lists the better similar words, from one sample of pairs.",
            "guide-compare.md",
            _towards_comparing(work),
        ),
        Goal(
            "Build a thesaurus",
            "Let a model choose each word's similar words, and correct the entries by hand.",
            "guide-thesaurus.md",
            _towards_a_thesaurus(work),
        ),
        Goal(
            "Run a crowd study",
            "Send one link to many participants, and check the quality of their answers.",
            "guide-crowd.md",
            _towards_a_crowd(work),
        ),
        Goal(
            "Look up similar words",
            "See a word's most similar words, and the contexts that they share with it.",
            "tables.md",
            _towards_looking_up(work),
        ),
        Goal(
            "Score against a gold standard",
            "Test lists of similar words on a wordnet, association norms or similarity ratings.",
            "evaluation.md",
            _towards_scoring(work),
        ),
    ]


def _step(text: str, view: str, *names: object) -> Step:
    return Step(text, reverse(view, args=[str(name) for name in names]))


def _towards_a_table(work: OwnWork) -> Step:
    if work.counts:
        return _step(f"Build a table from {work.counts[0]}", "rank", work.counts[0])
    if work.vectors:
        return _step(f"Build a table from {work.vectors[0]}", "rank_vectors", work.vectors[0])
    return _step("Count a corpus", "count")


def _towards_a_study(work: OwnWork) -> Step:
    if work.tables:
        return _step(f"Sample pairs from {work.tables[0]}", "sample", work.tables[0])
    return _towards_a_table(work)


def _unclosed(work: OwnWork) -> list[Study]:
    return [study for study in work.studies if study.state != Study.State.CLOSED]


def _towards_labelling(work: OwnWork) -> Step:
    if studies := _unclosed(work):
        return _step(f"Continue with {studies[0]}", "study", studies[0])
    return _towards_a_study(work)


def _towards_comparing(work: OwnWork) -> Step:
    if studies := [study for study in work.studies if study.compares_tables]:
        if studies[0].judged or studies[0].ready_made:
            return _step(f"See the comparison in {studies[0]}", "precision", studies[0])
        return _step(f"Label the pairs of {studies[0]}", "study", studies[0])
    if len(work.tables) > 1:
        first, second = work.tables[:2]
        address = f"{reverse('sample', args=[first.name])}?{urlencode({'others': second.name})}"
        return Step(f"Sample pairs from {first} and {second}", address)
    if work.tables:
        return _step("Import the second system's table", "import_table")
    if work.counts or work.vectors:
        return _towards_a_table(work)
    return _step("Import the first system's table", "import_table")


def _towards_a_thesaurus(work: OwnWork) -> Step:
    studies = [study for study in work.studies if study.table_id]
    if trained := [study for study in studies if study.has_run]:
        return _step(f"Open the thesaurus of {trained[0]}", "thesaurus", trained[0])
    if studies:
        return _step(f"Label and train in {studies[0]}", "study", studies[0])
    return _towards_a_study(work)


def _towards_a_crowd(work: OwnWork) -> Step:
    if studies := _unclosed(work):
        return _step(f"Invite people to {studies[0]}", "team", studies[0])
    if work.tables or work.counts or work.vectors:
        return _towards_a_study(work)
    return _step("Import the pairs to be judged", "import_study")


def _towards_looking_up(work: OwnWork) -> Step:
    if work.tables:
        return _step(f"Look up a word in {work.tables[0]}", "table", work.tables[0])
    if work.counts or work.vectors:
        return _towards_a_table(work)
    return _step("Import word vectors", "import_vectors")


def _towards_scoring(work: OwnWork) -> Step:
    if not work.has_gold:
        return _step("Add a gold standard", "golds")
    if work.tables:
        return _step(f"Score {work.tables[0]}", "evaluate", work.tables[0])
    return _towards_a_table(work)
