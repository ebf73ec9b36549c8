"""Searching a study's pairs."""

from typing import Any

from django import forms

from simcore.studies.questions import Question
from simcore.terms import SPLITS

STATUSES = {
    "": "All pairs",
    "labelled": "With a label",
    "unlabelled": "Without a label",
    "disputed": "Annotators disagree",
    "ruled": "Adjudicated",
    "skipped": "Skipped, most often first",
    "model": "Model-labelled",
}


class PairSearchForm(forms.Form):
    words = forms.CharField(label="Words", required=False, max_length=300)
    status = forms.ChoiceField(label="Show", required=False, choices=STATUSES)
    split = forms.ChoiceField(
        label="Training or test", required=False, choices={"": "Both", **{s: s for s in SPLITS}}
    )

    def __init__(self, question: Question, data: Any) -> None:
        super().__init__(data)
        choices = {"": "Any", **{value: value for value in question.values}}
        self.fields["answer"] = forms.ChoiceField(label="Label", required=False, choices=choices)
