"""Gold standards, evaluations, comparisons and sweeps."""

from contextlib import suppress
from typing import Any, cast

from django import forms
from django.contrib.auth.models import User
from django.db.models import QuerySet

from annotate.forms.fields import Choice, FilesField, Form, NameField, described, encoding_field
from annotate.models import Counts, Gold, Study, Sweep, Table
from simcore.errors import HeadtailError
from simcore.evaluation import lexicons
from simcore.evaluation.grid import DEFAULT_MEASURES, DEFAULT_WEIGHTS
from simcore.evaluation.kinds import PART_OF_SPEECH_HELP, WORDNET, FileKind
from simcore.parts_of_speech import PARTS_OF_SPEECH


class GoldForm(Form):
    """The files of a new gold standard of one kind."""

    name = NameField(Gold)
    folded = {"More options": ["encoding"]}

    def __init__(self, kind: FileKind, user: User, **bound: Any) -> None:
        super().__init__(**bound)
        cast(NameField, self.fields["name"]).owner = user
        field, label = (forms.FileField, "File") if kind.one_file else (FilesField, "Files")
        self.fields["paths"] = field(label=label, required=kind.is_table, help_text=kind.files_help)
        if kind.is_table:
            self.fields["encoding"] = encoding_field()
            return
        with suppress(HeadtailError):  # Without wn, the preview says how to install it.
            if installed := lexicons.installed():
                choices = {name: f"{name}: {label}" for name, label in installed.items()}
                self.fields["lexicon"] = Choice(choices, "None", label="Or an installed lexicon")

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


class _Rows(forms.ModelMultipleChoiceField):
    widget = forms.CheckboxSelectMultiple

    def __init__(self, rows: QuerySet, label: str) -> None:
        super().__init__(rows.order_by("name"), to_field_name="name", required=False, label=label)

    def label_from_instance(self, obj: Any) -> str:
        return f"{obj} ({obj.kind})" if isinstance(obj, Gold) else str(obj)


class _RowsForm(Form):
    def offer(self, name: str, rows: QuerySet, label: str) -> None:
        """Add a field for choosing among rows, if there are any."""
        if rows.exists():
            self.fields[name] = _Rows(rows, label)

    def chosen(self, *names: str) -> list[Any]:
        return [row for name in names for row in self.cleaned_data.get(name, ())]


class EvaluateForm(_RowsForm):
    def __init__(self, user: User, **bound: Any) -> None:
        super().__init__(**bound)
        self.offer("golds", Gold.visible_to(user), "Gold standards")
        self.offer("studies", Study.visible_to(user), "The labels of a study")
        if Gold.visible_to(user).filter(kind=WORDNET.name).exists():
            parts = {part: part.capitalize() for part in PARTS_OF_SPEECH}
            self.fields["part_of_speech"] = Choice(
                parts, "Each word's own", help_text=PART_OF_SPEECH_HELP
            )

    def clean(self) -> dict[str, Any]:
        if not (standards := self.chosen("golds", "studies")) and not self.errors:
            raise forms.ValidationError("Choose a gold standard or a study to score on.")
        return {"standards": standards, "part_of_speech": self.cleaned_data.get("part_of_speech")}


class _Numbers(forms.CharField):
    def __init__(self, label: str) -> None:
        help_text = "Whole numbers, such as 2 4 10. Empty means as counted."
        super().__init__(required=False, max_length=200, label=label, help_text=help_text)

    def clean(self, value: Any) -> list[int]:
        one = forms.IntegerField(min_value=1, max_value=2**31)
        return [one.clean(text) for text in super().clean(value).replace(",", " ").split()]


class SweepForm(EvaluateForm):
    name = NameField(Sweep)
    min_cells = _Numbers("Smallest counts of a cell")
    min_row_sums = _Numbers("Smallest sums of a word's counts")
    folded = {"Cut-offs": ["min_cells", "min_row_sums"]}

    def __init__(self, user: User, **bound: Any) -> None:
        from simcore.tables.measures import MEASURES
        from simcore.tables.weights import WEIGHTS

        super().__init__(user, **bound)
        cast(NameField, self.fields["name"]).owner = user
        self.offer("counts", Counts.visible_to(user), "Counts to rank")
        self.offer("tables", Table.visible_to(user), "Tables to score as they are")
        measures = described({m.name: m.good_for for m in MEASURES.values()})
        for name, choices, default in (
            ("measures", measures, DEFAULT_MEASURES),
            ("weights", [(weight, weight) for weight in WEIGHTS], DEFAULT_WEIGHTS),
        ):
            self.fields[name] = forms.MultipleChoiceField(
                choices=choices, initial=default, widget=forms.CheckboxSelectMultiple
            )
        self.order_fields(["name", "counts", "tables"])

    def clean(self) -> dict[str, Any]:
        inputs = self.chosen("counts", "tables") + super().clean()["standards"]
        rows = ("counts", "tables", "golds", "studies")
        return {k: v for k, v in self.cleaned_data.items() if k not in rows} | {"inputs": inputs}


class CompareForm(_RowsForm):
    word = forms.CharField(
        required=False,
        max_length=500,
        widget=forms.TextInput({"dir": "auto", "autocapitalize": "none"}),
    )
    top = forms.IntegerField(label="Tails", min_value=1)

    def __init__(self, others: QuerySet[Table], **bound: Any) -> None:
        super().__init__(**bound)
        self.offer("others", others, "Beside")
