"""Wording a message for a page, which names a form's fields where a command names its flags.

simcore/hints.py says how a message points to an option.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from django import forms
from django.forms.utils import pretty_name

from simcore.hints import flags_in, renamed


def refuse(form: forms.BaseForm, message: str, field: str | None = None) -> None:
    """Show a message beside the field that it is about, or else at the top of the form."""
    fields = _fields_by_flag(form)
    named = [fields[flag] for flag in flags_in(message) if flag in fields]
    # A message about a file starts with the file's name.
    with_the_file = [
        name
        for name in form.files
        if name in form.fields
        and any(message.startswith(str(file)) for file in form.files.getlist(name))
    ]
    beside = field or next(iter(named + with_the_file), None)
    form.add_error(beside, naming_fields(message, labels_of(form)))


def naming_fields(message: str, labels: Mapping[str, str] | None = None) -> str:
    """Put each flag's label in its place. Without `labels`, any form may supply the label."""
    names = {}
    for flag, label in (_labels_of_all_forms() if labels is None else labels).items():
        names[flag] = f"“{label}”"
        names.setdefault(f"no-{flag}", f"“{label}”: no")
    return renamed(message, names)


def labels_of(form: forms.BaseForm) -> dict[str, str]:
    """Return the label of each of a form's fields, by its flag."""
    return {flag: str(form[name].label) for flag, name in _fields_by_flag(form).items()}


def _fields_by_flag(form: forms.BaseForm) -> dict[str, str]:
    flags = {option.name: option.command_flag for option in getattr(form, "options", ())}
    return {flags.get(name, name.replace("_", "-")): name for name in form.fields}


def _labels_of_all_forms() -> dict[str, str]:
    """A flag that the forms label in different ways is left out, since a guess could mislead."""
    found = defaultdict(set)
    for form in _descendants(forms.Form):
        for option in getattr(form, "options", ()):
            found[option.command_flag].add(option.label or pretty_name(option.name))
    return {flag: labels.pop() for flag, labels in found.items() if len(labels) == 1}


def _descendants(parent: type[forms.Form]) -> Iterator[type[forms.Form]]:
    for child in parent.__subclasses__():
        yield child
        yield from _descendants(child)
