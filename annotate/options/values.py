"""Turning what a user gave into an operation's values."""

from collections.abc import Callable
from typing import Any

from annotate.models.work import Work
from simcore.options import Option


def values_of(
    options: list[Option], given: dict[str, Any], find: Callable[[type[Work], str], Work]
) -> dict[str, Any]:
    """Check the given options, and replace each name of stored work with what `find` returns."""
    values = dict(given)
    for option in options:
        if (value := given.get(option.name)) is None:
            continue
        option.check(value)
        if issubclass(option.kind, Work):
            found = [find(option.kind, name) for name in (value if option.many else [value])]
            values[option.name] = found if option.many else found[0]
    return values
