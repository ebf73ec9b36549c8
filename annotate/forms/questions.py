"""Choosing a study's question, or writing one."""

from collections.abc import Iterator
from typing import Any

from django import forms

from annotate.forms.fields import Form, as_form_error
from simcore.studies.question_files import question_of, read_question
from simcore.studies.questions import (
    BUILT_IN,
    LEVELS,
    MOST_ANSWERS,
    MOST_TEXT_LENGTH,
    MOST_VALUE_LENGTH,
    BadQuestion,
    Question,
)

_BUILT_IN_CHOICES = [
    ("sense", "Sense and Ease: good or bad, sure or unsure"),
    ("relation", "Relation: synonym, broader, narrower and so on"),
    ("similarity", "Similarity: a scale from 0 to 6"),
]
_SETTINGS = ("prompt", "level", "ease", "directed")
_ANSWER_PARTS = ("value", "label", "help", "good")


class QuestionChoiceForm(Form):
    """Its `question` is the name of a built-in one, or an uploaded file that has been checked."""

    question = forms.TypedChoiceField(
        choices=_BUILT_IN_CHOICES, required=False, empty_value=None, initial="sense"
    )
    question_file = forms.FileField(
        label="Question file",
        required=False,
        help_text="A TOML file. It replaces the question chosen above.",
    )
    folded = {"Your own question, from a file": ["question_file"]}

    chosen: Question | None = None

    def clean_question_file(self) -> Any:
        if file := self.cleaned_data["question_file"]:
            with as_form_error():
                self.chosen = read_question(file, file.name)
        return file

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if file := given.pop("question_file", None):
            given["question"] = file
        elif name := given.get("question"):
            self.chosen = BUILT_IN[name]
        return given


class ReplaceQuestionForm(QuestionChoiceForm):
    question = forms.TypedChoiceField(choices=[("", "Choose…"), *_BUILT_IN_CHOICES], required=False)

    def clean(self) -> dict[str, Any]:
        super().clean()
        if not self.chosen and not self.errors:
            raise forms.ValidationError("Choose a question or a file.")
        return {"question": self.chosen}


class WriteQuestionForm(Form):
    """A row of fields for each possible answer. Rows that are left empty do not count."""

    prompt = forms.CharField(
        max_length=MOST_TEXT_LENGTH, help_text="Annotators see this above each pair."
    )
    level = forms.ChoiceField(label="The answers are", choices=list(LEVELS.items()))
    ease = forms.BooleanField(label="Also ask for Ease: sure or unsure", required=False)
    directed = forms.BooleanField(
        label="The order of the two words matters",
        required=False,
        help_text="“Dog – animal” and “animal – dog” are then different pairs.",
    )

    def __init__(self, **bound: Any) -> None:
        super().__init__(**bound)
        for row in range(MOST_ANSWERS):
            for part in _ANSWER_PARTS:
                most = MOST_VALUE_LENGTH if part == "value" else MOST_TEXT_LENGTH
                field = forms.BooleanField() if part == "good" else forms.CharField(max_length=most)
                field.required, field.label = False, f"Answer {row + 1}: {part}"
                field.widget.attrs |= {"aria-label": field.label}
                if part != "good":
                    field.widget.attrs |= {"placeholder": part.capitalize(), "dir": "auto"}
                self.fields[f"{part}{row}"] = field

    @staticmethod
    def initial_for(question: Question) -> dict[str, Any]:
        return {name: getattr(question, name) for name in _SETTINGS} | {
            f"{part}{row}": getattr(answer, part)
            for row, answer in enumerate(question.answers)
            for part in _ANSWER_PARTS
        }

    def settings(self) -> list[forms.BoundField]:
        return [self[name] for name in _SETTINGS]

    def rows(self) -> Iterator[list[forms.BoundField]]:
        return ([self[f"{part}{row}"] for part in _ANSWER_PARTS] for row in range(MOST_ANSWERS))

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if self.errors:
            return given
        rows = {
            row: {part: given[f"{part}{row}"] for part in _ANSWER_PARTS if given[f"{part}{row}"]}
            for row in range(MOST_ANSWERS)
        }
        # An answer that has only a label is stored as that label.
        answers = {row: {"value": a.get("label", "")} | a for row, a in rows.items() if a}
        settings = {name: given[name] for name in _SETTINGS}
        try:
            return {"question": question_of(settings | {"answers": list(answers.values())})}
        except BadQuestion as error:
            which = "" if error.answer is None else f"Answer {list(answers)[error.answer] + 1}: "
            raise forms.ValidationError(f"{which}{error}") from None


class GoodAnswersForm(Form):
    def __init__(self, question: Question, **bound: Any) -> None:
        super().__init__(**bound)
        self.fields["good"] = forms.MultipleChoiceField(
            label="Answers that count as good",
            choices=[
                (a.value, a.label if a.label.lower() == a.value else f"{a.label} ({a.value})")
                for a in question.answers
            ],
            widget=forms.CheckboxSelectMultiple,
        )


class SkipForm(Form):
    offers_skip = forms.BooleanField(
        label="Offer “I don't know these words”",
        required=False,
        help_text="A pair that one annotator skips goes to someone else.",
    )
