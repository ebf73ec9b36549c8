"""A run's figures, drawn from what it has stored."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import ceil, nan

import numpy as np

from simcore import figures
from simcore.figures import Axis, Band, Figure, Label, Line, Panel
from simcore.runs.drawing import ROW, Drawing, drawings
from simcore.runs.rates import wilson
from simcore.runs.result import Distribution, RunResult
from simcore.terms import EASES, SENSES, VARIABLES, log_cap

_COLOURS = {"good": figures.GOOD, "bad": figures.BAD}
_FILLS = {"good": "#dcf0f3", "bad": "#fcebd9"}
_HALF_A_PAGE = (5.4, 3.3)  # inches

Plots = dict[str, Callable[[], Figure]]  # By name. A figure is made only when it is asked for.


def summary_plots(result: RunResult, variables: dict[str, Distribution]) -> Plots:
    """The figures apart from those of single variables."""
    return {
        "curve": partial(_curve, result),
        "importance": partial(_importance, result),
        "densities": partial(_overview, variables),
        **{f"tree-{tree.slug}": partial(_tree, tree) for tree in drawings(result.trees)},
    }


def density_plots(variables: dict[str, Distribution]) -> Plots:
    by_ease = [f"{sense}, {ease}" for sense in _COLOURS for ease in EASES]
    return {
        f"{kind}-{name}": partial(_one_variable, name, found, groups)
        for name, found in variables.items()
        for kind, groups in (("density", list(_COLOURS)), ("ease", by_ease))
        if found.curves.keys() & groups
    }


def noted(figure: Figure, result: RunResult) -> Figure:
    """Say in the figure if the run has labels that a model made."""
    return replace(figure, note="Model-labelled" if result.model_labelled else "")


def _curve(result: RunResult) -> Figure:
    marks: list[Line | Band] = []
    names = dict.fromkeys([result.recommended, result.best_tree])
    for name, colour in zip(names, (figures.GOOD, figures.QUIET), strict=False):
        points = result.curve[name]
        sizes, rates = [p.pairs for p in points], [p.correct / p.n for p in points]
        low, high = np.array([wilson(point.correct, point.n) for point in points]).T
        marks += [Band(sizes, low, high, colour), Line(sizes, rates, colour, name, dots=5)]
    axes = Axis("Training pairs", start=0), Axis("Overall rate in cross-validation")
    return Figure([Panel(marks, *axes)], _HALF_A_PAGE)


def _importance(result: RunResult) -> Figure:
    rises = {float(row): (0, entry.rise) for row, entry in enumerate(result.importance)}
    x = Axis(f"Rise in the Brier score of {result.recommended} when shuffled")
    y = figures.named_rows([entry.family for entry in result.importance])
    return Figure([Panel([figures.bars(rises, width=10)], x, y)], (5.4, 1 + len(rises) / 5))


def _densities(name: str, found: Distribution, groups: list[str], y_title: str = "") -> Panel:
    marks: list[Line | Band] = []
    for group in (group for group in groups if group in found.curves):
        curve, colour = found.curves[group], _COLOURS[group.split(",")[0]]
        edges = np.linspace(found.low, found.high, len(curve.density) + 1)
        x = (edges[1:] + edges[:-1]) / 2
        x = np.exp(x) if log_cap(name) else x
        label, dashed = f"{group} ({curve.n:,})", group.endswith("unsure")
        marks.append(Line(x, curve.density, colour, label, dashed=dashed))
        if group in SENSES:
            marks.append(Band(x, np.zeros(len(x)), curve.density, colour))
    across, cap = Axis(name, log=bool(log_cap(name))), log_cap(name)
    if cap and np.isclose(found.high, np.log(cap)):  # The cap on ranks stands for all worse ones.
        ranks = (rank for rank in (1, 3, 10, 30, 100) if np.log(rank) >= found.low)
        across.ticks = {rank: str(rank) for rank in ranks} | {cap: "beyond"}
    return Panel(marks, across, Axis(y_title, start=0, ticks={}))


def _one_variable(name: str, found: Distribution, groups: list[str]) -> Figure:
    return Figure([_densities(name, found, groups, "Density")], _HALF_A_PAGE)


def _overview(variables: dict[str, Distribution]) -> Figure:
    panels = [_densities(n, variables[n], list(_COLOURS)) for n in VARIABLES if n in variables]
    return Figure(panels, (7, 0.5 + 1.5 * ceil(len(panels) / 2)), columns=min(2, len(panels)))


def _tree(tree: Drawing) -> Figure:
    branches, labels = Line([], [], "#858d90", width=0.8), []
    for node, x, y, parent_x, condition in tree.boxes:
        if parent_x is not None:
            fork = y - 0.65 * ROW
            branches.x += [parent_x, parent_x, x, x, nan]
            branches.y += [y - ROW, fork, fork, y, nan]
            labels.append(Label(x, y - 0.42 * ROW, condition))
        if node.below:
            labels.append(Label(x, y, node.variable, "#efeee8"))
        else:
            sense, (bad, good) = SENSES[node.answer], node.counts
            labels.append(Label(x, y, f"{sense}\n{bad} : {good}", _FILLS[sense], _COLOURS[sense]))
    axes = Axis("", 0, tree.width, ticks={}), Axis("", tree.height - 20, -20, ticks={})
    inches = (tree.width / 96 + 0.4, tree.height / 96 + 0.7)
    return Figure([Panel([branches, *labels], *axes, framed=False)], inches, title=tree.model)


def outlines(found: Distribution, width: int, height: int) -> list[tuple[str, str]]:
    """Return small versions of a variable's good and bad curves, as points of SVG polygons."""
    curves = {s: found.curves[s].density[::2] for s in SENSES if s in found.curves}
    top, shapes = max(map(max, curves.values())) or 1, []
    for sense, curve in curves.items():
        step = width / (len(curve) - 1)
        points = (f"{k * step:.0f},{height * (1 - d / top):.1f}" for k, d in enumerate(curve))
        shapes.append((sense, f"0,{height} {' '.join(points)} {width},{height}"))
    return shapes
