"""Figures, described as plain data. `Figure.file` draws one, with the same picture as SVG and PDF.

Sizes are in points, of which an inch has 72.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import nan
from typing import Any

FORMATS = {"svg": "image/svg+xml", "pdf": "application/pdf"}
GOOD, BAD, QUIET = "#14657a", "#c2620f", "#59646a"
COLOURS = [GOOD, BAD, "#6b4fa1", "#4d8a31", "#b03a64", QUIET, "#2f8fd0", "#9c8400"]


@dataclass
class Line:
    """A line through points, which NaN interrupts. One with a `label` is in the legend."""

    x: Any
    y: Any
    colour: str = GOOD
    label: str = ""
    width: float = 1.5
    dashed: bool = False
    dots: float = 0  # the diameter of a dot at each point


@dataclass
class Band:
    """A pale area between two curves."""

    x: Any
    low: Any
    high: Any
    colour: str


@dataclass
class Label:
    """A text in a box, centred on a point."""

    x: float
    y: float
    text: str
    fill: str = "white"
    edge: str = "none"


@dataclass
class Axis:
    """Without `start` or `end`, it reaches a little past the lines. Its ticks are round numbers."""

    title: str = ""
    start: float | None = None
    end: float | None = None
    log: bool = False
    ticks: Mapping[float, str] | None = None  # in place of the round numbers
    format: Callable[[float], str] = "{:,.10g}".format
    guides: bool = False  # whether a pale line crosses the panel at each tick


@dataclass
class Panel:
    marks: Sequence[Line | Band | Label]  # A later one covers an earlier one.
    x: Axis
    y: Axis
    framed: bool = True


@dataclass
class Figure:
    """Panels of one size, in rows. The figure grows wider if long names would crowd them."""

    panels: Sequence[Panel]
    inches: tuple[float, float]
    columns: int = 1
    title: str = ""
    note: str = ""

    def file(self, ending: str) -> bytes:
        """Draw the figure in one of the `FORMATS`."""
        from simcore.figures.painting import painted  # matplotlib is slow to load.

        return painted(self, ending)


def named_rows(names: Sequence[str], guides: bool = False) -> Axis:
    """An axis with a row for each name. Row 0 is at the top."""
    return Axis("", len(names) - 0.5, -0.5, ticks=dict(enumerate(names)), guides=guides)


def bars(spans: Mapping[float, Sequence[float]], colour: str = GOOD, width: float = 1.2) -> Line:
    """A horizontal bar at each height, from the start of its span to the end."""
    x = [end for span in spans.values() for end in (*span, nan)]
    return Line(x, [height for height in spans for _ in range(3)], colour, width=width)


def dots(values: Mapping[float, float], colour: str = GOOD, label: str = "") -> Line:
    """A dot at each height."""
    return Line(list(values.values()), list(values), colour, label, width=0, dots=5)
