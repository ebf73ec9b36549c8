"""Putting a run to work."""

from django import forms

from annotate.forms.fields import Form
from annotate.limits import MOST_STUDY_PAIRS
from simcore.defaults import THRESHOLD
from simcore.files.export import FORMATS


class LeastSureForm(Form):
    train = forms.IntegerField(
        label="Pairs to add", initial=50, min_value=1, max_value=MOST_STUDY_PAIRS
    )


class PredictionsForm(Form):
    threshold = forms.FloatField(
        label="Keep pairs with a probability of at least",
        initial=THRESHOLD,
        min_value=0,
        max_value=1,
        widget=forms.NumberInput({"step": "any"}),
    )
    ending = forms.ChoiceField(label="Format", choices=FORMATS.items())
    max_rank = forms.IntegerField(
        label="Highest rank",
        min_value=1,
        max_value=2**31 - 1,
        help_text="Pairs past the ranks that were sampled are marked as not validated.",
    )
    folded = {"More options": ["max_rank"]}


class BundleForm(Form):
    real_names = forms.BooleanField(
        label="Keep the annotators' names",
        required=False,
        help_text="Keep them to move a study. Otherwise they become annotator-1, annotator-2 and "
        "so on.",
    )
