"""Putting a run to work."""

from annotate.forms.fields import Form
from annotate.options.runs import Bundle, FileFormat, Predictions
from annotate.options.studies import Extend
from simcore.options import options_of


class LeastSureForm(Form):
    options = options_of(Extend, without=["least_sure"])


class PredictionsForm(Form):
    options = options_of(Predictions, FileFormat, without=["run"])


class BundleForm(Form):
    options = options_of(Bundle, without=["run"])
