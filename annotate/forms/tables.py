"""Making counts and tables."""

from importlib.metadata import entry_points
from typing import Any

from django import forms

from annotate.forms.fields import FilesField, Form, NameField, as_form_error
from annotate.models import Counts, Table
from annotate.options.common import MOST_SEED, Reading
from annotate.options.tables import Count, ImportTable, Rank
from simcore.corpus.recipe import CountRecipe
from simcore.options import options_of


class CorpusForm(Form):
    name = NameField(Counts)
    paths = FilesField(
        label="Corpus files",
        allow_empty_file=True,
        help_text="The format can be CoNLL-U, CoNLL-X, vertical text, plain text or word-aligned "
        "text. The files may be compressed as .gz, .xz or .bz2.",
    )
    options = options_of(CountRecipe, Count)

    def __init__(self, **bound: Any) -> None:
        super().__init__(**bound)
        # A free name would let a visitor load any package or folder on the server.
        installed = [(model.name, model.name) for model in entry_points(group="spacy_models")]
        self.fields["parse"] = forms.ChoiceField(
            choices=[("", "No parsing"), *installed],
            required=False,
            help_text=self.fields["parse"].help_text,
        )

    def clean(self) -> dict[str, Any]:
        keep_sentences = not self.cleaned_data.pop("drop_sentences")
        given = {
            k: v for k, v in self.cleaned_data.items() if v not in (None, "") and v is not False
        }
        if not self.errors:
            recipe = {k: v for k, v in given.items() if k not in ("name", "paths")}
            with as_form_error():
                CountRecipe(**recipe).completed()
        return given | {"keep_sentences": keep_sentences}


class ImportCountsForm(Form):
    name = NameField(Counts)
    path = forms.FileField(
        label="File",
        help_text="Each row has a word, an attribute and a count. A header is optional.",
    )
    options = options_of(Reading, without=["header"])


class RankForm(Form):
    name = NameField(Table)
    options = options_of(Rank, without=["counts", "vectors"])

    def __init__(self, **bound: Any) -> None:
        super().__init__(**bound)
        if "min_cell" in self.initial:  # Cut-offs that a sweep's row has filled in must be seen.
            self.folded = {"": ["min_cell", "min_row_sum"]}  # type: ignore[misc]

    def clean_weight(self) -> str | None:
        from simcore.tables.measures import MEASURES  # loads NumPy

        if measure := self.cleaned_data.get("measure"):
            with as_form_error():
                MEASURES[measure].weight_name(self.cleaned_data["weight"])
        return self.cleaned_data["weight"]


class ImportTableForm(Form):
    name = NameField(Table)
    path = forms.FileField(
        label="File",
        help_text="Each row has a head, a tail and a score. The output of Byblo and JoBimText "
        "works too.",
    )
    options = options_of(ImportTable, without=["header"])


class AuditForm(Form):
    decile = forms.TypedChoiceField(
        label="Frequency band",
        coerce=int,
        choices=[
            (10, "10 (the most frequent tenth)"),
            *((k, str(k)) for k in range(9, 1, -1)),
            (1, "1 (the rarest tenth)"),
        ],
    )
    seed = forms.IntegerField(min_value=0, max_value=MOST_SEED)
