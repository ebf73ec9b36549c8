"""Cutting a thesaurus's lists."""

from annotate.forms.fields import Form
from annotate.options.thesaurus import Lists
from simcore.options import options_of


class ListsForm(Form):
    options = options_of(Lists, without=["run"])
