"""Cutting a thesaurus's lists, and checking them."""

from annotate.limits import MOST_STUDY_PAIRS
from annotate.options.runs import FromRun
from simcore.defaults import MOST_TAILS, TAILS, TEST_PAIRS, THRESHOLD
from simcore.options import option


class Lists(FromRun):
    threshold: float = option(THRESHOLD, label="Lowest probability to keep", most=1)
    top: int = option(TAILS, label="Most tails per word", least=1, most=MOST_TAILS)


class Check(Lists):
    pairs: int = option(TEST_PAIRS, label="Pairs to draw", least=1, most=MOST_STUDY_PAIRS)


class Inspect(Check):
    """What the command can do besides stating the quality."""

    check: bool = option(False, "Draw a new sample from the thesaurus, as a study of its own.")
    as_table: str | None = option(
        None, "Store the lists as a table of this name, to evaluate it.", metavar="TABLE", most=64
    )
