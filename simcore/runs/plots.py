"""A run's figures, drawn from what it has stored."""

from collections.abc import Callable
from functools import partial
from math import ceil
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from simcore import figures
from simcore.runs.drawing import COLUMN, ROW, Drawing, drawings
from simcore.runs.rates import wilson
from simcore.runs.result import Distribution, RunResult
from simcore.terms import EASES, SENSES, VARIABLES, log_cap

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_COLOURS = {"good": figures.GOOD, "bad": figures.BAD}
_HALF = (5.4, 3.3)  # inches, for half a page
_FILLS = {"good": "#dcf0f3", "bad": "#fcebd9"}


class Plot(NamedTuple):
    draw: Callable[["Figure"], None]
    size: tuple[float, float]
    model_labelled: bool

    def file(self, ending: str) -> bytes:
        def noted(figure: "Figure") -> None:
            self.draw(figure)
            if self.model_labelled:
                figure.supxlabel("Model-labelled", x=0.99, ha="right", size=7, color=figures.QUIET)

        return figures.drawn(noted, ending, self.size)


def summary_plots(result: RunResult, variables: dict[str, Distribution]) -> dict[str, Plot]:
    """The figures by name, apart from those of single variables."""
    plot = partial(Plot, model_labelled=bool(result.model_labelled))
    own = {name: variables[name] for name in VARIABLES if name in variables}
    plots = {
        "curve": plot(partial(_curve, result), _HALF),
        "importance": plot(partial(_importance, result), (5.4, 1 + len(result.importance) / 5)),
        "densities": plot(partial(_overview, own), (7, 0.4 + 1.5 * ceil(len(own) / 2))),
    }
    for tree in drawings(result.trees):
        size = (max(tree.width / 96, 2), tree.height / 96 + 0.6)
        plots[f"tree-{tree.slug}"] = plot(partial(_tree, tree), size)
    return plots


def density_plots(result: RunResult, variables: dict[str, Distribution]) -> dict[str, Plot]:
    marked = bool(result.model_labelled)
    by_ease = [f"{sense}, {ease}" for sense in _COLOURS for ease in EASES]
    return {
        f"{kind}-{name}": Plot(partial(_one_variable, name, found, groups), _HALF, marked)
        for name, found in variables.items()
        for kind, groups in (("density", list(_COLOURS)), ("ease", by_ease))
        if found.curves.keys() & groups
    }


def _curve(result: RunResult, figure: "Figure") -> None:
    axes = figure.subplots()
    names = dict.fromkeys([result.recommended, result.best_tree])
    for name, colour in zip(names, (figures.GOOD, figures.QUIET), strict=False):
        points = result.curve[name]
        sizes = [point.pairs for point in points]
        low, high = np.array([wilson(point.correct, point.n) for point in points]).T
        axes.fill_between(sizes, low, high, color=colour, alpha=0.12, linewidth=0)
        axes.plot(sizes, [p.correct / p.n for p in points], "o-", c=colour, ms=4, label=name)
    axes.set(xlabel="Training pairs", ylabel="Overall rate on held-out pairs", xlim=(0, None))
    axes.legend(loc="lower right")


def _importance(result: RunResult, figure: "Figure") -> None:
    axes, found = figure.subplots(), result.importance[::-1]
    axes.barh([entry.family for entry in found], [entry.rise for entry in found])
    axes.set_xlabel(f"Rise in the held-out Brier score of {result.recommended} when shuffled")
    axes.margins(y=0.01)


def _densities(axes: "Axes", name: str, found: Distribution, groups: list[str]) -> None:
    for group in (group for group in groups if group in found.curves):
        curve, colour = found.curves[group], _COLOURS[group.split(",")[0]]
        edges = np.linspace(found.low, found.high, len(curve.density) + 1)
        x = (edges[1:] + edges[:-1]) / 2
        x = np.exp(x) if log_cap(name) else x
        line = "--" if group.endswith("unsure") else "-"
        axes.plot(x, curve.density, line, color=colour, label=f"{group} ({curve.n:,})")
        if group in SENSES:
            axes.fill_between(x, curve.density, color=colour, alpha=0.12, linewidth=0)
    axes.set(xlabel=name, ylim=(0, None), yticks=[])
    if log_cap(name):
        _log_axis(axes, name, *np.exp([found.low, found.high]))


def _log_axis(axes: "Axes", name: str, low: float, high: float) -> None:
    """Put ticks at round numbers. The cap on ranks reads "beyond": it stands for all worse."""
    steps = (1, 2, 5) if high < 250 * low else (1, 3) if high < 3000 * low else (1,)
    ticks = [s * 10**e for e in range(13) for s in steps if low * 0.99 <= s * 10**e <= high * 1.01]
    ticks = ticks if len(ticks) > 1 else [round(low), round(high)]
    axes.set_xscale("log")
    axes.set_xticks(ticks, ["beyond" if t == log_cap(name) else f"{t:,}" for t in ticks])
    axes.minorticks_off()


def _one_variable(name: str, found: Distribution, groups: list[str], figure: "Figure") -> None:
    _densities(axes := figure.subplots(), name, found, groups)
    axes.set_ylabel("Density")
    axes.legend(loc="best")


def _overview(variables: dict[str, Distribution], figure: "Figure") -> None:
    for at, (name, found) in enumerate(variables.items(), 1):
        _densities(figure.add_subplot(ceil(len(variables) / 2), 2, at), name, found, list(_COLOURS))
    figure.axes[0].legend(loc="best")


def _tree(tree: Drawing, figure: "Figure") -> None:
    axes = figure.subplots()
    axes.set(xlim=(0, max(tree.width, COLUMN)), ylim=(tree.height - 20, -20), title=tree.model)
    axes.set_axis_off()
    write = partial(axes.text, ha="center", va="center", size=8)
    for node, x, y, parent_x, condition in tree.boxes:
        if parent_x is not None:
            fork = y - 0.65 * ROW
            axes.plot([parent_x, parent_x, x, x], [y - ROW, fork, fork, y], c="#858d90", lw=0.8)
            write(x, y - 0.42 * ROW, condition, bbox={"fc": "white", "ec": "none", "pad": 1})
        sense = SENSES[node.answer]
        text, look = f"{sense}\n{node.counts[0]} : {node.counts[1]}", {"ec": _COLOURS[sense]}
        if node.below:
            write(x, y, node.variable, bbox={"boxstyle": "round", "fc": "#efeee8", "ec": "none"})
        else:
            write(x, y, text, bbox={"boxstyle": "round", "fc": _FILLS[sense], **look})


def outlines(found: Distribution, width: int, height: int) -> list[tuple[str, str]]:
    """Return small versions of a variable's good and bad curves, as points of SVG polygons."""
    curves = {s: found.curves[s].density[::2] for s in SENSES if s in found.curves}
    top, shapes = max(map(max, curves.values())) or 1, []
    for sense, curve in curves.items():
        step = width / (len(curve) - 1)
        points = (f"{k * step:.0f},{height * (1 - d / top):.1f}" for k, d in enumerate(curve))
        shapes.append((sense, f"0,{height} {' '.join(points)} {width},{height}"))
    return shapes
