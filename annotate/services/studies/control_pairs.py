"""Pairs with a known answer: a practice round, and checks that are mixed in unseen."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl
from django.urls import reverse

from annotate.limits import MOST_CONTROL_PAIRS
from annotate.models import Pair, Study, UnfinishedImport
from annotate.services.labelling.exchange_sql import drop_holds_on
from annotate.services.sql import insert_rows, locked_study, read_frame
from annotate.services.studies.examples import refuse_conspicuous_checks, with_examples
from annotate.services.studies.pairs import pair_rows
from simcore.errors import HeadtailError, require_choice
from simcore.files.rows import Layout, Rows, read_rows
from simcore.progress import Progress, silent
from simcore.studies.answers import answer_column, read_values
from simcore.studies.example_columns import EXAMPLE_COLUMNS, check_examples, from_columns
from simcore.studies.files import item_key
from simcore.studies.question_files import asks_the_same
from simcore.studies.questions import Question
from simcore.terms import MOST_WORD_LENGTH
from simcore.words import normal


@dataclass
class Added:
    study: Study
    role: str
    pairs: int

    def __str__(self) -> str:
        return f"New {self.role} pairs: {self.pairs:,}."

    def get_absolute_url(self) -> str:
        return reverse("guide", args=[self.study.name])


def import_control_pairs(
    *, study: Study, role: str, path: Path, progress: Progress = silent
) -> Added:
    rows = read_control_pairs(path, study.question)
    pairs = rows.frame.rename({answer_column(study.question): "GivenAnswer"})
    return _add(study, role, pairs.with_columns(from_columns(pairs)))


def read_control_pairs(path: Path, question: Question, start_only: bool = False) -> Rows:
    own = answer_column(question)
    layout = Layout({"Head": (), "Tail": (), own: ("answer",)}, {"Feedback": (), **EXAMPLE_COLUMNS})
    rows = read_rows(path, layout, start_only=start_only)
    rows.require("Head", "Tail")
    answers = read_values(rows, own, question, required=True)
    rows.frame = rows.frame.with_columns(answers)
    check_examples(rows)
    rows.forbid(
        pl.col(own) != pl.col(own).first().over(item_key(question)),
        f"{{Head}} and {{Tail}} have another {own} above.",
    )
    rows.refuse_if_wrong()
    return rows


def add_control_pair(
    *, study: Study, role: str, head: str, tail: str, answer: str, feedback: str = ""
) -> Added:
    require_choice("answer", answer, study.question.values)
    pair = {"Head": normal(head), "Tail": normal(tail), "GivenAnswer": answer, "Feedback": feedback}
    return _add(study, role, pl.DataFrame(pair))


def _add(study: Study, role: str, pairs: pl.DataFrame) -> Added:
    require_choice("role", role, Pair.CONTROL_ROLES)
    longest = pl.max_horizontal(pl.col("Head", "Tail").str.len_chars())
    if len(pairs.filter(longest > MOST_WORD_LENGTH)):
        raise HeadtailError(f"A word is past the limit of {MOST_WORD_LENGTH} characters.")
    question = study.question
    pairs = with_examples(study, pairs.with_columns(item_key(question)))
    pairs = pairs.unique("item", maintain_order=True)
    columns = {"Head": "head", "Tail": "tail", "role": "role", "stored_answer": "given_answer"}
    with locked_study(study.pk):
        study.refresh_from_db(fields=["question_data"])
        if not asks_the_same(study.question, question):
            raise HeadtailError("The study's question was changed meanwhile. Try again.")
        stored = read_frame(
            study.pairs.all(), {name: (field, pl.String) for name, field in columns.items()}
        )
        stored = stored.select(item_key(question), "role", "stored_answer")
        pairs = pairs.join(stored, on="item", how="left", maintain_order="left")
        clashes = pairs.filter(
            (pl.col("role") != role) | (pl.col("stored_answer") != pl.col("GivenAnswer"))
        )
        if len(clashes):
            raise HeadtailError(
                "“{Head}” and “{Tail}” are already in the study, as a {role} pair. An annotator "
                "must meet a pair only once: choose another.".format(**clashes.row(0, named=True))
            )
        new = pairs.filter(pl.col("role").is_null())
        if len(new) + (stored["role"] != Pair.Role.SAMPLE.value).sum() > MOST_CONTROL_PAIRS:
            raise HeadtailError(
                f"A study has at most {MOST_CONTROL_PAIRS:,} practice and check pairs."
            )
        if role == Pair.Role.CHECK:
            refuse_conspicuous_checks(study, new)
        if len(new):
            UnfinishedImport.refuse_for(study)
            rows = pair_rows(study, new, role)
            insert_rows(Pair, rows.columns, rows.rows())
    return Added(study, role, len(new))


def correct_control_pair(*, pair: Pair, answer: str) -> None:
    """Change the known answer. Annotators' scores are computed from it, so they change too."""
    require_choice("answer", answer, pair.study.question.values)
    Pair.objects.filter(pk=pair.pk).update(given_answer=answer)


def remove_control_pair(*, pair: Pair) -> None:
    """Take a pair out of use. If anyone may have met it, it is retired but kept."""
    with locked_study(pair.study_id):
        if pair.judgments.exists() or pair.study.annotators.exclude(seen=None).exists():
            drop_holds_on([pair.pk])
            Pair.objects.filter(pk=pair.pk).update(retired=True)
        else:
            pair.delete()


def restore_control_pair(*, pair: Pair) -> None:
    Pair.objects.filter(pk=pair.pk).update(retired=False)
