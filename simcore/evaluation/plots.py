"""A sweep's results as a picture: a dot and its interval for each table."""

from typing import TYPE_CHECKING

from simcore import figures
from simcore.evaluation.report import ResultTable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_ROWS = 40


def result_plot(results: ResultTable, ending: str = "svg") -> bytes:
    """Draw a panel for each plotted column. Of too many rows, the highest are shown."""

    def merit(at: int) -> float:
        value = results.rows[at][1][results.plotted[0]].value
        return -2 if value is None else value

    kept = sorted(sorted(range(len(results.rows)), key=merit, reverse=True)[:MOST_ROWS])
    rows = [results.rows[at] for at in kept]
    every_name = results.row_names
    names = [every_name[at] for at in kept]
    sources = list(dict.fromkeys(labels[0] for labels, _ in rows))
    colours = [figures.COLOURS[sources.index(row[0][0]) % len(figures.COLOURS)] for row in rows]

    def draw(figure: "Figure") -> None:
        panels = figure.subplots(1, len(results.plotted), squeeze=False)[0]
        for panel, column in zip(panels, results.plotted, strict=True):
            cells = [row[column] for _, row in rows]
            values = [float("nan") if cell.value is None else cell.value for cell in cells]
            ends = zip(*(cell.interval or [float("nan")] * 2 for cell in cells), strict=True)
            panel.hlines(range(len(rows)), *ends, colors=colours, linewidth=1.2)
            panel.scatter(values, range(len(rows)), s=16, c=colours)
            panel.set(xlabel=results.columns[column], ylim=(len(rows) - 0.5, -0.5), yticks=[])
            panel.locator_params("x", nbins=4)
            panel.hlines(
                range(len(rows)), 0, 1, "#e6e6e6", transform=panel.get_yaxis_transform(), zorder=0
            )
        panels[0].set_yticks(range(len(rows)), names)
        total = len(results.rows)
        cut = f": the highest {len(rows)} of {total}" if len(rows) < total else ""
        figure.suptitle(results.title + cut, fontsize=10)

    return figures.drawn(draw, ending, (8.5, 1 + 0.22 * len(rows)))
