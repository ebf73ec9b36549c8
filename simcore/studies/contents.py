"""What the checked rows of a file hold: pairs, ready-made labels, annotators and judgments."""

from collections.abc import Iterable

import polars as pl

from simcore.studies.answers import SKIP
from simcore.studies.draw_columns import draw_columns_in
from simcore.studies.files import WORDS
from simcore.studies.labels import Records, senses_of
from simcore.studies.questions import Question
from simcore.terms import variables_in

IS_JUDGMENT = (pl.col("Annotator") != "") & pl.col("Answer").is_not_null()
IS_LABEL = (pl.col("Annotator") == "") & pl.col("Answer").is_not_null()


def pairs_in(rows: pl.DataFrame, columns: Iterable[str]) -> pl.DataFrame:
    """Each pair once, with its Split, Random, Ruling, ready-made label and the other `columns`."""
    given = rows.filter(IS_LABEL).select(
        *WORDS,
        GivenAnswer="Answer",
        GivenEase="Ease",
        GivenKind=pl.col("Kind").fill_null("imported"),
    )
    of_a_pair = pl.col("Split", "Random", "Ruling", *columns).first(ignore_nulls=True)
    pairs = rows.group_by(WORDS, maintain_order=True).agg(of_a_pair)
    return pairs.join(given, on=WORDS, how="left", maintain_order="left")


def annotators_in(judgments: pl.DataFrame) -> pl.DataFrame:
    """Each Annotator once, with their Kind and whether they are Excluded."""
    return judgments.group_by("Annotator", maintain_order=True).agg(
        pl.col("Kind").first(ignore_nulls=True).fill_null("imported"), pl.col("Excluded").any()
    )


def records_in(rows: pl.DataFrame, question: Question) -> Records:
    """Return the study that importing these rows would make."""
    pairs = pairs_in(rows, [*variables_in(rows.columns), *draw_columns_in(rows.columns)])
    pairs = pairs.with_row_index("pair").with_columns(Wanted=1)
    answers = rows.filter(IS_JUDGMENT)
    judgments = (
        answers.select(*WORDS, "Annotator", "Answer", "Ease", "Slip", "Revoked")
        .join(pairs.select(*WORDS, "pair"), on=WORDS, maintain_order="left")
        .join(annotators_in(answers), on="Annotator", maintain_order="left")
        .with_columns(Answer=pl.col("Answer").replace(SKIP, None), Skipped=pl.col("Answer") == SKIP)
    )
    return Records(
        pairs, judgments.with_columns(senses_of(judgments["Answer"], question)), question
    )
