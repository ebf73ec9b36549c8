"""Making a study and filling it."""

from typing import Any

from django import forms
from django.contrib.auth.models import User

from annotate.forms.fields import Form, NameField
from annotate.forms.questions import QuestionChoiceForm
from annotate.models import Study, Table
from annotate.options.studies import Extend, ImportLabels, Overlap, Sample
from simcore.options import options_of


class SizeForm(Form):
    options = options_of(Extend, without=["least_sure"])


class OverlapForm(Form):
    options = options_of(Overlap)
    folded = {"": ["overlap_share"]}  # This form is short enough to show whole.


class SampleForm(QuestionChoiceForm):
    name = NameField(Study)
    options = options_of(Sample, without=["table", "question"])
    field_order = ["name", "others", "train", "test", "overlap", "question"]

    def __init__(self, user: User, table: Table, **bound: Any) -> None:
        super().__init__(user=user, **bound)
        others: Any = self.fields["others"]
        others.queryset = others.queryset.exclude(pk=table.pk)
        if not others.queryset.exists():
            del self.fields["others"]


class ImportLabelsForm(QuestionChoiceForm):
    name = NameField(Study)
    path = forms.FileField(
        label="File",
        help_text="Use CSV, TSV, Excel (xlsx), JSON Lines, Parquet or an exported bundle.",
    )
    options = options_of(ImportLabels, without=["header", "seed", "question"])
    field_order = ["name", "path", "question"]

    def __init__(self, user: User, study: Study | None, **bound: Any) -> None:
        super().__init__(user=user, **bound)
        if study:
            del self.fields["name"], self.fields["question"], self.fields["question_file"]
        if study and study.table_id:
            del self.fields["table"]
