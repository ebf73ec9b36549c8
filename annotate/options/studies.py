"""Making a study, filling it and changing its settings."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from annotate.limits import MOST_OVERLAP, MOST_STUDY_PAIRS
from annotate.models import Study, Table
from annotate.options.common import MORE, Reading, seed_option
from simcore.defaults import MAX_RANK, TEST_PAIRS, TRAIN_PAIRS
from simcore.options import Options, option
from simcore.terms import NAME_RULES

_quota = partial(option, None, least=1, unset="no limit")
_question = partial(option, None, metavar="QUESTION")
_QUESTIONS = "sense, relation, similarity or a TOML file."
_code = partial(option, "", most=100, metavar="CODE")


class Overlap(Options):
    overlap: int = option(
        1,
        "With 1, no agreement can be measured. You can raise it later.",
        label="Annotators for each pair",
        least=1,
        most=MOST_OVERLAP,
    )
    overlap_share: float = option(
        1,
        "Above 0 and at most 1. The other pairs get one annotator each.",
        label="Share of pairs given to more than one annotator",
        least=0.001,
        most=1,
        group=MORE,
    )


class SampleTables(Options):
    """How the command takes the `table` and `others` of `Sample`."""

    tables: Sequence[Table] = option(
        help="The table to draw from. Repeat it to compare up to ten tables in one blind study.",
        flag="table",
        commas=True,
    )


class Sample(Overlap):
    table: Table = option(help="The table to draw from, which also gives the pairs' variables.")
    others: Sequence[Table] = option(
        (),
        "Pairs are drawn from the heads that all the tables have. Annotators cannot tell which "
        "table a pair is from.",
        label="Compare with",
    )
    train: int = option(TRAIN_PAIRS, label="Pairs to train on", most=MOST_STUDY_PAIRS)
    test: int = option(TEST_PAIRS, label="Pairs to test on", most=MOST_STUDY_PAIRS)
    question: Path | None = _question(f"What annotators are asked: {_QUESTIONS}", unset="sense")
    sentences: int | None = option(
        None,
        "Up to 3 from the corpus, shown with the word's part of speech.",
        label="Example sentences for each word",
        most=3,
        unset="none",
    )
    max_rank: int = option(MAX_RANK, label="Highest rank to draw from", least=1, group=MORE)
    names: str = option(
        "auto", "Which words to leave out as names.", choices=NAME_RULES, group=MORE
    )
    seed: int = seed_option(group=MORE)


class Extend(Options):
    train: int = option(100, label="Pairs to add", least=1, most=MOST_STUDY_PAIRS)
    least_sure: bool = option(
        False, "Take the pairs that the latest run is least sure of, not random ones."
    )


class ImportLabels(Reading):
    question: Path | None = _question(
        f"What the file answers: {_QUESTIONS}", unset="the study's own, and sense for a new one"
    )
    table: Table | None = option(
        None, "The table to take the pairs' variables from, if the file has none."
    )
    kind: str | None = option(
        None,
        "A model's labels are marked as model-labelled wherever they show.",
        label="Who gave these labels?",
        choices={"person": "People", "model": "A model", "imported": "Unknown"},
        unset="as the file says",
    )
    seed: int = seed_option(label="Seed for drawing a missing Split")


class Invite(Options):
    quota: int | None = _quota(label="Most pairs for each")


class Crowd(Options):
    crowd_quota: int | None = _quota(label="Most pairs for each participant")
    completion_code: str = _code("Shown to participants who finish.")
    completion_url: str = option(
        "", "Participants who finish are sent there.", label="Completion address", most=500
    )


class CheckEvery(Options):
    check_every: int = option(10, label="Pairs per check pair", least=1, most=10_000)


class Comprehension(Options):
    pass_mark: int | None = option(
        None,
        "Annotators get two tries. With 0 there is no check.",
        label="Pass mark, in percent of the practice pairs",
        most=100,
    )
    screened_out_code: str = _code(
        "Without one, they are told to return their submission.",
        label="Code for participants who fail twice",
    )


class Asking(Options):
    question: Path | None = _question(f"Until the study has answers: {_QUESTIONS}")
    good: Sequence[str] = option((), "The answers that count as good.", metavar="VALUE")
    skip: bool | None = option(None, "Offer “I don't know these words” on one key.")


class StudySettings(Comprehension, CheckEvery, Crowd, Overlap, Asking):
    """All that the `study` command changes. On the pages, each base class is a form of its own."""

    state: str | None = option(None, choices=Study.State.values)
    guidelines: Path | None = option(None, "Text to add to the guide.")
    consent: Path | None = option(None, "Text that annotators must agree to first.")
    practice: Path | None = option(None, "Practice pairs: Head, Tail, Sense or Answer, Feedback.")
    check: Path | None = option(None, "Check pairs: Head, Tail, and Sense or Answer.")
    crowd: str | None = option(
        None, "The link that anyone can join by.", choices=("open", "closed")
    )
    share: str | None = option(None, "Add a colleague.", metavar="RESEARCHER")
    unshare: str | None = option(None, "Remove a colleague.", metavar="RESEARCHER")
