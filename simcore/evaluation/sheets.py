"""Results laid out as tables, once for the terminal, the pages, LaTeX and plots."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from simcore.files import latex

if TYPE_CHECKING:
    import polars as pl

Result = Mapping[str, Any]
BANDS = {"all": "All", "high": "High", "middle": "Middle", "low": "Low"}
RELATIONS = {
    "synonyms": "Synonyms",
    "hypernyms": "Hypernyms",
    "hyponyms": "Hyponyms",
    "cohyponyms": "Co-hyponyms",
    "wu_palmer": "Wu–Palmer",
}
SETTINGS = {
    "source": "Source",
    "min_cell": "Cell",
    "min_row_sum": "Row",
    "measure": "Measure",
    "weight": "Weight",
}
KINDS = {
    "associations": "Association norms",
    "wordnet": "Wordnet",
    "ratings": "Similarity ratings",
    "labels": "A study's labels",
}
LEGENDS = {
    "associations": "Precision is the share of a cue's first k tails that were given as responses.",
    "wordnet": "A relation's figure is its share of the pairs of a noun and its first k tails. "
    "High, middle and low are bands of frequency.",
    "ratings": "ρ runs from −1 to 1, and higher is better whatever the measure.",
    "labels": "AUC is the chance that a good pair scores better than a bad one. Guessing gives ½.",
}
UNITS = {"associations": "cues", "wordnet": "heads", "ratings": "pairs", "labels": "pairs"}


class Score(NamedTuple):
    figure: str
    band: str | None  # of frequency, or the set of labels
    k: int | None
    value: float | None
    interval: Sequence[float] | None
    n: int

    @property
    def heading(self) -> str:
        band = self.band and self.band.capitalize()
        return ", ".join(filter(None, [band, f"k={self.k}" * bool(self.k)])) or "ρ"


def scores(kind: str, result: Result) -> list[Score]:
    """Flatten a result."""
    if kind == "associations":
        return [
            Score("Precision", None, int(k), result["precision"][k], interval, result["n"])
            for k, interval in sorted(result["intervals"].items(), key=lambda item: int(item[0]))
        ]
    if kind == "ratings":
        rho = result["spearman"], result["interval"], result["n"]
        return [Score("Spearman's correlation", None, None, *rho)]
    if kind == "labels":
        title = "AUC, model-labelled" if result["model_labelled"] else "AUC"
        sets = {name: result[name] for name in ("all", "sure")}
        return [
            Score(title, name, None, s["auc"], s["interval"], s["n"]) for name, s in sets.items()
        ]
    pools = [(band, k, result["bands"][band][str(k)]) for band in BANDS for k in (1, 5)]
    return [
        Score(title, band, k, pool[name], pool["intervals"][name], pool["pairs"])
        for name, title in RELATIONS.items()
        for band, k, pool in pools
    ]


def headline(kind: str, result: Result) -> str:
    """A result's first figure, and its coverage."""
    first = scores(kind, result)[0]
    at = f" at {first.k}" if first.k else ""
    return f"{first.figure}{at}: {Cell(first.value).text}, coverage {Cell(result['coverage']).text}"


def matching(kind: str, result: Result) -> str:
    """Say how much of the gold standard and the table met."""
    share = "–" if result["coverage"] is None else f"{result['coverage']:.1%}"
    said = {
        "associations": "{matched:,} of {total:,} cues have a list (coverage {share}). Of their "
        "{tails:,} tails, {tails_known:,} occur anywhere in the norms.",
        "wordnet": "{matched:,} of the table's {total:,} heads are nouns of the wordnet "
        "(coverage {share}).",
    }.get(
        kind,
        "{matched:,} of {total:,} pairs have a score (coverage {share}). The table knows "
        "{words_matched:,} of their {words:,} words.",
    )
    return said.format(share=share, **result)


class Cell(NamedTuple):
    """`value` is a score or a share, or as an int a count."""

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
class Sheet:
    """Each row has a label under each of `labels`, and a cell under each of `columns`."""

    title: str
    caption: str
    labels: list[str]
    columns: list[str]
    rows: list[tuple[list[str], list[Cell]]]
    plotted: Sequence[int] = ()  # the columns that a plot shows
    legend: str = ""

    def as_latex(self, prefix: str = "") -> str:
        def shown(cell: Cell) -> str:
            text = latex.cell(cell.value)
            return latex.Markup(rf"\textbf{{{text}}}" if cell.is_best else text)

        header = [latex.Markup(r"$\rho$") if name == "ρ" else name for name in self.columns]
        rows = ([*labels, *map(shown, cells)] for labels, cells in self.rows)
        caption = f"{prefix}{self.title}. {self.caption}"
        return latex.table(caption, [*self.labels, *header], rows, len(self.labels))


def _by_figure(kind: str, result: Result) -> dict[str, list[Score]]:
    found: dict[str, list[Score]] = {}
    for score in scores(kind, result):
        found.setdefault(score.figure, []).append(score)
    return found


def evaluation_sheet(kind: str, result: Result) -> Sheet:
    """One table's scores: a column for each figure, and a row for each band and k."""
    figures = _by_figure(kind, result)
    rows = [
        ([row[0].heading], [*(Cell(s.value, s.interval) for s in row), Cell(row[0].n)])
        for row in zip(*figures.values(), strict=True)
    ]
    label = {"associations": "Tails", "wordnet": "Frequency, tails", "labels": "Labels"}
    counted = "Cues" if kind == "associations" else "Pairs"
    labels, caption = [label.get(kind, "Figure")], matching(kind, result)
    return Sheet(KINDS[kind], caption, labels, [*figures, counted], rows, legend=LEGENDS[kind])


def sweep_sheets(report: Result, gold: str, own: bool = False) -> list[Sheet]:
    """A sheet for each figure of a gold standard, with a row for each table of the sweep.

    With `own`, each table is scored on all that it covers, and not just on what all tables do.
    """
    kind, results = (report["golds"][gold][key] for key in ("kind", "results"))
    results = [result | result["own"] for result in results] if own else results
    names = [name for name in SETTINGS if any(setting[name] for setting in report["settings"])]
    labels = [[str(setting[name] or "–") for name in names] for setting in report["settings"]]
    heads, n = [SETTINGS[name] for name in names], max(result["n"] for result in results)
    shared = f"On the {n:,} {UNITS[kind]} that all tables cover."
    shared = f"Each table on all the {UNITS[kind]} that it covers." if own else shared
    grouped = [_by_figure(kind, result) for result in results]
    sheets = []
    for table in zip(*(one.values() for one in grouped), strict=True):
        # The longer title is the one that says that labels are a model's.
        first, figure = table[0], max((row[0].figure for row in table), key=len)
        best = [
            max((s.value for s in column if s.value is not None), default=None)
            for column in zip(*table, strict=True)
        ]
        rows = [
            (label, [*map(_marked, row, best), Cell(result["coverage"])])
            for label, row, result in zip(labels, table, results, strict=True)
        ]
        columns = [*(score.heading for score in first), "Coverage"]
        plotted = [at for at, score in enumerate(first) if score.band in (None, "all")]
        sheets.append(Sheet(figure, shared, heads, columns, rows, plotted, LEGENDS[kind]))
    if kind == "wordnet":
        counts = [[Cell(score.n) for score in one["Synonyms"]] for one in grouped]
        caption = "The pairs that each share and mean rests on: those of two nouns of the wordnet."
        rows = list(zip(labels, counts, strict=True))
        sheets.append(Sheet("Pairs", caption, heads, sheets[0].columns[:-1], rows))
    return sheets


def _marked(score: Score, best: float | None) -> Cell:
    return Cell(score.value, score.interval, score.value is not None and score.value == best)


def sweep_notes(report: Result, gold: str) -> list[str]:
    """Each distinct note on the match, with the sources that it concerns."""
    sources: dict[str, dict[str, None]] = {}
    for setting, result in zip(report["settings"], report["golds"][gold]["results"], strict=True):
        for note in result["notes"]:
            sources.setdefault(note, {})[setting["source"]] = None
    return [f"{', '.join(names)}: {note}" for note, names in sources.items()]


def sweep_latex(report: Result) -> str:
    return "\n".join(
        sheet.as_latex(f"{gold}: ")
        for gold in report["golds"]
        for sheet in sweep_sheets(report, gold)
    )


def sweep_frame(report: Result) -> "pl.DataFrame":
    """Return a row for each figure of each table, on the shared items and on the table's own."""
    import polars as pl

    def rows() -> Iterator[tuple[Any, ...]]:
        for gold, found in report["golds"].items():
            for setting, result in zip(report["settings"], found["results"], strict=True):
                table = (gold, *(setting[name] for name in SETTINGS))
                for items, part in (("shared", result), ("own", result["own"])):
                    for s in scores(found["kind"], part):
                        value = (s.value, *(s.interval or (None, None)), s.n, result["coverage"])
                        yield (*table, items, s.figure, s.band, s.k, *value)

    names = "Gold Source Cell Row Measure Weight Items Figure Band K Value Low High N Coverage"
    schema: dict[str, Any] = dict.fromkeys(names.split(), pl.String)
    schema |= dict.fromkeys(("Cell", "Row", "K", "N"), pl.Int64)
    schema |= dict.fromkeys(("Value", "Low", "High", "Coverage"), pl.Float64)
    return pl.DataFrame(list(rows()), schema, orient="row")
