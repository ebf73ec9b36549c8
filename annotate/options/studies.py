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
        "This is the overlap. Agreement can be measured only with 2 or more. "
        "You can raise it later.",
        label="Annotators per pair",
        least=1,
        most=MOST_OVERLAP,
    )
    overlap_share: float = option(
        1,
        "For example, 0.2 is a fifth of the pairs. The other pairs get one annotator each.",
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
    train: int = option(
        TRAIN_PAIRS,
        "The models learn from these pairs.",
        label="Pairs to train on",
        most=MOST_STUDY_PAIRS,
    )
    test: int = option(
        TEST_PAIRS,
        "The models never learn from these pairs, and are rated on them.",
        label="Pairs to test on",
        most=MOST_STUDY_PAIRS,
    )
    question: Path | None = _question(f"What annotators are asked: {_QUESTIONS}", unset="sense")
    sentences: int | None = option(
        None,
        "Annotators see up to 3 sentences from the corpus, and the word's part of speech.",
        label="Example sentences per word",
        most=3,
        unset="none",
    )
    max_rank: int = option(
        MAX_RANK,
        "Pairs are drawn from this many tails at the top of each head's list.",
        label="Tails per head to draw from",
        least=1,
        group=MORE,
    )
    names: str = option(
        "auto",
        "Whether pairs with a proper name can be drawn.",
        label="Proper names",
        choices=NAME_RULES,
        group=MORE,
    )
    seed: int = seed_option(group=MORE)


class Extend(Options):
    train: int = option(100, label="Training pairs to add", least=1, most=MOST_STUDY_PAIRS)
    least_sure: bool = option(
        False, "Take the pairs that the latest run is least sure of, not random ones."
    )


class ImportLabels(Reading):
    question: Path | None = _question(
        f"What the file answers: {_QUESTIONS}", unset="the study's own, and sense for a new one"
    )
    table: Table | None = option(
        None,
        "Models learn from variables, such as a pair's rank. If the file has none, they are "
        "computed from this table.",
    )
    kind: str | None = option(
        None,
        "A model's labels are marked as model-labelled wherever they show.",
        label="Who gave these labels?",
        choices={"person": "People", "model": "A model", "imported": "Unknown"},
        unset="as the file says",
    )
    seed: int = seed_option(label="Seed for dividing the pairs into training and test pairs")


class Invite(Options):
    quota: int | None = _quota(label="Maximum pairs per annotator")


class Crowd(Options):
    crowd_quota: int | None = _quota(label="Maximum pairs per participant")
    completion_code: str = _code("Participants see this code when they finish.")
    completion_url: str = option(
        "",
        "Participants are sent to this web address when they finish.",
        label="Completion address",
        most=500,
    )


class CheckEvery(Options):
    check_every: int = option(
        10,
        "A check pair is mixed in about once in this many pairs.",
        label="Pairs per check pair",
        least=1,
        most=10_000,
    )


class Comprehension(Options):
    pass_mark: int | None = option(
        None,
        "Annotators get two tries. Leave it empty, or give 0, for no check.",
        label="Percentage of practice pairs to get right",
        most=100,
    )
    screened_out_code: str = _code(
        "Without a code, they are asked to return their submission on the crowd platform.",
        label="Code for participants who fail twice",
    )


class Asking(Options):
    question: Path | None = _question(
        f"The question, which can change until the study has answers: {_QUESTIONS}"
    )
    good: Sequence[str] = option((), "The answers that count as good.", metavar="VALUE")
    skip: bool | None = option(None, "Let annotators answer “I don't know these words”.")


class StudySettings(Comprehension, CheckEvery, Crowd, Overlap, Asking):
    """All that the `study` command changes. On the pages, each base class is a form of its own."""

    state: str | None = option(
        None, "Annotators get pairs only while the study is open.", choices=Study.State.values
    )
    guidelines: Path | None = option(None, "A file with text to add to the annotators' guide.")
    consent: Path | None = option(None, "A file with text that annotators must agree to first.")
    practice: Path | None = option(
        None,
        "A file of practice pairs, with the columns Head, Tail, Sense or Answer, and Feedback.",
    )
    check: Path | None = option(
        None, "A file of check pairs, with the columns Head, Tail, and Sense or Answer."
    )
    crowd: str | None = option(
        None, "Whether anyone can join by the crowd link.", choices=("open", "closed")
    )
    share: str | None = option(None, "Add a colleague.", metavar="RESEARCHER")
    unshare: str | None = option(None, "Remove a colleague.", metavar="RESEARCHER")
