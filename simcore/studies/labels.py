"""How a pair's judgments make its label."""

from dataclasses import dataclass

import polars as pl

from simcore.results import Result
from simcore.studies.questions import SENSE, Question
from simcore.studies.validity import fills_no_place, is_void
from simcore.terms import EVERY_VARIABLE, SPLITS, WHOLE_VARIABLES, variables_in

PAIR = ["Head", "Tail", "Split"]
VOTES = ["Judgments", "Good", "Bad", "Sure"]
MARKS = ["Slip", "Excluded", "Late", "Revoked", "Skipped"]
JUDGMENT_NOTES = ["Time", "Ms", "Sequence", "Guidelines", "Kind", *MARKS]
LABEL_COLUMNS = [
    *PAIR,
    "Answer",
    "Sense",
    "Ease",
    *EVERY_VARIABLE,
    *VOTES,
    "Kind",
    "Ruling",
    "Random",
]
JUDGMENT_COLUMNS = [
    *PAIR,
    "Answer",
    "Sense",
    "Ease",
    "Annotator",
    *JUDGMENT_NOTES,
    "Ruling",
    "Random",
]
JUDGMENT_COLUMNS += EVERY_VARIABLE
VOID = is_void(
    skipped=pl.col("Skipped"),
    slip=pl.col("Slip"),
    excluded=pl.col("Excluded"),
    revoked=pl.col("Revoked"),
)
BY_MODEL = pl.col("Kind").eq_missing("model")
FILLS_A_PLACE = ~fills_no_place(void=VOID, by_model=BY_MODEL)
# A label takes the last of these kinds that any of its votes has.
_KINDS = pl.Enum(["person", "imported", "model"])


@dataclass
class Records:
    """All that a study has gathered, apart from practice and check pairs.

    `pairs` has pair (a key), Head, Tail, Split, Random, Wanted, Ruling, the ready-made label as
    GivenAnswer, GivenEase and GivenKind, and any variables. `judgments` has pair, Annotator,
    Answer, Sense, Ease and the `JUDGMENT_NOTES`. A Ruling is one of the question's answers.
    """

    pairs: pl.DataFrame
    judgments: pl.DataFrame
    question: Question = SENSE

    def __repr__(self) -> str:
        return f"<Study: {len(self.pairs):,} pairs, {len(self.judgments):,} judgments>"


def senses_of(answers: pl.Series, question: Question) -> pl.Series:
    """Return good or bad for each answer."""
    senses = {answer: question.sense_of(answer) for answer in answers.drop_nulls().unique()}
    return answers.replace_strict(senses, default=None, return_dtype=pl.String).alias("Sense")


def valid(judgments: pl.DataFrame) -> pl.DataFrame:
    return judgments.filter(~VOID)


def is_peer() -> pl.Expr:
    """The judgments to compare annotators on: people's, or models' if there are no others."""
    return FILLS_A_PLACE | (~VOID & ~FILLS_A_PLACE.any())


def voting(records: Records) -> pl.DataFrame:
    """The judgments that make labels: people's, and models' on pairs that no person judged."""
    judgments = valid(records.judgments)
    if not judgments.select(BY_MODEL.any()).item():
        return judgments
    has_ready_made = pl.col("GivenAnswer").is_not_null() & pl.col("GivenKind").ne_missing("model")
    by_people = pl.concat(
        [judgments.filter(~BY_MODEL)["pair"], records.pairs.filter(has_ready_made)["pair"]]
    )
    return judgments.filter(~BY_MODEL | ~pl.col("pair").is_in(by_people.implode()))


def _combined_answer(question: Question) -> pl.Expr:
    """The answer that a pair's judgments give together, from the columns that count each answer."""
    counts = [pl.col(f"votes {place}") for place in range(len(question.values))]
    total, values = pl.sum_horizontal(counts), question.values
    if question.level == "interval":
        mean = pl.sum_horizontal(n * float(v) for n, v in zip(counts, values, strict=True)) / total
        mean = mean.round(6)
        exact = {number: value for value, number in question.numbers.items()}
        return mean.replace_strict(exact, default=mean.cast(pl.String), return_dtype=pl.String)
    if question.level == "ordinal":
        is_chosen = [2 * pl.sum_horizontal(counts[: k + 1]) >= total for k in range(len(counts))]
    else:
        is_chosen = [
            n > pl.max_horizontal(counts[:k] + counts[k + 1 :]) for k, n in enumerate(counts)
        ]
    return pl.coalesce(
        pl.when(chosen).then(pl.lit(v)) for chosen, v in zip(is_chosen, values, strict=True)
    )


def labelled(records: Records) -> pl.DataFrame:
    """Return every pair with its votes and, where it has a label, Answer, Sense, Ease and Kind.

    A nominal answer is the one with the most votes, and a tie gives none. An ordinal answer is the
    median, or the lower of the two middle ones. An interval answer is the mean. Sense follows from
    the answer. The label is sure when all agree on Sense and over half were sure.

    A ruling overrides the votes and is unsure. A ready-made label stands only on a pair without
    valid judgments by people. `validity` says which judgments count.
    """
    question = records.question
    counts = {f"votes {k}": (pl.col("Answer") == v).sum() for k, v in enumerate(question.values)}
    votes = (
        voting(records)
        .group_by("pair")
        .agg(
            Judgments=pl.len(),
            Good=(pl.col("Sense") == "good").sum(),
            Bad=(pl.col("Sense") == "bad").sum(),
            Sure=(pl.col("Ease") == "sure").sum(),
            with_ease=pl.col("Ease").count(),
            Kind=pl.col("Kind").cast(_KINDS).max().cast(pl.String),
            **counts,
        )
        .with_columns(voted=_combined_answer(question))
        .drop(counts)
    )
    pairs = records.pairs.join(votes, on="pair", how="left", maintain_order="left")
    pairs = pairs.with_columns(pl.col(*VOTES, "with_ease").fill_null(0).cast(pl.Int64))
    total, good, bad, sure = map(pl.col, VOTES)
    ruled, unvoted = pl.col("Ruling").is_not_null(), total == 0
    ease = (
        pl.when(ruled).then(pl.lit("unsure" if question.ease else None, pl.String))
        .when(unvoted).then("GivenEase")
        .when(pl.col("voted").is_null() | pl.lit(not question.ease)).then(None)
        .when((good > 0) & (bad > 0)).then(pl.lit("unsure"))
        .when(2 * sure > total).then(pl.lit("sure"))
        .when(pl.col("with_ease") > 0).then(pl.lit("unsure"))
    )  # fmt: skip
    pairs = pairs.with_columns(
        Answer=pl.coalesce("Ruling", pl.when(unvoted).then("GivenAnswer").otherwise("voted")),
        Ease=ease,
        Kind=pl.coalesce("Kind", "GivenKind", pl.when(ruled).then(pl.lit("person"))),
    ).drop("with_ease", "voted")
    return pairs.with_columns(senses_of(pairs["Answer"], question))


@dataclass(frozen=True)
class PairCounts(Result):
    """How many pairs have a label, and why the others have none."""

    pairs: int
    labelled: int
    unjudged: int
    short: int  # judged, but by fewer annotators than wanted
    tied: int
    adjudicated: int
    model_labelled: int
    not_random: int  # labelled, and chosen by a model instead of at random


def count_pairs(pairs: pl.DataFrame) -> PairCounts:
    """Count pairs as `labelled` returns them."""
    total, has_label = pl.col("Judgments"), pl.col("Sense").is_not_null()
    counts = pairs.select(
        pairs=pl.len(),
        labelled=has_label.sum(),
        unjudged=((total == 0) & ~has_label).sum(),
        short=((total > 0) & (total < pl.col("Wanted"))).sum(),
        tied=((total > 0) & ~has_label).sum(),
        adjudicated=pl.col("Ruling").count(),
        model_labelled=(has_label & (pl.col("Kind") == "model")).sum(),
        not_random=(has_label & ~pl.col("Random")).sum(),
    )
    return PairCounts(**counts.row(0, named=True))


def count_by_split(pairs: pl.DataFrame) -> dict[str, PairCounts]:
    return {split: count_pairs(pairs.filter(Split=split)) for split in SPLITS}


def _exported(rows: pl.DataFrame, columns: list[str], question: Question) -> pl.DataFrame:
    """Leave out the variables that no row has, and Answer where it would only repeat Sense."""
    variables = [name for name in variables_in(rows.columns) if rows[name].count()]
    left_out = {*EVERY_VARIABLE, "Answer"} if question.is_sense else set(EVERY_VARIABLE)
    names = [name for name in columns if name in variables or name not in left_out]
    # The features from vectors, wordnets and the user's own columns come last.
    return rows.select(*dict.fromkeys([*names, *variables])).cast(
        {name: pl.Int64 if name in WHOLE_VARIABLES else pl.Float64 for name in variables}
    )


def labels_frame(records: Records) -> pl.DataFrame:
    """One row for each labelled pair."""
    return as_labels(labelled(records).filter(pl.col("Sense").is_not_null()), records.question)


def as_labels(pairs: pl.DataFrame, question: Question) -> pl.DataFrame:
    """Give labelled pairs the columns of an export."""
    return _exported(pairs, LABEL_COLUMNS, question)


def judgments_frame(records: Records) -> pl.DataFrame:
    """One row for each judgment, valid or not. A ready-made label's row has no Annotator."""
    given = records.pairs.filter(pl.col("GivenAnswer").is_not_null())
    given = given.select("pair", Answer="GivenAnswer", Ease="GivenEase", Kind="GivenKind")
    given = given.with_columns(
        senses_of(given["Answer"], records.question), **dict.fromkeys(MARKS, False)
    )
    rows = pl.concat([records.judgments, given], how="diagonal")
    rows = records.pairs.join(rows, on="pair", maintain_order="left_right")
    return _exported(rows, JUDGMENT_COLUMNS, records.question)
