"""Importing, making and ranking word vectors."""

from typing import Any

from django import forms

from annotate.forms.fields import Form, NameField
from annotate.models import Table, Vectors
from annotate.options.tables import Rank
from annotate.options.vectors import Embed, ImportVectors
from simcore.options import options_of


class ImportVectorsForm(Form):
    name = NameField(Vectors)
    path = forms.FileField(
        label="File",
        help_text="The format can be word2vec (text or binary), GloVe or fastText's .vec. The "
        "file may be compressed.",
    )
    options = options_of(ImportVectors)


class EmbedForm(Form):
    name = NameField(Vectors)
    options = options_of(Embed)

    def __init__(self, models: list[str], **bound: Any) -> None:
        super().__init__(**bound)
        # A free name would let a visitor download any model, or read any folder on the server.
        self.fields["model"] = forms.ChoiceField(
            choices=[(model, model) for model in models],
            help_text="These models are installed on the server.",
        )


class RankVectorsForm(Form):
    name = NameField(Table)
    options = options_of(Rank, without=["vectors", "measure", "weight", "min_cell", "min_row_sum"])
