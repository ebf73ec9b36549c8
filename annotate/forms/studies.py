"""Making a study and filling it."""

from typing import Any

from django import forms
from django.contrib.auth.models import User

from annotate.forms.fields import Choice, Form, NameField, encoding_field, seed_field
from annotate.limits import MOST_OVERLAP, MOST_STUDY_PAIRS
from annotate.models import Study, Table
from simcore.defaults import MAX_RANK
from simcore.terms import NAME_RULES


class SizeForm(Form):
    train = forms.IntegerField(
        label="Pairs to train on", initial=400, min_value=0, max_value=MOST_STUDY_PAIRS
    )


class OverlapForm(Form):
    overlap = forms.IntegerField(
        label="Annotators for each pair",
        initial=1,
        min_value=1,
        max_value=MOST_OVERLAP,
        help_text="With 1, no agreement can be measured. You can raise it later.",
    )
    overlap_share = forms.FloatField(
        label="Share of the pairs that get so many",
        initial=1,
        min_value=0.001,
        max_value=1,
        widget=forms.NumberInput({"step": "any"}),
        help_text="From 0 to 1. The other pairs get one annotator each.",
    )


class SampleForm(SizeForm, OverlapForm):
    name = NameField(Study)
    test = forms.IntegerField(
        label="Pairs to test on", initial=100, min_value=0, max_value=MOST_STUDY_PAIRS
    )
    max_rank = forms.IntegerField(label="Highest rank to draw from", initial=MAX_RANK, min_value=1)
    names = forms.ChoiceField(choices=NAME_RULES.items(), initial="auto")
    seed = seed_field()
    field_order = ["name", "train", "test", "overlap"]
    folded = {"More options": ["overlap_share", "max_rank", "names", "seed"]}


class ImportLabelsForm(Form):
    name = NameField(Study)
    path = forms.FileField(
        label="File",
        help_text="CSV, TSV, xlsx, JSON Lines, Parquet or an exported bundle.",
    )
    table = forms.ModelChoiceField(
        Table.objects.none(),
        required=False,
        empty_label="None",
        help_text="The table to take the pairs' variables from, if the file has none.",
    )
    kind = Choice(
        {"person": "People", "model": "A model"},
        "Unknown, or as the file says",
        label="Who gave these labels?",
        help_text="A model's labels are marked as model-labelled wherever they show.",
    )
    encoding = encoding_field()
    folded = {"More options": ["encoding"]}

    def __init__(self, user: User, study: Study | None, **bound: Any) -> None:
        super().__init__(**bound)
        self.fields["table"].queryset = Table.visible_to(user)  # type: ignore[attr-defined]
        if study:
            del self.fields["name"]
        if study and study.table_id:
            del self.fields["table"]
