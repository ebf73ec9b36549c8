"""Making counts and tables."""

from importlib.metadata import entry_points
from typing import Any

from django import forms
from django.contrib.auth.models import User

from annotate.forms.fields import Choice, FilesField, Form, NameField, described, encoding_field
from annotate.models import Counts, Table
from simcore.counts.recipe import CONTEXTS, OPTIONS, CountRecipe, Option
from simcore.errors import HeadtailError


def _field_for(option: Option) -> forms.Field:
    told: dict[str, Any] = {"help_text": option.help}
    if option.name == "parse":
        # A free name would let a visitor load any package or folder on the server.
        return Choice(
            {m.name: m.name for m in entry_points(group="spacy_models")}, "No parsing", **told
        )
    if option.choices:
        return Choice({choice: choice for choice in option.choices}, "Automatic", **told)
    if option.kind is int:
        return forms.IntegerField(required=False, min_value=0, max_value=2**31, **told)
    if option.kind is bool:
        return forms.BooleanField(required=False, **told)
    return forms.CharField(required=False, empty_value=None, max_length=500, **told)


class CorpusForm(Form):
    name = NameField(Counts)
    paths = FilesField(
        label="Corpus files",
        allow_empty_file=True,
        help_text="CoNLL-U, CoNLL-X, vertical, plain or word-aligned text; also as .gz or .xz.",
    )
    context = forms.ChoiceField(
        choices=described(CONTEXTS), initial="dependency", widget=forms.RadioSelect
    )
    drop_sentences = forms.BooleanField(
        label="Keep no sentences",
        required=False,
        help_text="Sentences give examples of attributes. Tick this if the text may not be stored.",
    )
    folded = {o.group: [other.name for other in OPTIONS if other.group == o.group] for o in OPTIONS}

    def __init__(self, **bound: Any) -> None:
        super().__init__(**bound)
        self.fields.update({option.name: _field_for(option) for option in OPTIONS})

    def clean(self) -> dict[str, Any]:
        keep_sentences = not self.cleaned_data.pop("drop_sentences")
        given = {k: v for k, v in self.cleaned_data.items() if v is not None and v is not False}
        if not self.errors:
            try:
                CountRecipe(
                    **{k: v for k, v in given.items() if k not in ("name", "paths")}
                ).completed()
            except HeadtailError as error:
                raise forms.ValidationError(str(error)) from None
        return given | {"keep_sentences": keep_sentences}


class ImportCountsForm(Form):
    name = NameField(Counts)
    path = forms.FileField(
        label="File", help_text="Rows of word, attribute and count, with or without a header."
    )
    encoding = encoding_field()
    folded = {"More options": ["encoding"]}


class RankForm(Form):
    name = NameField(Table)
    measure = forms.ChoiceField(initial="radius", widget=forms.RadioSelect)
    top = forms.IntegerField(
        label="Tails for each head", initial=100, min_value=1, max_value=100_000
    )
    field_order = ["name", "measure", "weight", "top"]

    def __init__(self, **bound: Any) -> None:
        from simcore.tables.measures import MEASURES
        from simcore.tables.weights import WEIGHTS

        super().__init__(**bound)
        self.measures = MEASURES
        self.fields["measure"].choices = described({m.name: m.good_for for m in MEASURES.values()})  # type: ignore[attr-defined]
        help_text = (
            "By default frequency for radius, variational and skew, and ppmi for the others."
        )
        self.fields["weight"] = Choice(
            {w: w for w in WEIGHTS}, "The measure's default", help_text=help_text
        )
        self.order_fields(self.field_order)

    def clean_weight(self) -> str | None:
        try:
            if measure := self.measures.get(self.cleaned_data.get("measure", "")):
                measure.weight_name(self.cleaned_data["weight"])
        except HeadtailError as error:
            raise forms.ValidationError(str(error)) from None
        return self.cleaned_data["weight"]


class ImportTableForm(Form):
    name = NameField(Table)
    path = forms.FileField(
        label="File", help_text="Rows of head, tail and score, or Byblo's or JoBimText's output."
    )
    counts = forms.ModelChoiceField(
        Counts.objects.none(),
        required=False,
        empty_label="None",
        help_text="Without counts, a study has only Sim, Rank and Knar to train on.",
    )
    better = Choice(
        {"larger": "Larger", "smaller": "Smaller"},
        "As the file's header or order shows",
        label="Better scores are",
    )
    top = forms.IntegerField(label="Most tails for each head", required=False, min_value=1)
    encoding = encoding_field()
    folded = {"More options": ["top", "encoding"]}

    def __init__(self, user: User, **bound: Any) -> None:
        super().__init__(**bound)
        self.fields["counts"].queryset = Counts.visible_to(user)  # type: ignore[attr-defined]


class AuditForm(Form):
    decile = forms.TypedChoiceField(
        label="Frequency decile",
        coerce=int,
        choices=[
            (10, "10, the most frequent"),
            *((k, str(k)) for k in range(9, 1, -1)),
            (1, "1, the rarest"),
        ],
    )
    seed = forms.IntegerField(min_value=0, max_value=2**32 - 1)
