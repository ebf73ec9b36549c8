"""The results of estimating precision. Pages read them without loading a numeric library."""

from dataclasses import dataclass

from simcore.results import Result


@dataclass(frozen=True)
class LabelsOnly(Result):
    precision: float | None
    interval: list[float] | None


@dataclass(frozen=True)
class Precision(Result):
    """The share of good pairs in a group with `n` labels, and its 95% interval. None if n is 0."""

    precision: float | None
    interval: list[float] | None
    n: int
    labels_only: LabelsOnly
    model_weight: float  # 0 if the estimate rests on the labels alone
    label_worth: float  # Without the model, this many times the labels would be needed.


@dataclass(frozen=True)
class Difference(Result):
    """The precision of `a` minus that of `b`. The interval allows for the other comparisons."""

    a: str
    b: str
    difference: float
    interval: list[float]
    more_labels: int | None  # that would likely settle it; None if the interval excludes 0


@dataclass(frozen=True)
class Comparison(Result):
    tables: dict[str, Precision]
    differences: list[Difference]


@dataclass(frozen=True)
class TablePrecision(Precision):
    by_rank: dict[str, Precision]
    by_frequency: dict[str, Precision]  # of the head; empty without counts


@dataclass(frozen=True)
class PairsUsed(Result):
    """How many of a study's pairs entered the estimate, and why the others did not."""

    used: int
    unjudged: int
    tied: int
    skipped: int  # by all who saw them
    not_random: int
    outside: int  # not among the pairs that the precision is a share of
    model_labelled: int  # left out, since people have labelled too


@dataclass(frozen=True)
class StudyPrecision(Result):
    tables: dict[str, TablePrecision]
    differences: list[Difference]
    pairs: PairsUsed
    model_labelled: bool  # whether the labels themselves are a model's
    max_rank: int | None
    population: int | None  # the pairs that could have been drawn, if the tables are at hand
    scored: int  # how many of them the model predicted
    sources: list[str]  # that the model learnt from, besides the tables
    notes: list[str]
