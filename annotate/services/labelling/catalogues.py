"""The texts that annotators read, in a study's language.

Each text is written in English where it is used, and looked up in a gettext catalogue. The shipped
catalogues are in annotate/locale/, where en.po lists every text. Django's own translation is not
used: it keeps one catalogue for each language rather than each study, and trusts it as HTML.
"""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from django.conf import settings

from annotate.models import Study
from simcore.studies.questions import BUILT_IN, Question

FOLDER = Path(__file__).resolve().parents[2] / "locale"
LANGUAGES = {
    "en": "English",
    "fi": "Finnish",
    "nl": "Dutch",
    "de": "German",
    "fr": "French",
    "es": "Spanish",
}
_PLACEHOLDER = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class Catalogue:
    """A text is looked up in the `uploaded` ones, then in the shipped ones, and else is English."""

    language: str = "en"
    uploaded: Mapping[str, str] = field(default_factory=dict)

    @property
    def _main_language(self) -> str:
        return self.language.partition("-")[0]

    @property
    def shipped(self) -> Mapping[str, str]:
        is_translated = self._main_language in LANGUAGES and self._main_language != "en"
        return shipped_texts(self._main_language) if is_translated else {}

    @property
    def is_machine_translated(self) -> bool:
        return bool(self.shipped) and not self.uploaded

    @property
    def direction(self) -> str:
        """No list has every language that is written from right to left, so letters count too."""
        kinds = [unicodedata.bidirectional(letter) for letter in "".join(self.uploaded.values())]
        is_mostly_rtl = kinds.count("R") + kinds.count("AL") > kinds.count("L")
        return "rtl" if is_mostly_rtl or self._main_language in settings.LANGUAGES_BIDI else "ltr"

    def translation(self, text: str) -> str:
        """Return an empty text if there is none."""
        return self.uploaded.get(text) or self.shipped.get(text, "")

    def gettext(self, text: str, **values: object) -> str:
        return fill(self.translation(text) or text, values)

    def question_translation(self, question: Question, text: str) -> str:
        """Only the researcher's own catalogue translates the researcher's own question."""
        if question.name:
            return self.translation(text)
        return self.uploaded.get(key_of(text, question_context(text)), "")


def catalogue_of(study: Study) -> Catalogue:
    return Catalogue(study.language, study.translations)


def fill(text: str, values: Mapping[str, object]) -> str:
    """Replace each {name} that has a value. Any other braces stay as they are."""
    return _PLACEHOLDER.sub(lambda found: str(values.get(found[1], found[0])), text)


def question_texts(question: Question) -> list[str]:
    of_answers = (text for answer in question.answers for text in (answer.label, answer.help))
    return [question.prompt, *filter(None, of_answers)]


@cache
def page_texts() -> list[str]:
    """List the texts that belong to no question."""
    of_questions = {text for question in BUILT_IN.values() for text in question_texts(question)}
    return [text for text in shipped_texts("en") if text not in of_questions]


def question_context(text: str) -> str | None:
    """Keep a researcher's own label, such as "Clear", apart from our text of the same spelling."""
    return "question" if text in page_texts() else None


def key_of(text: str, context: str | None) -> str:
    return f"{context}\x04{text}" if context else text  # as in gettext's compiled files


@cache
def shipped_texts(language: str) -> dict[str, str]:
    from babel.messages.pofile import read_po

    with (FOLDER / f"{language}.po").open("rb") as file:
        entries = read_po(file, abort_invalid=True)
    return {str(entry.id): str(entry.string) for entry in entries if entry.id}
