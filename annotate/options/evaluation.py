"""Scoring tables on gold standards."""

from collections.abc import Sequence

from annotate.models import Counts, Gold, Study, Table
from annotate.options.tables import (
    CELL_HELP,
    ROW_SUM_HELP,
    cut_off,
    measure_choices,
    weight_choices,
)
from simcore.evaluation.grid import DEFAULT_MEASURES, DEFAULT_WEIGHTS
from simcore.evaluation.kinds import PART_OF_SPEECH_HELP
from simcore.options import Options, option
from simcore.parts_of_speech import PARTS_OF_SPEECH

_SEVERAL = "Give one or more whole numbers, such as 2 4 10."


class Evaluate(Options):
    golds: Sequence[Gold] = option((), label="Gold standards", flag="gold")
    studies: Sequence[Study] = option((), label="The labels of a study", flag="labels")
    part_of_speech: str | None = option(
        None,
        PART_OF_SPEECH_HELP,
        choices={part: part.capitalize() for part in PARTS_OF_SPEECH},
        unset="each word's own tag",
    )


class Grid(Options):
    """The tables that a sweep scores. `Evaluate` says what it scores them on."""

    counts: Sequence[Counts] = option((), label="Counts to rank")
    tables: Sequence[Table] = option((), label="Existing tables to compare")
    measures: Sequence[str] = option(DEFAULT_MEASURES, choices=measure_choices, described=True)
    weights: Sequence[str] = option(DEFAULT_WEIGHTS, choices=weight_choices)
    min_cells: Sequence[int] = cut_off((), f"{CELL_HELP} {_SEVERAL}", label="Minimum counts")
    min_row_sums: Sequence[int] = cut_off(
        (), f"{ROW_SUM_HELP} {_SEVERAL}", label="Minimum word totals"
    )
