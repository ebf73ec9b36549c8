"""Comparing a file's rows with a study: what they would add to it, and what it must refuse."""

from dataclasses import dataclass

import polars as pl

from annotate.models import Study, Table
from annotate.services.studies.examples import having_examples
from annotate.services.studies.pairs import check_pair_count
from annotate.services.studies.records import records_of, rulings_frame
from simcore.errors import HeadtailError
from simcore.files.rows import Rows
from simcore.studies.answers import SKIP
from simcore.studies.contents import IS_JUDGMENT, IS_LABEL, annotators_in, pairs_in
from simcore.studies.example_columns import EXAMPLE_COLUMNS, from_columns
from simcore.studies.files import WORDS, assign_splits, item_key
from simcore.studies.labels import Records
from simcore.studies.questions import Question
from simcore.studies.variables import completed_from, contradicts, variables_from
from simcore.terms import FEATURES, VARIABLES, variables_in

_HAS_VARIABLES = pl.any_horizontal(pl.col(*VARIABLES).is_not_null())


@dataclass
class Additions:
    """What a file has that the study lacks. A row's `pair` is null if its pair is new."""

    pairs: pl.DataFrame  # with Split, Random, the ready-made label, the variables and Examples
    labels: pl.DataFrame  # ready-made ones, for stored pairs
    variables: pl.DataFrame  # all of them, for the stored pairs that gain any
    examples: pl.DataFrame  # for the stored pairs that have none
    rulings: pl.DataFrame
    annotators: pl.DataFrame  # all in the file, with Kind and Excluded
    judgments: pl.DataFrame
    slips: pl.DataFrame
    splits_drawn: int
    without_variables: int
    unanswered: int  # rows that name an annotator, but have no answer
    on_control_pairs: int  # judgments of practice and check pairs, which are left out
    own_labels: int  # labels that repeat the study's own judgments or rulings, and are left out
    is_recomputed: bool  # the table's variables replaced the file's


def additions(rows: Rows, study: Study, table: Table | None, seed: int) -> Additions:
    """Raise if the rows contradict the study. `table` gives the variables, and may be new to it."""
    stored = records_of(study)
    if table and not study.table:
        _refuse_another_table(study, stored.pairs, table)
    on_control_pairs = _drop_control_pairs(rows, study)
    splits_drawn = assign_splits(rows, stored.pairs, seed)
    unanswered = len(rows.frame.filter(pl.col("Annotator") != "", pl.col("Answer").is_null()))
    _join_stored(rows, study, stored)
    rulings = rulings_frame(study)
    own_labels = _drop_own_labels(rows, stored.judgments, rulings, study.question)
    _refuse_overwriting(rows)

    pairs, is_recomputed = _pairs_in(rows, table)
    new = pairs.filter(pl.col("pair").is_null())
    check_pair_count(len(stored.pairs) + len(new))
    old = pairs.join(stored.pairs, on="pair", suffix="_stored")
    gains = [pl.col(name).is_not_null() & pl.col(f"{name}_stored").is_null() for name in VARIABLES]
    merged = old.select(
        "pair",
        *(pl.coalesce(f"{name}_stored", name).alias(name) for name in VARIABLES),
        gains=pl.any_horizontal(gains),
    )
    judgments = rows.frame.filter(IS_JUDGMENT).drop(
        *variables_in(rows.frame.columns), *EXAMPLE_COLUMNS
    )
    return Additions(
        pairs=new,
        labels=old.filter(pl.col("GivenAnswer_stored").is_null()).drop_nulls("GivenAnswer"),
        variables=merged.filter("gains"),
        examples=_without_examples(study, old.drop_nulls("Examples")),
        # A ruling that was withdrawn in the study stays withdrawn.
        rulings=pairs.drop_nulls("Ruling").join(
            rulings, on="pair", how="anti", maintain_order="left"
        ),
        annotators=annotators_in(judgments),
        judgments=judgments.filter(pl.col("stored_answer").is_null()),
        slips=judgments.filter("Slip", ~pl.col("stored_slip").fill_null(False)),
        splits_drawn=splits_drawn,
        without_variables=sum(len(part.filter(~_HAS_VARIABLES)) for part in (new, merged)),
        unanswered=unanswered,
        on_control_pairs=on_control_pairs,
        own_labels=own_labels,
        is_recomputed=is_recomputed,
    )


def _without_examples(study: Study, pairs: pl.DataFrame) -> pl.DataFrame:
    if pairs.is_empty():
        return pairs
    having = having_examples(study.pairs.all()).values_list("id", flat=True)
    return pairs.filter(~pl.col("pair").is_in(list(having)))


def _refuse_another_table(study: Study, pairs: pl.DataFrame, table: Table) -> None:
    """Runs were trained on the study's variables, so a table must give the same values."""
    own = pairs.filter(_HAS_VARIABLES)
    found = variables_from(table.open(), own)
    if contradicts(own, found) or len(found.filter(~_HAS_VARIABLES)):
        raise HeadtailError(
            f"The variables of {study} did not come from the table {table}. To use {table}, "
            "export the study and import it under a new name, with that table."
        )


def _drop_control_pairs(rows: Rows, study: Study) -> int:
    """An annotator's own file cannot tell a check pair from the others, so its rows are skipped."""
    known = study.control_pairs.values_list("head", "tail")
    if not known:
        return 0
    key = item_key(study.question)
    keys = pl.DataFrame(list(known), WORDS, orient="row").select(key).to_series()
    is_known = key.is_in(keys.to_list())
    rows.forbid(
        is_known & (pl.col("Annotator") == ""),
        "{Head} and {Tail} are a practice or check pair, and nobody may meet a pair twice.",
    )
    before, rows.frame = len(rows.frame), rows.frame.filter(~is_known)
    return before - len(rows.frame)


def _join_stored(rows: Rows, study: Study, stored: Records) -> None:
    """Give each row its pair's id, and what the study already has in its place."""
    given = stored.pairs.select(
        "pair", Annotator=pl.lit(""), stored_answer="GivenAnswer", stored_ease="GivenEase"
    )
    judged = stored.judgments.select(
        "pair",
        "Annotator",
        stored_answer=pl.col("Answer").fill_null(SKIP),
        stored_ease="Ease",
        stored_slip="Slip",
    )
    kinds = pl.DataFrame(
        list(study.annotators.values_list("name", "kind")),
        {"Annotator": pl.String, "stored_kind": pl.String},
        orient="row",
    )
    for frame, key in (
        (stored.pairs.select(*WORDS, "pair", stored_ruling="Ruling"), WORDS),
        (pl.concat([given, judged], how="diagonal"), ["pair", "Annotator"]),
        (kinds, ["Annotator"]),
    ):
        rows.frame = rows.frame.join(frame, on=key, how="left", maintain_order="left")


def _drop_own_labels(
    rows: Rows, judgments: pl.DataFrame, rulings: pl.DataFrame, question: Question
) -> int:
    """Leave out the labels that may have been exported from the study's own answers.

    As ready-made labels they would outlive those answers: an exclusion, a slip or a withdrawn
    ruling would not take them away. A model's judgments export as a model's labels.
    """
    labels = rows.frame.with_row_index("row").select("row", "pair", "Answer", "Kind", "Annotator")
    answers = pl.concat(
        [
            judgments.select("pair", "Answer", by_model=pl.col("Kind") == "model"),
            rulings.select("pair", Answer="Ruling", by_model=False),
        ]
    )
    labels = labels.filter(IS_LABEL)
    if question.level == "interval":
        # The mean of any of a pair's answers lies between the lowest and the highest.
        number = pl.col("Answer").cast(pl.Float64, strict=False)
        ranges = answers.group_by("pair", "by_model").agg(low=number.min(), high=number.max())
        repeats = labels.join(ranges, on="pair").filter(number.is_between("low", "high"))
    else:
        repeats = labels.join(answers.unique(), on=["pair", "Answer"])
    own_labels = repeats.filter(~pl.col("by_model") | (pl.col("Kind") == "model"))["row"]
    is_own = pl.int_range(pl.len(), dtype=pl.UInt32).is_in(own_labels.implode())
    rows.frame = rows.frame.with_columns(pl.when(~is_own).then(pl.col("Answer", "Ease")))
    return own_labels.n_unique()


def _refuse_overwriting(rows: Rows) -> None:
    rows.forbid(
        (pl.col("Answer") != pl.col("stored_answer")) | (pl.col("Ease") != pl.col("stored_ease")),
        "the study already has another answer for {Head} and {Tail}, and an answer is never "
        "overwritten. Import into a new study, or under another Annotator.",
    )
    rows.forbid(
        pl.col("Ruling") != pl.col("stored_ruling"),
        "the study has another ruling on {Head} and {Tail}.",
    )
    rows.forbid(
        pl.col("Kind") != pl.col("stored_kind"),
        "{Annotator} is of the kind {stored_kind} in this study.",
    )
    rows.refuse_if_wrong()


def _pairs_in(rows: Rows, table: Table | None) -> tuple[pl.DataFrame, bool]:
    """Return the file's pairs, and whether its variables were another table's and are dropped."""
    pairs = pairs_in(rows.frame, ["pair", *VARIABLES, *EXAMPLE_COLUMNS])
    pairs = pairs.with_columns(from_columns(pairs)).drop(list(EXAMPLE_COLUMNS))
    if not table:
        return pairs, False
    pairs, is_recomputed = completed_from(table.open(), pairs)
    if is_recomputed:
        rows.frame = rows.frame.drop(FEATURES, strict=False)
    return pairs, is_recomputed
