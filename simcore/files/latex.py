"""Tables for a paper, in LaTeX with the booktabs package."""

from collections.abc import Iterable, Sequence
from typing import Any

_ESCAPES = str.maketrans(
    {c: f"\\{c}" for c in "&%$#_{}"}
    | {c: f"{{{c}}}" for c in "[]*"}  # After a line's \\ these would be read as its options.
    | dict.fromkeys("\n\r\t", " ")
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "–": "--"}
)


class Markup(str):
    """A cell that is LaTeX already."""


def cell(value: Any, places: int = 3) -> str:
    """Text stays text, and what is undefined is a dash."""
    if isinstance(value, Markup):
        return value
    if value is None or value != value:
        return "--"
    return f"{value:.{places}f}" if isinstance(value, float) else str(value).translate(_ESCAPES)


def table(caption: str, header: Sequence[Any], rows: Iterable[Sequence[Any]], left: int = 1) -> str:
    """The first `left` columns are text, and the others numbers."""

    def line(cells: Sequence[Any]) -> str:
        return " & ".join(map(cell, cells)) + r" \\"

    lines = [r"\begin{table}", r"\centering", rf"\caption{{{cell(caption)}}}"]
    lines += [
        rf"\begin{{tabular}}{{{'l' * left}{'r' * (len(header) - left)}}}",
        r"\toprule",
        line(header),
        r"\midrule",
    ]
    lines += [*map(line, rows), r"\bottomrule", r"\end{tabular}", r"\end{table}", ""]
    return "\n".join(lines)
