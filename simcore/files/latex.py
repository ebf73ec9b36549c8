"""Tables for a paper, in LaTeX. They need the booktabs package and no other.

A table fits the page of a plain article of 10 to 12 points. Names and headings are broken into
lines. Columns and rows that still do not fit go on in a further table.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from simcore.files import latex_text
from simcore.files.latex_text import LONGEST_WORD, escaped, pieces, width_of, wrapped

# Widths are in ems of the table's type, which is \footnotesize.
PAGE_WIDTH = 41
COLUMN_GAP = 0.8
ROOMY_NUMBERS, TIGHT_NUMBERS = 13, 4.5  # An interval takes one line, or else two.
PAGE_LINES = 43
CAPTION_WIDTH = 30  # on a line, in its larger type


@dataclass(frozen=True)
class Estimate:
    """A number, with lines in smaller type under it, such as its interval."""

    value: float | None
    details: Sequence[str] = ()
    is_best: bool = False


class _Line(NamedTuple):
    latex: str
    width: float


_Cell = list[_Line]


def _text_of(value: Any) -> str:
    """What is undefined is a dash."""
    if value is None or value != value:
        return "–"
    return f"{value:.3f}".replace("-", "−") if isinstance(value, float) else str(value)


def _cell(value: Any, most: float) -> _Cell:
    """Break a value into lines of at most so many ems."""
    if not isinstance(value, Estimate):
        return [_Line(escaped(line), width_of(line)) for line in wrapped(_text_of(value), most)]
    ((number, width),) = _cell(value.value, PAGE_WIDTH)
    first = _Line(rf"\textbf{{{number}}}", 1.15 * width) if value.is_best else _Line(number, width)
    details = (line for detail in value.details for line in _cell(detail, most))
    return [first, *(_Line(rf"{{\scriptsize {text}}}", 0.95 * width) for text, width in details)]


def _width(column: Iterable[_Cell]) -> float:
    return max((line.width for cell in column for line in cell), default=0)


def _column(title: Any, values: Sequence[Any], most: float) -> list[_Cell]:
    """Return the heading and the cells. A heading is broken between words to suit the cells."""
    cells = [_cell(value, most) for value in values]
    return [_cell(title, _width(cells)), *cells]


def _fitted(header: Sequence[Any], rows: Sequence[Sequence[Any]], left: int) -> list[list[_Cell]]:
    """Return the columns. Those of text share the room that the numbers leave."""
    given = [(title, [row[at] for row in rows]) for at, title in enumerate(header)]
    wanted = [_width(_column(*column, PAGE_WIDTH)) for column in given[:left]]
    for limit in (ROOMY_NUMBERS, TIGHT_NUMBERS):
        numbers = [_column(*column, limit) for column in given[left:]]
        room = PAGE_WIDTH - COLUMN_GAP * len(header) - sum(map(_width, numbers))
        if sum(wanted) <= room:
            break
    most = float(PAGE_WIDTH)
    while most > LONGEST_WORD and sum(min(width, most) for width in wanted) > room:
        most -= 0.5
    return [*(_column(*column, most) for column in given[:left]), *numbers]


def _groups(sizes: Sequence[float], room: float) -> Iterator[slice]:
    """Divide items into runs that each fit the room. A run has at least one item."""
    start, used = 0, 0.0
    for at, size in enumerate(sizes):
        if at > start and used + size > room:
            yield slice(start, at)
            start, used = at, 0.0
        used += size
    yield slice(start, None)


def table(caption: str, header: Sequence[Any], rows: Iterable[Sequence[Any]], left: int = 1) -> str:
    """The first `left` columns are text, and the others numbers.

    A cell is a text, a number, None or an `Estimate`.
    """
    columns = _fitted(header, list(rows), left)
    widths = [_width(column) + COLUMN_GAP for column in columns]
    caption_lines = 1.3 * len(wrapped(caption, CAPTION_WIDTH))  # Its lines are taller.
    parts = []
    for across in _groups(widths[left:], PAGE_WIDTH - sum(widths[:left])):
        titles, *body = zip(*columns[:left], *columns[left:][across], strict=True)
        room = PAGE_LINES - caption_lines - max(map(len, titles))
        for down in _groups([max(map(len, row)) for row in body], room):
            parts.append(_tabular(titles, body[down], left))
    tables = [
        _floating(caption + (f" Part {n} of {len(parts)}." if len(parts) > 1 else ""), part)
        for n, part in enumerate(parts, 1)
    ]
    # LaTeX can hold only so many tables that are waiting for a place.
    return "\n".join(tables) + ("\\clearpage\n" if len(tables) > 3 else "")


def _tabular(titles: Sequence[_Cell], rows: Iterable[Sequence[_Cell]], left: int) -> str:
    sides = "l" * left + "r" * (len(titles) - left)

    def stacked(cell: _Cell, side: str, level: str) -> str:
        lines = r" \\ ".join(line.latex for line in cell)
        if len(cell) == 1:
            return lines
        return rf"\begin{{tabular}}[{level}]{{@{{}}{side}@{{}}}}{lines}\end{{tabular}}"

    def row(cells: Sequence[_Cell], level: str = "t") -> str:
        return " & ".join(stacked(*one, level) for one in zip(cells, sides, strict=True)) + r" \\"

    start = [rf"\begin{{tabular}}{{{sides}}}", r"\toprule", row(titles, "b"), r"\midrule"]
    return "\n".join([*start, *map(row, rows), r"\bottomrule", r"\end{tabular}"])


def _floating(caption: str, tabular: str) -> str:
    def breakable(word: str) -> str:
        parts = pieces(word) if width_of(word) > LONGEST_WORD else [word]
        return r"\allowbreak{}".join(map(escaped, parts))

    lines = [
        rf"\centering\footnotesize\setlength{{\tabcolsep}}{{{COLUMN_GAP / 2}em}}"
        r"\setlength{\belowcaptionskip}{3pt}\renewcommand{\arraystretch}{0.95}\sloppy",
        rf"\caption{{{' '.join(map(breakable, caption.split()))}}}",
        tabular,
    ]
    if any(latex_text.NONLATIN in line for line in lines):
        lines.insert(0, latex_text.NONLATIN_DEFINITION)
    return "\n".join([r"\begin{table}", *lines, r"\end{table}", ""])
