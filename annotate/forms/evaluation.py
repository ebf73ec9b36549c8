"""Gold standards, evaluations, comparisons and sweeps."""

from contextlib import suppress
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.db.models import QuerySet

from annotate.forms.fields import FilesField, Form, NameField, RowsField, field_for
from annotate.models import Gold, Job, Sweep, Table
from annotate.options.common import Reading
from annotate.options.evaluation import Evaluate, Grid
from annotate.services.evaluation import sweeps
from simcore.errors import HeadtailError
from simcore.evaluation import lexicons
from simcore.evaluation.kinds import WORDNET, FileKind
from simcore.options import Option, options_of


class GoldForm(Form):
    """The files of a new gold standard of one kind."""

    name = NameField(Gold)
    options = options_of(Reading, without=["header"])

    def __init__(self, kind: FileKind, user: User, **bound: Any) -> None:
        super().__init__(user=user, **bound)
        field, label = (forms.FileField, "File") if kind.one_file else (FilesField, "Files")
        self.fields["paths"] = field(label=label, required=kind.is_table, help_text=kind.files_help)
        if kind.is_table:
            return
        del self.fields["encoding"]
        with suppress(HeadtailError):  # Without wn, the preview says how to install it.
            if installed := lexicons.installed():
                choices = {name: f"{name}: {label}" for name, label in installed.items()}
                lexicon = Option(
                    label="Or choose a wordnet that is installed", choices=choices, unset="none"
                )
                self.fields["lexicon"] = field_for(lexicon)

    def clean_paths(self) -> list[Any]:
        files = self.cleaned_data["paths"]
        return files if isinstance(files, list) else [files]

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if "paths" in given:
            given["paths"] += filter(None, [given.pop("lexicon", None)])
            if not given["paths"]:
                self.add_error("paths", "Choose the wordnet's file.")
        return given


class EvaluateForm(Form):
    options = options_of(Evaluate)

    def __init__(self, user: User, **bound: Any) -> None:
        super().__init__(user=user, **bound)
        if not Gold.visible_to(user).filter(kind=WORDNET.name).exists():
            del self.fields["part_of_speech"]

    def chosen(self, *names: str) -> list[Any]:
        """Return the stored work chosen in these fields. A field without choices is absent."""
        return [row for name in names for row in self.cleaned_data.get(name, ())]

    def clean(self) -> dict[str, Any]:
        if not (standards := self.chosen("golds", "studies")) and not self.errors:
            raise forms.ValidationError("Choose a gold standard or a study to score on.")
        return {"standards": standards, "part_of_speech": self.cleaned_data.get("part_of_speech")}


class SweepForm(EvaluateForm):
    name = NameField(Sweep)
    options = options_of(Evaluate, Grid)
    field_order = ["name", "counts", "tables"]
    reopened_job: Job | None = None
    stopped: Sweep | None = None

    def full_clean(self) -> None:
        """A form that is opened again may replace the sweep that it had started."""
        name: Any = self.fields["name"]
        if self.reopened_job and (stopped := sweeps.left_unfinished_by(self.reopened_job)):
            self.stopped = name.replaceable = stopped
            name.help_text = (
                f"If you keep the name {stopped}, the stopped sweep and its scores are replaced. "
                "If you choose another name, you can still resume it."
            )
        super().full_clean()

    def clean(self) -> dict[str, Any]:
        inputs = self.chosen("counts", "tables") + super().clean()["standards"]
        rows = ("counts", "tables", "golds", "studies")
        given = {k: v for k, v in self.cleaned_data.items() if k not in rows}
        return given | {"inputs": inputs, "stopped": self.stopped}


class CompareForm(Form):
    word = forms.CharField(
        required=False,
        max_length=500,
        widget=forms.TextInput({"dir": "auto", "autocapitalize": "none"}),
    )
    top = forms.IntegerField(label="Tails per list", min_value=1)

    def __init__(self, others: QuerySet[Table], **bound: Any) -> None:
        super().__init__(**bound)
        if others.exists():
            self.fields["others"] = RowsField(others, label="Compare with", required=False)
