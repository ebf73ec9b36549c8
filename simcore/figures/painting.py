"""Laying a figure out, and drawing it with matplotlib's lines, polygons and texts.

matplotlib's own axes and layout take five times as long, which is too slow for a page.
"""

import io
import threading
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from math import ceil, nan
from typing import Any

import matplotlib.figure
import numpy as np
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.transforms import IdentityTransform

from simcore.figures import QUIET, Band, Figure, Label, Line, Panel
from simcore.figures.scales import Scale

# All in points.
ROW = 15  # the height of a line of text
GAP, TICK = 6, 3
NARROWEST_PANEL = 110
ROOM_FOR_A_TICK = {"x": 45, "y": 25}
SAMPLE = 18  # the length of a line in the legend

_STYLE: Any = {
    "font.size": 9,
    "text.parse_math": False,  # A word with dollar signs is not a formula.
    "svg.fonttype": "none",  # Text stays text, in whatever script the viewer has fonts for.
    "svg.hashsalt": "headtail",
    "pdf.fonttype": 42,
}
_one_at_a_time = threading.Lock()  # matplotlib's settings belong to the whole process.


@contextmanager
def styled() -> Iterator[None]:
    with _one_at_a_time, matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def saved(figure: Any, ending: str) -> bytes:
    undated = {"Date" if ending == "svg" else "CreationDate": None}
    figure.savefig(file := io.BytesIO(), format=ending, metadata=undated)
    return file.getvalue()


def painted(figure: Figure, ending: str) -> bytes:
    with styled():
        canvas = Canvas()
        _paint_figure(canvas, figure)
        return saved(canvas.page, ending)


class Canvas:
    """A page on which places are given in points, from the bottom left corner."""

    def __init__(self) -> None:
        self.page = matplotlib.figure.Figure(dpi=72)

    def add(self, artist: Any) -> None:
        artist.set_transform(IdentityTransform())
        artist.set_zorder(1)  # Thus the order of adding decides what is on top.
        self.page.add_artist(artist)

    def text(self, x: float, y: float, text: str, ha: str = "center", **look: Any) -> None:
        if text:
            usual: dict[str, Any] = {"ha": ha, "va": "center_baseline"}
            self.add(Text(x, y, text, **usual | look))

    def line(self, line: Line) -> None:
        look: dict[str, Any] = {"ls": "--" if line.dashed else "-", "solid_capstyle": "butt"}
        look |= {"marker": "o" if line.dots else "", "markersize": line.dots, "mew": 0}
        self.add(Line2D(line.x, line.y, color=line.colour, linewidth=line.width, **look))


def _width(text: str) -> float:
    return text_to_path.get_text_width_height_descent(text, FontProperties(), ismath=False)[0]


def _through(points: list[tuple[float, float]], colour: str) -> Line:
    return Line([x for x, _ in points], [y for _, y in points], colour, width=0.8)


def _paint_figure(canvas: Canvas, figure: Figure) -> None:
    """From the top come the title, the legend, the rows of panels and the note."""
    width, height = (72 * inches for inches in figure.inches)
    columns, rows = figure.columns, ceil(len(figure.panels) / figure.columns)
    top = _paint_legend(canvas, figure, height - GAP - (ROW if figure.title else 0), width)
    row_height = (top - (ROW if figure.note else 0)) / rows
    below = 2 * ROW + GAP if figure.panels[0].framed else GAP
    panel_height = row_height - below - GAP
    most_ticks = max(3, round(panel_height / ROOM_FOR_A_TICK["y"]))
    y_ticks = [Scale(panel, "y").ticks(most_ticks) for panel in figure.panels]
    margins = [_left_margin(*both) for both in zip(figure.panels, y_ticks, strict=True)]
    margins = [max(margins[column::columns]) for column in range(columns)]
    beside = sum(margins) + 4 * GAP
    width = max(width, beside + columns * NARROWEST_PANEL, 1.15 * _width(figure.title))
    panel_width = (width - beside) / columns
    for at, panel in enumerate(figure.panels):
        row, column = divmod(at, columns)
        left = sum(margins[: column + 1]) + column * panel_width
        bottom = top - (row + 1) * row_height + below
        place = _Place(canvas, panel, left, bottom, panel_width, panel_height)
        if panel.framed:
            place.paint_axes(y_ticks[at], margins[column])
        place.paint_marks()
    canvas.text(width / 2, height - GAP - ROW / 3, figure.title, size=10)
    canvas.text(width - GAP, ROW / 2, figure.note, "right", size=7, color=QUIET)
    canvas.page.set_size_inches(width / 72, height / 72)


def _left_margin(panel: Panel, ticks: Mapping[float, str]) -> float:
    names = max(map(_width, ticks.values()), default=0)
    return 2 * GAP + names + (ROW if panel.y.title else 0)


def _paint_legend(canvas: Canvas, figure: Figure, top: float, width: float) -> float:
    """Name the first panel's lines, in as many rows as it takes. Return the height below them."""
    left = width
    for line in figure.panels[0].marks:
        if isinstance(line, Line) and line.label:
            needed = SAMPLE + _width(line.label) + 3 * GAP
            if left + needed > width:
                left, top = 2 * GAP, top - ROW
            y = top + ROW / 2
            canvas.line(replace(line, x=[left, left + SAMPLE], y=[y, y], dots=0))
            canvas.line(replace(line, x=[left + SAMPLE / 2], y=[y]))
            canvas.text(left + SAMPLE + GAP, y, line.label, "left")
            left += needed
    return top


class _Place:
    """A panel at its place on the page. `x` and `y` turn the panel's values into points."""

    def __init__(
        self, canvas: Canvas, panel: Panel, left: float, bottom: float, width: float, height: float
    ) -> None:
        self.canvas, self.panel = canvas, panel
        self.left, self.bottom, self.width, self.height = left, bottom, width, height
        self.across, self.up = Scale(panel, "x"), Scale(panel, "y")

    def x(self, values: Any) -> Any:
        return self.left + self.width * self.across.shares(values)

    def y(self, values: Any) -> Any:
        return self.bottom + self.height * self.up.shares(values)

    def paint_axes(self, y_ticks: Mapping[float, str], margin: float) -> None:
        canvas, left, bottom = self.canvas, self.left, self.bottom
        right, top = left + self.width, bottom + self.height
        frame, guides = [(left, top), (left, bottom), (right, bottom)], []
        lift = (nan, nan)  # of the pen
        most = max(3, round(self.width / ROOM_FOR_A_TICK["x"]))
        for value, name in self.across.ticks(most).items():
            x = self.x(value)
            frame += [lift, (x, bottom), (x, bottom - TICK)]
            canvas.text(x, bottom - TICK - ROW / 2, name)
        for value, name in y_ticks.items():
            y = self.y(value)
            frame += [lift, (left, y), (left - TICK, y)]
            guides += [lift, (left, y), (right, y)]
            canvas.text(left - GAP, y, name, "right")
        if self.panel.y.guides:
            canvas.line(_through(guides, "#e6e6e6"))
        canvas.line(_through(frame, "black"))
        canvas.text((left + right) / 2, bottom - TICK - 1.5 * ROW, self.panel.x.title)
        upright: dict[str, Any] = {"rotation": 90, "rotation_mode": "anchor"}
        canvas.text(left - margin + 1.5 * GAP, (bottom + top) / 2, self.panel.y.title, **upright)

    def paint_marks(self) -> None:
        for mark in self.panel.marks:
            x = self.x(mark.x)
            if isinstance(mark, Line):
                self.canvas.line(replace(mark, x=x, y=self.y(mark.y)))
            elif isinstance(mark, Band):
                there = np.column_stack([x, self.y(mark.low)])
                back = np.column_stack([x, self.y(mark.high)])[::-1]
                self.canvas.add(Polygon([*there, *back], color=mark.colour, alpha=0.12, lw=0))
            elif isinstance(mark, Label):
                box = {"boxstyle": "round", "fc": mark.fill, "ec": mark.edge}
                self.canvas.text(x, self.y(mark.y), mark.text, size=8, bbox=box, va="center")
