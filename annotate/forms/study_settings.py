"""Running a study: its team, its texts and its known pairs."""

from typing import Any

from django import forms

from annotate.forms.fields import Form
from simcore.terms import MOST_WORD_LENGTH

MOST_TEXT = 50_000


def _quota(label: str) -> forms.IntegerField:
    return forms.IntegerField(
        label=label, required=False, min_value=1, max_value=10**9, help_text="Empty for no limit."
    )


def _text(label: str, help_text: str, rows: int = 6, required: bool = False) -> forms.CharField:
    widget = forms.Textarea({"rows": rows})
    return forms.CharField(
        label=label, help_text=help_text, required=required, max_length=MOST_TEXT, widget=widget
    )


class InviteForm(Form):
    names = _text(
        "Names", "One on each line. A name that is already here resumes that person.", 3, True
    )
    quota = _quota("Most pairs for each")

    def clean_names(self) -> list[str]:
        return [name for name in self.cleaned_data["names"].splitlines() if name.strip()]


class CrowdForm(Form):
    is_open = forms.BooleanField(label="Let anyone with the crowd link take part", required=False)
    crowd_quota = _quota("Most pairs for each participant")
    completion_code = forms.CharField(
        required=False, max_length=100, help_text="Shown to participants who finish."
    )
    completion_url = forms.CharField(
        label="Completion address",
        required=False,
        max_length=500,
        help_text="Participants who finish are sent there.",
    )


class QuotaForm(Form):
    quota = _quota("Most pairs")


class ExclusionForm(Form):
    reason = forms.CharField(
        max_length=1000, help_text="It stays on record, with your name and the time."
    )


class GuidelinesForm(Form):
    text = _text(
        "Your additions to the guide",
        "Each change makes a new version. A judgment records the one shown.",
    )


class ConsentForm(Form):
    text = _text(
        "Consent text", "If there is one, an annotator must agree to it before the first pair."
    )


class ColleagueForm(Form):
    name = forms.CharField(
        label="User name", max_length=150, help_text="A new name makes a new account."
    )


class CheckEveryForm(Form):
    check_every = forms.IntegerField(
        label="One check pair for every so many pairs", min_value=1, max_value=10_000
    )


class ComprehensionForm(Form):
    pass_mark = forms.IntegerField(
        label="Pass mark, in percent of the practice pairs",
        required=False,
        min_value=1,
        max_value=100,
        help_text="Empty for no check.",
    )
    screened_out_code = forms.CharField(
        label="Code for participants who fail twice",
        required=False,
        max_length=100,
        help_text="Without one, they are told to return their submission.",
    )


class ControlPairForm(Form):
    role = forms.ChoiceField(
        label="Use",
        choices=[
            ("practice", "Practice: at the start, with feedback"),
            ("check", "Check: mixed in unseen"),
        ],
    )
    head = forms.CharField(max_length=MOST_WORD_LENGTH, required=False)
    tail = forms.CharField(max_length=MOST_WORD_LENGTH, required=False)
    sense = forms.ChoiceField(choices=[("good", "good"), ("bad", "bad")])
    feedback = forms.CharField(
        max_length=1000, required=False, help_text="Shown after a practice answer."
    )
    file = forms.FileField(
        required=False, help_text="Columns Head, Tail, Sense and, if you like, Feedback."
    )
    folded = {"Or many at once, from a file": ["file"]}

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if not given.get("file") and not (given.get("head") and given.get("tail")):
            raise forms.ValidationError("Give a head and a tail, or a file.")
        return given
