"""Running a study: its team, its texts and its practice and check pairs."""

from dataclasses import replace
from typing import Any

from django import forms

from annotate.forms.fields import Form
from annotate.options.studies import CheckEvery, Comprehension, Crowd, Invite
from annotate.services.labelling.catalogues import LANGUAGES
from simcore.options import options_of
from simcore.studies.questions import Question
from simcore.terms import MOST_WORD_LENGTH

MOST_TEXT = 50_000


def _text(label: str, help_text: str, rows: int = 6, required: bool = False) -> forms.CharField:
    widget = forms.Textarea({"rows": rows})
    return forms.CharField(
        label=label, help_text=help_text, required=required, max_length=MOST_TEXT, widget=widget
    )


class InviteForm(Form):
    names = _text(
        "Names", "One on each line. A name that is already here resumes that person.", 3, True
    )
    options = options_of(Invite)

    def clean_names(self) -> list[str]:
        return [name for name in self.cleaned_data["names"].splitlines() if name.strip()]


class CrowdForm(Form):
    is_open = forms.BooleanField(label="Let anyone with the crowd link take part", required=False)
    options = options_of(Crowd)


class QuotaForm(Form):
    options = [replace(quota, label="Most pairs") for quota in options_of(Invite)]


class ExclusionForm(Form):
    reason = forms.CharField(
        max_length=1000, help_text="It stays on record, with your name and the time."
    )


class GuidelinesForm(Form):
    text = _text(
        "Your additions to the guide",
        "In Markdown. Each change makes a new version. A judgment records the one shown.",
    )
    replaces_standard = forms.BooleanField(
        label="Show this instead of the standard guide", required=False
    )


class LanguageForm(Form):
    language = forms.ChoiceField(
        choices=[
            (code, name if code == "en" else f"{name} (machine-translated)")
            for code, name in LANGUAGES.items()
        ],
        help_text="Have a speaker read a machine translation before annotators do.",
    )


class CatalogueForm(Form):
    catalogue = forms.FileField(label="Your catalogue", help_text="A PO file, for this study only.")


class ConsentForm(Form):
    text = _text(
        "Consent text",
        "In Markdown. If there is one, an annotator must agree to it before the first pair.",
    )


class ColleagueForm(Form):
    name = forms.CharField(
        label="User name", max_length=150, help_text="A new name makes a new account."
    )


class CheckEveryForm(Form):
    options = options_of(CheckEvery)


class ComprehensionForm(Form):
    options = options_of(Comprehension)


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
    answer = forms.ChoiceField()
    feedback = forms.CharField(
        max_length=1000, required=False, help_text="Shown after a practice answer."
    )
    file = forms.FileField(required=False)
    folded = {"Or many at once, from a file": ["file"]}

    def __init__(self, question: Question, **bound: Any) -> None:
        super().__init__(**bound)
        choices = [(answer.value, answer.label) for answer in question.answers]
        self.fields["answer"] = forms.ChoiceField(label="Right answer", choices=choices)
        columns = f"Head, Tail, {question.columns[0]}"
        self.fields["file"].help_text = f"Columns {columns} and, if you like, Feedback."

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if not given.get("file") and not (given.get("head") and given.get("tail")):
            raise forms.ValidationError("Give a head and a tail, or a file.")
        return given
