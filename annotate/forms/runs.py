"""Putting a run to work."""

from typing import Any

from annotate.forms.fields import Form
from annotate.options.runs import Bundle, FileFormat, Predictions, Retrain
from annotate.options.studies import Extend
from simcore.options import options_of


class RetrainForm(Form):
    """Shows the last run's sources, and leaves out what there is nothing to choose for."""

    options = options_of(Retrain, without=["counts_only"])

    def __init__(self, *args: Any, has_imported: bool, **bound: Any) -> None:
        super().__init__(*args, **bound)
        wordnets: Any = self.fields["wordnet"]
        wordnets.queryset = wordnets.queryset.filter(kind="wordnet")
        if not wordnets.queryset.exists():
            del self.fields["wordnet"], self.fields["part_of_speech"]
        self.fields["imported"].help_text = ""
        if not has_imported:
            del self.fields["imported"]

    def clean(self) -> dict[str, Any]:
        """Choosing no source means just that, and not the last run's sources."""
        values = {"imported": True} | self.cleaned_data
        return values | {"counts_only": not (values.get("vectors") or values.get("wordnet"))}


class LeastSureForm(Form):
    options = options_of(Extend, without=["least_sure"])


class PredictionsForm(Form):
    options = options_of(Predictions, FileFormat, without=["run"])


class BundleForm(Form):
    options = options_of(Bundle, without=["run"])
