"""How to declare an option once, so that the library, commands, forms and API all agree on it."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import MISSING, dataclass, field, fields, replace
from types import NoneType, UnionType
from typing import Any, dataclass_transform, get_args, get_origin

from simcore.errors import HeadtailError, require_choice

MOST_INTEGER = 2**31 - 1  # the largest that every database column holds


@dataclass(frozen=True)
class Option:
    """All that is known about one option. `option` takes the attributes from `label` to `flag`."""

    default: Any = None
    help: str = ""
    label: str = ""  # what a form calls it, if not by its name
    unset: str = ""  # what it means to give no value, such as "no limit"
    least: float = 0
    most: float = MOST_INTEGER  # the largest number, or the most characters of a text
    # The values, or a dictionary of their labels. A function puts off a slow import.
    choices: Collection[str] | Callable[[], Collection[str]] = ()
    described: bool = False  # The labels of the choices are sentences that describe them.
    group: str = ""  # a heading in a command's help, and a collapsed section of a form
    commas: bool = False  # A command takes several values as A,B and not as A B.
    metavar: str = ""  # what a command's help calls the value
    flag: str = ""  # what a command calls the option, if not by its name
    # `options_of` reads these from the field's name and type.
    name: str = ""
    kind: Any = str  # int, float, str, bool, Path, or a kind of stored work
    many: bool = False  # The type is a Sequence, so the option can be repeated.

    @property
    def description(self) -> str:
        """The label and the help as one text, for a command or the API."""
        parts = [self.label, self.help, f"Default: {self.unset}" if self.unset else ""]
        return " ".join(part if part[-1] in ".?" else f"{part}." for part in parts if part)

    @property
    def command_flag(self) -> str:
        """What a command calls the option, without the dashes. Messages point to it by this."""
        return self.flag or self.name.replace("_", "-")

    def labels(self) -> dict[str, str]:
        """Return the label of each choice."""
        choices = self.choices() if callable(self.choices) else self.choices
        if not isinstance(choices, Mapping):
            return {value: value for value in choices}
        return {v: f"{v}: {text}" if self.described else text for v, text in choices.items()}

    def check(self, given: Any) -> None:
        """Raise `HeadtailError` if a value is not among the choices or is past a limit."""
        if given is None:
            return
        what = self.name.replace("_", " ")
        for value in given if self.many else [given]:
            if self.choices:
                require_choice(what.removesuffix("s") if self.many else what, value, self.labels())
            elif self.kind is str and len(value) > self.most:
                raise HeadtailError(f"The {what} can have at most {self.most:,} characters.")
            elif self.kind in (int, float) and not self.least <= value <= self.most:
                limits = f"at least {self.least:,} and at most {self.most:,}"
                raise HeadtailError(f"The value of {what} must be {limits}, not {value}.")


def option(default: Any = MISSING, help: str = "", **details: Any) -> Any:
    """Declare a field of an `Options` dataclass. Without a default, the option is required."""
    return field(
        default=default,
        kw_only=default is MISSING,
        metadata={"option": Option(default, help, **details)},
    )


@dataclass_transform(frozen_default=True)
@dataclass(frozen=True)
class Options:
    """The options of one operation, as a frozen dataclass. Making an instance checks the values.

    Examples
    --------
    >>> class Cut(Options):
    ...     top: int = option(10, "Tails to keep.", least=1, most=99)
    >>> Cut.top, Cut(top=5).top
    (10, 5)
    """

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True)(cls)

    def __post_init__(self) -> None:
        for one in options_of(type(self)):
            one.check(getattr(self, one.name))


def options_of(*operations: type[Options], without: Collection[str] = ()) -> list[Option]:
    """List the options that the classes declare, apart from those named in `without`."""
    found = {}  # by name, since the classes may share options
    for declared in (one for operation in operations for one in fields(operation)):
        kind: Any = declared.type
        if isinstance(kind, UnionType):
            (kind,) = set(get_args(kind)) - {NoneType}
        if many := get_origin(kind) is Sequence:
            (kind,) = get_args(kind)
        name = declared.name
        found[name] = replace(declared.metadata["option"], name=name, kind=kind, many=many)
    return [one for name, one in found.items() if name not in without]
