"""The base of our forms, which turns options into fields."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import MISSING, replace
from pathlib import Path
from typing import Any, ClassVar

from django import forms
from django.contrib.auth.models import User
from django.utils.text import capfirst

from annotate.forms.refusals import refuse
from annotate.models import Gold
from annotate.models.work import Work
from simcore.errors import HeadtailError
from simcore.options import Option
from simcore.words import normal

MOST_LINE = 500  # characters in a field of one line


class Form(forms.Form):
    """A form with a field for each of `options`, after those that it declares itself.

    `user` decides which stored work is offered. `folded` gives the headings of collapsed sections,
    each with the names of its fields. An option with a group is folded under that heading.
    """

    options: ClassVar[list[Option]] = []
    folded: ClassVar[dict[str, list[str]]] = {}

    def __init__(self, *args: Any, user: User | None = None, **bound: Any) -> None:
        super().__init__(*args, **bound)
        for option in self.options:
            field = field_for(option, user)
            if (
                not isinstance(field, RowsField) or field.choices
            ):  # Hide an empty list of stored work.
                self.fields[option.name] = field
        if isinstance(name := self.fields.get("name"), NameField):
            name.owner = user
        self.order_fields(self.field_order)

    def add_error(self, field: str | None, error: Any) -> None:
        if isinstance(error, _Refusal):
            refuse(self, str(error.message), field)
        else:
            super().add_error(field, error)

    def groups(self) -> Iterator[tuple[str, list[forms.BoundField], bool]]:
        """Yield each heading, its fields, and whether it is open. The first has no heading."""
        headings = {option.name: option.group for option in self.options}
        headings |= {name: title for title, names in self.folded.items() for name in names}
        sections: dict[str, list[forms.BoundField]] = {"": []}
        for field in self:
            sections.setdefault(headings.get(field.name, ""), []).append(field)
        for title, fields in sections.items():
            is_used = self.is_bound and any(f.errors or f.name in self.changed_data for f in fields)
            yield title, fields, is_used or not title


def field_for(option: Option, user: User | None = None) -> forms.Field:
    is_required = option.kind is not bool and option.default not in (None, "", ())
    told: dict[str, Any] = {
        "label": option.label or None,
        "help_text": option.help,
        "initial": None if option.default is MISSING else option.default,
        "required": is_required,
    }
    if issubclass(option.kind, Work):
        rows = option.kind.visible_to(user)
        if option.many:
            return RowsField(rows, **told)
        return forms.ModelChoiceField(rows, empty_label=None if is_required else "None", **told)
    if option.choices:
        choices = list(option.labels().items())
        if option.many:
            widget = forms.CheckboxSelectMultiple
            return forms.MultipleChoiceField(choices=choices, widget=widget, **told)
        if not is_required:
            choices.insert(0, ("", capfirst(option.unset or "automatic")))
        told["widget"] = forms.RadioSelect if option.described else forms.Select
        return forms.TypedChoiceField(choices=choices, empty_value=None, **told)
    if option.unset:
        told["help_text"] = f"{option.help} An empty field means {option.unset}.".strip()
    if option.kind is Path:
        return FilesField(**told) if option.many else forms.FileField(**told)
    if option.many:
        return _Values(option, **told)
    if option.kind is bool:
        return forms.BooleanField(**told)
    if option.kind is str:
        longest = int(min(option.most, MOST_LINE))
        return forms.CharField(max_length=longest, empty_value=option.default, **told)
    number: Any = forms.IntegerField if option.kind is int else forms.FloatField
    return number(min_value=option.least, max_value=option.most, **told)


class RowsField(forms.ModelMultipleChoiceField):
    widget = forms.CheckboxSelectMultiple

    def __init__(self, rows: Any, **told: Any) -> None:
        super().__init__(rows.order_by("name"), to_field_name="name", **told)

    def label_from_instance(self, obj: Any) -> str:
        return f"{obj} ({obj.kind})" if isinstance(obj, Gold) else str(obj)


class _Values(forms.CharField):
    """Several values on one line, with commas or spaces between them."""

    def __init__(self, option: Option, **told: Any) -> None:
        told["initial"] = " ".join(map(str, option.default or ()))
        super().__init__(max_length=MOST_LINE, **told)
        self.default, self.one = option.default, field_for(replace(option, many=False))

    def clean(self, value: Any) -> Any:
        words = super().clean(value).replace(",", " ").split()
        return [self.one.clean(word) for word in words] or self.default


class NameField(forms.CharField):
    """The name of something new. Some kinds of work need only be unique for their `owner`."""

    owner: User | None = None
    replaceable: Work | None = None  # Its name may be used, though it is taken.

    def __init__(self, model: type[Work]) -> None:
        advice = "Use letters, digits, dots, hyphens and underscores, but no spaces."
        super().__init__(max_length=64, help_text=advice)
        self.model = model

    def clean(self, value: Any) -> str:
        name = normal(super().clean(value))
        if self.replaceable and name == self.replaceable.name:
            return name
        with as_form_error():
            return self.model.free_name(name, self.owner)


class _Refusal(forms.ValidationError):
    """One of Headtail's own messages, which may point to an option by its flag."""


@contextmanager
def as_form_error() -> Iterator[None]:
    try:
        yield
    except HeadtailError as error:
        raise _Refusal(str(error)) from None


class _FilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    widget = _FilesInput

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        cleaned = [super(FilesField, self).clean(file) for file in data or [None]]
        return [file for file in cleaned if file]
