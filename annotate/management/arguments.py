"""Turning options into a command's arguments, and the arguments into values."""

from argparse import (
    SUPPRESS,
    Action,
    ArgumentError,
    ArgumentParser,
    BooleanOptionalAction,
    Namespace,
)
from dataclasses import MISSING
from pathlib import Path
from typing import Any

from annotate.models.work import Work
from simcore.options import Option

_METAVARS = {int: "N", float: "X", Path: "FILE"}
GIVEN = "options_given"  # where the parsed arguments remember what the user has typed


def argument(name: str, metavar: str, kind: type = str, **details: Any) -> Option:
    """Declare an argument that a command takes by its position."""
    return Option(MISSING, name=name, metavar=metavar, kind=kind, **details)


def add_positionals(parser: ArgumentParser, arguments: list[Option]) -> None:
    for one in arguments:
        parser.add_argument(
            one.name,
            metavar=one.metavar,
            type=Path if one.kind is Path else str,
            nargs="+" if one.many else None,
            help=one.help,
        )


def add_options(parser: ArgumentParser, options: list[Option]) -> None:
    """An option that the user leaves out is absent from the result, and so gets its default."""
    titles = dict.fromkeys(option.group for option in options if option.group)
    groups = {title: parser.add_argument_group(title) for title in titles}
    for option in options:
        groups.get(option.group, parser).add_argument(
            f"--{option.command_flag}",
            dest=option.name,
            default=SUPPRESS,
            required=option.default is MISSING,
            help=_help(option).replace("%", "%%"),
            **_parsing(option),
        )


def _parsing(option: Option) -> dict[str, Any]:
    if option.kind is bool:
        return {"action": BooleanOptionalAction if option.default is None else "store_true"}
    if option.commas:
        return {"action": "extend", "type": lambda text: text.split(","), "metavar": "A,B"}
    how: dict[str, Any] = {"nargs": "+", "action": "extend"} if option.many else {}
    if issubclass(option.kind, Work):
        return how | {"metavar": option.kind.noun.upper()}
    if option.choices and not callable(option.choices):
        return how | {"choices": list(option.choices)}
    return how | {"type": option.kind, "metavar": option.metavar or _METAVARS.get(option.kind)}


def _help(option: Option) -> str:
    parts = [option.description]
    if option.described and not callable(option.choices):
        parts += option.labels().values()
    if option.kind is not bool and option.default not in (MISSING, None, "", ()):
        parts.append(f"Default: {' '.join(option.default) if option.many else option.default}.")
    return " ".join(parts)


class StoreOnce(Action):
    """Stores a value, and refuses a second one. By default, argparse would keep only the last."""

    def __call__(
        self,
        parser: ArgumentParser,
        namespace: Namespace,
        values: Any,
        option_string: str | None = None,
    ) -> None:
        given = vars(namespace).setdefault(GIVEN, {})
        # Compared as text, since nan does not equal itself.
        if repr(given.setdefault(self.dest, values)) != repr(values):
            raise ArgumentError(
                self, f"given more than once ({given[self.dest]}, then {values}). Give it once."
            )
        setattr(namespace, self.dest, values)
