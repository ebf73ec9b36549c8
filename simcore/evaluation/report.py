"""Results as tables, which are the same for the terminal, the pages, LaTeX and plots."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from simcore.evaluation.kinds import GOLD_KINDS, LABELS, Kind
from simcore.evaluation.results import Evaluation, GoldResults, Match
from simcore.evaluation.scores import Score, Scores
from simcore.files import latex

if TYPE_CHECKING:
    import polars as pl

# A result of `evaluate` or `sweep`, as it was returned or as it was stored in JSON.
Result = Mapping[str, Any]

SETTINGS = {
    "source": "Source",
    "min_cell": "Min. count",
    "min_row_sum": "Min. total",
    "measure": "Measure",
    "weight": "Weight",
}
# A terminal or a printed page has room for this many columns of scores with their intervals.
MOST_COLUMNS_WITH_INTERVALS = 4
MOST_NAMED = 3  # tables, in a caption
INTERVALS_NOTE = "Brackets hold 95% bootstrap intervals."


def headline(kind: str, result: Result) -> str:
    """A result's first figure, and its coverage."""
    first = GOLD_KINDS[kind].scores.load(result).listed()[0]
    at = f" at k={first.k}" if first.k else ""
    return f"{first.figure}{at}: {Cell(first.value).text}, coverage {Cell(result['coverage']).text}"


def notes_of(result: Result) -> list[str]:
    """Return a result's notes. Release 0.1 stored wordnet scores without a part of speech."""
    if "bands" in result and "parts_of_speech" not in result:
        old = "Every word was taken for a noun. If the table has other words, score it again."
        return [*result["notes"], old]
    return result["notes"]


def _coverage_text(kind: Kind, match: Match) -> str:
    share = "–" if match.coverage is None else f"{match.coverage:.1%}"
    text = kind.coverage_text.format(share=share, **match)
    if parts := match.parts_of_speech:
        sizes = (f"{n:,} as {part}s" for part, n in sorted(parts.items(), key=lambda p: -p[1]))
        text += f" Heads scored: {', '.join(sizes)}."
    return text


class Cell(NamedTuple):
    """`value` is a count if it is an int, and otherwise a score or a share."""

    value: float | None
    interval: Sequence[float] | None = None
    is_best: bool = False

    @property
    def text(self) -> str:
        if self.value is None:
            return "–"
        return f"{self.value:,}" if isinstance(self.value, int) else f"{self.value:.3f}"

    @property
    def range(self) -> str:
        return "[{:.3f}, {:.3f}]".format(*self.interval) if self.interval else ""


@dataclass
class ResultTable:
    """Each row has a label under each of `labels`, and a cell under each of `columns`."""

    title: str
    caption: str
    labels: list[str]
    columns: list[str]
    rows: list[tuple[list[str], list[Cell]]]
    plotted: Sequence[int] = ()  # the columns that a plot shows
    legend: str = ""

    @property
    def has_room_for_intervals(self) -> bool:
        with_interval = {at for _, row in self.rows for at, cell in enumerate(row) if cell.interval}
        return len(with_interval) <= MOST_COLUMNS_WITH_INTERVALS

    @property
    def marks_best(self) -> bool:
        return any(cell.is_best for _, cells in self.rows for cell in cells)

    @property
    def row_names(self) -> list[str]:
        """Name each row in one phrase, by the labels that are not the same in all rows."""
        by_column = zip(*(labels for labels, _ in self.rows), strict=True)
        varied = [at for at, column in enumerate(by_column) if len(set(column)) > 1]
        cutoffs = (SETTINGS["min_cell"], SETTINGS["min_row_sum"])

        def name(labels: list[str]) -> str:
            shown = [(self.labels[at], labels[at]) for at in varied or range(len(labels))]
            shown = [(title, label) for title, label in shown if label != "–"]
            parts = [label for title, label in shown if title not in cutoffs]
            parts += [f"{title.lower()} {label}" for title, label in shown if title in cutoffs]
            return ", ".join(parts) or labels[0]

        return [name(labels) for labels, _ in self.rows]

    def as_latex(self, prefix: str = "") -> str:
        intervals = self.has_room_for_intervals and bool(self.plotted)

        def shown(cell: Cell) -> latex.Estimate:
            details = [cell.range.replace("-", "−")] if intervals and cell.range else []
            return latex.Estimate(cell.value, details, cell.is_best)

        rows = ([*labels, *map(shown, cells)] for labels, cells in self.rows)
        caption = f"{prefix}{self.title}. {self.caption}"
        if intervals:
            caption += f" {INTERVALS_NOTE}"
        return latex.table(caption, [*self.labels, *self.columns], rows, len(self.labels))


def _by_figure(scores: Scores) -> list[list[Score]]:
    found: dict[str, list[Score]] = {}
    for score in scores.listed():
        found.setdefault(score.figure, []).append(score)
    return list(found.values())


def result_table(kind_name: str, result: Result) -> ResultTable:
    """One table's scores: a column for each figure, and a row for each band and k."""
    kind, evaluation = GOLD_KINDS[kind_name], Evaluation.load(kind_name, result)
    figures = _by_figure(evaluation.scores)
    rows = [
        ([row[0].heading], [*(Cell(s.value, s.interval) for s in row), Cell(row[0].n)])
        for row in zip(*figures, strict=True)
    ]
    columns = [*(scores[0].figure for scores in figures), kind.counted]
    caption = _coverage_text(kind, evaluation.match)
    return ResultTable(kind.title, caption, [kind.row_heading], columns, rows, legend=kind.legend)


def sweep_result_tables(report: Result, gold: str, own: bool = False) -> list[ResultTable]:
    """Return a result table for each figure, with a row for each table of the sweep.

    With `own`, each table is scored on all that it covers, and not just on what all tables do.
    """
    on_gold = GoldResults.load(report["golds"][gold])
    kind, results = GOLD_KINDS[on_gold.kind], on_gold.results
    names = [name for name in SETTINGS if any(setting[name] for setting in report["settings"])]
    labels = [[str(setting[name] or "–") for name in names] for setting in report["settings"]]
    heads = [SETTINGS[name] for name in names]
    if own:
        caption = f"Each table is scored on all the {kind.unit} that it covers."
    else:
        caption = _shared_caption(kind, labels, results)
    if bias := _bias(kind, results, own):
        caption += f" No table is marked as best, because {bias}."
    grouped = [
        _by_figure(result.own if own and result.own else result.scores) for result in results
    ]
    found = []
    for table in zip(*grouped, strict=True):
        # If any table's labels are a model's, its title says so, and is the longest.
        first, figure = table[0], max((row[0].figure for row in table), key=len)
        best = [None if bias else _highest(column) for column in zip(*table, strict=True)]
        rows = [
            (label, [*map(_marked, row, best), Cell(result.match.coverage)])
            for label, row, result in zip(labels, table, results, strict=True)
        ]
        columns = [*(score.heading for score in first), "Coverage"]
        plotted = [at for at, score in enumerate(first) if score.band in (None, "all")]
        found.append(ResultTable(figure, caption, heads, columns, rows, plotted, kind.legend))
    if kind.has_bands:
        counts = [[Cell(score.n) for score in figures[0]] for figures in grouped]
        caption = "This is the number of pairs from which each score was computed."
        rows = list(zip(labels, counts, strict=True))
        found.append(ResultTable(kind.counted, caption, heads, found[0].columns[:-1], rows))
    return found


def _shared_caption(kind: Kind, labels: list[list[str]], results: Sequence[Evaluation]) -> str:
    """Say what the tables were compared on, and name those that cover nothing."""
    empty = [label for label, one in zip(labels, results, strict=True) if not one.match.matched]
    n = max(result.scores.n for result in results)
    if len(empty) == len(labels):
        return f"No table covers any of the {kind.unit}."
    if not empty:
        return f"The tables are compared on the {n:,} {kind.unit} that all tables cover."
    # A source whose tables are all empty is named once, without its settings.
    scored = {label[0] for label in labels if label not in empty}
    names = [*dict.fromkeys(" ".join(one) if one[0] in scored else one[0] for one in empty)]
    more = f", and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
    left_out = ", ".join(names[:MOST_NAMED]) + more
    return (
        f"These tables cover no {kind.unit}, and are left out: {left_out}. "
        f"The other tables are compared on the {n:,} {kind.unit} that they all cover."
    )


def _bias(kind: Kind, results: Sequence[Evaluation], own: bool) -> str:
    """Say why the highest score need not be the best table's, or return "" if it is."""
    if kind.bias:
        return kind.bias
    if any(result.match.is_of_study for result in results):
        return LABELS.bias
    if own:
        return f"they may be scored on different {kind.unit}"
    if any(result.match.unlisted and result.match.matched for result in results):
        return "an imported table's own lists decide which pairs are scored"
    return ""


def _highest(scores: Sequence[Score]) -> float | None:
    return max((score.value for score in scores if score.value is not None), default=None)


def _marked(score: Score, best: float | None) -> Cell:
    return Cell(score.value, score.interval, score.value is not None and score.value == best)


def sweep_notes(report: Result, gold: str) -> list[str]:
    """Each distinct note on the match, with the sources that it concerns."""
    sources: dict[str, dict[str, None]] = {}
    for setting, result in zip(report["settings"], report["golds"][gold]["results"], strict=True):
        for note in notes_of(result):
            sources.setdefault(note, {})[setting["source"]] = None
    return [f"{', '.join(names)}: {note}" for note, names in sources.items()]


def sweep_latex(report: Result) -> str:
    """Return a LaTeX table for each figure, with the notes on each gold standard as comments."""
    parts = []
    for gold in report["golds"]:
        parts += [f"% {' '.join(note.split())}" for note in sweep_notes(report, gold)]
        parts += [one.as_latex(f"{gold}: ") for one in sweep_result_tables(report, gold)]
    return "\n".join(parts)


def sweep_frame(report: Result) -> "pl.DataFrame":
    r"""Turn a sweep's result into one long frame.

    Parameters
    ----------
    report : SweepResult or dict
        What `sweep` returned, or its JSON.

    Returns
    -------
    polars.DataFrame
        A row for each score of each table, with its Value, Low, High and N. Items says whether it
        rests on the shared items or on the table's own.

    Examples
    --------
    >>> _ = Path("pets.csv").write_text("head,tail,sim\ncat,dog,0.9\ncat,car,0.2")
    >>> table = simcore.read_table("pets.csv")
    >>> _ = Path("rated.csv").write_text("cat,dog,9\ncat,car,1")
    >>> golds = {"rated": simcore.read_ratings("rated.csv")}
    >>> result = simcore.sweep([simcore.Setting("pets")], {"pets": table}, golds)
    >>> simcore.sweep_frame(result).select("Items", "Value").rows()
    [('shared', 1.0), ('own', 1.0)]
    """
    import polars as pl

    def rows() -> Iterator[tuple[Any, ...]]:
        for gold, found in report["golds"].items():
            for setting, result in zip(report["settings"], found["results"], strict=True):
                table = (gold, *(setting[name] for name in SETTINGS))
                for items, part in (("shared", result), ("own", result["own"])):
                    for s in GOLD_KINDS[found["kind"]].scores.load(part).listed():
                        value = (s.value, *(s.interval or (None, None)), s.n, result["coverage"])
                        yield (*table, items, s.figure, s.band, s.k, *value)

    names = "Gold Source Cell Row Measure Weight Items Figure Band K Value Low High N Coverage"
    schema: dict[str, Any] = dict.fromkeys(names.split(), pl.String)
    schema |= dict.fromkeys(("Cell", "Row", "K", "N"), pl.Int64)
    schema |= dict.fromkeys(("Value", "Low", "High", "Coverage"), pl.Float64)
    return pl.DataFrame(list(rows()), schema, orient="row")
