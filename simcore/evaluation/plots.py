"""A sweep's results as a picture: a dot and its interval for each table."""

from itertools import cycle

from simcore import figures
from simcore.evaluation.report import ResultTable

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
    panels: list[figures.Panel] = []
    for column in results.plotted:
        marks = []
        for source, colour in zip(sources, cycle(figures.COLOURS)):
            cells = [(at, row[column]) for at, (of, row) in enumerate(rows) if of[0] == source]
            marks += [
                figures.bars({at: c.interval for at, c in cells if c.interval}, colour),
                figures.dots({at: c.value for at, c in cells if c.value is not None}, colour),
            ]
        y = figures.named_rows([""] * len(names) if panels else names, guides=True)
        panels.append(figures.Panel(marks, figures.Axis(results.columns[column]), y))
    total = len(results.rows)
    title = results.title + (f": the highest {len(rows)} of {total}" if len(rows) < total else "")
    return figures.Figure(panels, (8.5, 1 + 0.22 * len(rows)), len(panels), title).file(ending)
