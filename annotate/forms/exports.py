"""Exporting a thesaurus."""

from dataclasses import replace
from typing import Any

from annotate.forms.fields import Form, as_form_error
from annotate.options.exports import ThesaurusExport
from annotate.options.runs import FileFormat
from simcore.options import options_of

# A form has no file name whose ending could choose the kind of file.
_IN_A_FORM: dict[str, dict[str, Any]] = {
    "format": {"default": "table"},
    "ending": {"label": "Format of a table"},
}


class ThesaurusExportForm(Form):
    options = [
        replace(one, **_IN_A_FORM.get(one.name, {}))
        for one in options_of(ThesaurusExport, FileFormat, without=["run"])
    ]
    field_order = ["format", "ending"]

    def clean_language(self) -> str | None:
        with as_form_error():
            return ThesaurusExport(language=self.cleaned_data["language"]).language
