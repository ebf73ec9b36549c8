"""Fields that several forms use."""

from collections.abc import Iterator
from typing import Any, ClassVar

from django import forms
from django.contrib.auth.models import User

from annotate.models.work import Work
from simcore.errors import HeadtailError


class Form(forms.Form):
    """`folded` gives the headings of collapsed sections, each with the names of its fields."""

    folded: ClassVar[dict[str, list[str]]] = {}

    def groups(self) -> Iterator[tuple[str, list[forms.BoundField], bool]]:
        """Yield each heading, its fields, and whether it is open. The first has no heading."""
        hidden = {name for names in self.folded.values() for name in names}
        yield "", [field for field in self if field.name not in hidden], True
        for title, names in self.folded.items():
            if not (fields := [self[name] for name in names if name in self.fields]):
                continue
            yield (
                title,
                fields,
                self.is_bound and any(f.errors or f.name in self.changed_data for f in fields),
            )


class NameField(forms.CharField):
    """The name of something new. Where names are per owner, the form sets `owner`."""

    owner: User | None = None

    def __init__(self, model: type[Work]) -> None:
        super().__init__(max_length=64, help_text="Letters, digits, dots, hyphens and underscores.")
        self.model = model

    def clean(self, value: Any) -> str:
        try:
            return self.model.free_name(super().clean(value), self.owner)
        except HeadtailError as error:
            raise forms.ValidationError(str(error)) from None


class _FilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    widget = _FilesInput

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        cleaned = [super(FilesField, self).clean(file) for file in data or [None]]
        return [file for file in cleaned if file]


class Choice(forms.TypedChoiceField):
    """A choice that is None when it is left open."""

    def __init__(self, choices: Any, default: str, **options: Any) -> None:
        choices = [("", default), *dict(choices).items()]
        super().__init__(choices=choices, required=False, empty_value=None, **options)


def described(choices: dict[str, str]) -> list[tuple[str, str]]:
    return [(name, f"{name}: {text}") for name, text in choices.items()]


def encoding_field() -> forms.CharField:
    help_text = "Only where the preview shows wrong letters: latin-1, cp1250, mac-roman and so on."
    return forms.CharField(required=False, empty_value=None, max_length=30, help_text=help_text)


def seed_field() -> forms.IntegerField:
    help_text = "The same seed gives the same result."
    return forms.IntegerField(initial=0, min_value=0, max_value=2**32 - 1, help_text=help_text)
