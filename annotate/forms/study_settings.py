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
        "Names",
        "Write one name per line. Someone who is already here keeps their link and their answers.",
        3,
        True,
    )
    options = options_of(Invite)

    def clean_names(self) -> list[str]:
        return [name for name in self.cleaned_data["names"].splitlines() if name.strip()]


class CrowdForm(Form):
    is_open = forms.BooleanField(label="Let anyone with the crowd link take part", required=False)
    options = options_of(Crowd)


class QuotaForm(Form):
    options = [replace(quota, label="Maximum number of pairs") for quota in options_of(Invite)]


class ExclusionForm(Form):
    reason = forms.CharField(
        max_length=1000, help_text="The reason is kept, with your name and the time."
    )


class GuidelinesForm(Form):
    text = _text(
        "Your additions to the guide",
        "You can use Markdown. Each change makes a new version, and each judgment records "
        "which version its annotator saw.",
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
        help_text="Ask a speaker of the language to check a machine translation before you use it.",
    )


class CatalogueForm(Form):
    catalogue = forms.FileField(
        label="Your catalogue",
        help_text="Upload the PO file that you edited. Only this study uses it.",
    )


class ConsentForm(Form):
    text = _text(
        "Consent text",
        "If you write a text, annotators must agree to it before their first pair. "
        "You can use Markdown.",
    )


class ColleagueForm(Form):
    name = forms.CharField(
        label="User name",
        max_length=150,
        help_text="If nobody has this name yet, a new account is made.",
    )


class CheckEveryForm(Form):
    options = options_of(CheckEvery)


class ComprehensionForm(Form):
    options = options_of(Comprehension)


class ControlPairForm(Form):
    role = forms.ChoiceField(
        label="Kind of pair",
        choices=[
            ("practice", "Practice pair: shown first, with feedback"),
            ("check", "Check pair: hidden among the others"),
        ],
    )
    head = forms.CharField(max_length=MOST_WORD_LENGTH, required=False)
    tail = forms.CharField(max_length=MOST_WORD_LENGTH, required=False)
    answer = forms.ChoiceField()
    feedback = forms.CharField(
        max_length=1000,
        required=False,
        help_text="Annotators see this after they answer a practice pair.",
    )
    file = forms.FileField(required=False)
    folded = {"Or add many pairs from a file": ["file"]}

    def __init__(self, question: Question, **bound: Any) -> None:
        super().__init__(**bound)
        choices = [(answer.value, answer.label) for answer in question.answers]
        self.fields["answer"] = forms.ChoiceField(label="Right answer", choices=choices)
        columns = f"Head, Tail and {question.columns[0]}"
        self.fields["file"].help_text = f"It needs the columns {columns}. Feedback is optional."

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if not given.get("file") and not (given.get("head") and given.get("tail")):
            raise forms.ValidationError("Give a head and a tail, or a file.")
        return given
