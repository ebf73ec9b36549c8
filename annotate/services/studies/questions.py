"""Changing what a study asks."""

from collections.abc import Iterable
from typing import Any

from annotate.models import Judgment, Ruling, Study, UnfinishedImport
from annotate.services.sql import locked_study
from annotate.services.studies.study_settings import change_study
from simcore.errors import HeadtailError
from simcore.studies.question_files import asks_the_same, question_from
from simcore.studies.questions import Question


def what_fixes_the_question(study: Study) -> str:
    """Name what the study has that was given in answer to its question, if it has anything."""
    answers = {
        "judgments": Judgment.objects.filter(annotator__study=study),
        "rulings": Ruling.of_study(study),
        "practice or check pairs": study.control_pairs,
        "labels": study.sampled_pairs.exclude(given_answer=""),
    }
    return next((name for name, rows in answers.items() if rows.exists()), "")


def set_question(*, study: Study, question: Question) -> None:
    """Once the study has answers, the new question may differ only in which of them are good."""
    with locked_study(study.pk):
        UnfinishedImport.refuse_for(study)
        study.refresh_from_db(fields=["question_data"])
        if answers := what_fixes_the_question(study):
            if not asks_the_same(question, study.question):
                raise HeadtailError(
                    f"{study} already has {answers}, so its question is fixed. To ask another, "
                    "export its pairs and start a new study from that file."
                )
            question = study.question.with_good(question.good)
        study.question = question
        change_study(study, question_data=study.question_data)


def set_good_answers(*, study: Study, good: Iterable[str]) -> None:
    """Labels follow at once. Earlier runs keep their rates, and are marked as outdated."""
    with locked_study(study.pk):
        study.refresh_from_db(fields=["question_data"])
        values = {value.lower(): value for value in study.question.values}
        study.question = study.question.with_good(values.get(one.lower(), one) for one in good)
        change_study(study, question_data=study.question_data)


def change_asking(study: Study, given: dict[str, Any]) -> None:
    """Apply those of the `Asking` options that are given."""
    if "question" in given:
        set_question(study=study, question=question_from(given["question"]))
    if "good" in given:
        set_good_answers(study=study, good=given["good"])
    if "skip" in given:
        change_study(study, offers_skip=given["skip"])
