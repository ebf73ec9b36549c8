"""How a message points to an option, so that each interface can name it in its own way.

A message gives a command's flags in brackets: "Name the columns (--columns) if they stand in
another order", or with values, "Lower the cut-offs (--min-frequency 1, --min-cell 1)". Commands
print that as it is. Pages put the label of the form's field there, and the API its JSON field.

Two rules make this work. The brackets hold nothing but flags and their values, with commas between
them. And the sentence is whole without the brackets, since an interface may lack the option.
"""

import re
from collections.abc import Mapping

_FLAG = re.compile(r"--([a-z][a-z-]*)(?: ([^\s()]*[^\s(),]))?")
_FLAGS = rf"{_FLAG.pattern}(?:, {_FLAG.pattern})*"
# Users' text stands in quotation marks or in a file's name. The first alternative passes over
# the quotations, and a file's name goes on after the bracket, if only with its ending.
_QUOTATION_OR_HINT = re.compile(rf"“[^”]*”| \((?P<flags>{_FLAGS})\)(?=[.,:;?]?(?:\s|$))")


def flags_in(message: str) -> list[str]:
    """List the flags that a message points to, without their dashes."""
    hints = (found["flags"] or "" for found in _QUOTATION_OR_HINT.finditer(message))
    return [flag for hint in hints for flag, _ in _FLAG.findall(hint)]


def renamed(message: str, names: Mapping[str, str]) -> str:
    """Replace each flag with its name in `names`, and leave out the flags that have none.

    Examples
    --------
    >>> renamed("Lower the cut-offs (--min-cell 1, --threads 2).", {"min-cell": "min_cell"})
    'Lower the cut-offs (min_cell: 1).'
    """

    def reworded(found: re.Match[str]) -> str:
        if not found["flags"]:
            return found[0]
        given = [(names[flag], value) for flag, value in _FLAG.findall(found[0]) if flag in names]
        parts = [f"{name}: {value}" if value else name for name, value in given]
        return f" ({', '.join(parts)})" if parts else ""

    return _QUOTATION_OR_HINT.sub(reworded, message)
