"""A run's result, arranged for reading: on a page, in a terminal or in a paper.

The order of things comes from `simcore.terms`, since PostgreSQL reorders the keys of stored JSON.
"""

from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

from simcore.files import latex
from simcore.runs.rates import CELLS, McNemar, Rates, Share
from simcore.runs.result import RunResult
from simcore.terms import MODELS, RATES, SPLITS, SUBSETS

_SETS = {
    "test": "Test",
    "unseen": "Test pairs of unseen words",
    "not_in_wordnet": "Test pairs that the wordnet lacks",
    "train": "Training",
}


class Rate(NamedTuple):
    share: float | None
    n: int
    interval: list[float] | None
    best: bool = False


class Row(NamedTuple):
    name: str
    rates: list[Rate]
    counts: list[int]


class RateTable(NamedTuple):
    split: str  # a key of _SETS
    subset: str
    n: int
    rows: list[Row]  # The last row is the baseline's.

    @property
    def title(self) -> str:
        return f"{_SETS[self.split]}, {self.subset}"


def model_names(result: RunResult) -> list[str]:
    return [name for name in MODELS if name in result.models]


def row_of(name: str, rates: Rates, best: dict[str, float] | None = None) -> Row:
    shown = [Rate(**rates.share(r), best=bool(best and rates[r] == best[r])) for r in RATES]
    return Row(name, shown, [rates[cell] for cell in CELLS])


def rate_table(result: RunResult, split: str, subset: str) -> RateTable:
    """Every model on one set, with the best of each rate marked, and the baseline."""

    def rates_of(name: str) -> Rates:
        if split not in SPLITS:
            return result[split][name][subset]
        return result.models.get(name, result.baseline)[split][subset]

    names = model_names(result)
    best = {rate: max(rates_of(name)[rate] or 0 for name in names) for rate in RATES}
    rows = [row_of(name, rates_of(name), best) for name in names]
    baseline = row_of(f"always {result.baseline.sense}", rates_of("baseline"))
    return RateTable(split, subset, rates_of("baseline").n, [*rows, baseline])


def rate_tables(result: RunResult) -> dict[str, list[RateTable]]:
    sets = (split for split in _SETS if split in SPLITS or result[split])
    return {split: [rate_table(result, split, subset) for subset in SUBSETS] for split in sets}


def verdict(first: str, second: str, test: McNemar) -> str:
    if not test.wins + test.losses:
        return f"On all {test.n:,} test pairs, {first} and {second} give the same answers."
    p = "p < 0.001" if test.p < 0.001 else f"p = {test.p:.3f}"
    said = f"{first} is {test.outcome}" if test.outcome else "the difference could be noise"
    return (
        f"Of {test.n:,} test pairs, {test.wins:,} are right only with {first} and "
        f"{test.losses:,} only with {second}: {said} (McNemar's test, {p})."
    )


def headline(result: RunResult) -> str:
    """Compare the recommended model with the best tree. Both were chosen without the test."""
    own, tree = result.recommended, result.best_tree
    if not result.baseline.test.all.n:
        return "No test pair has a label, so there are no test rates yet."
    if own == tree:
        return verdict(own, "the baseline", result.against["baseline"].all)
    return verdict(own, tree, result.against[tree].all)


def model_rows(result: RunResult) -> Iterator[dict[str, Any]]:
    """Each model's cross-validation, and how the recommended one fares against it in the test."""
    for name in [*model_names(result), "baseline"]:
        text = MODELS.get(name, f"Always says {result.baseline.sense}")
        tests = [result.against[name][subset] for subset in SUBSETS if name in result.against]
        row: dict[str, Any] = {"name": name, "text": text, "tests": tests}
        if about := result.about.get(name):
            validated = Share(result.baseline.train.all.n, about.cv, about.cv_interval)
            row |= {"validated": validated, "brier": about.brier}
        yield row


class TrialRow(NamedTuple):
    name: str
    cv: float
    rates: list[Share]  # overall, on all test pairs and on the sure ones
    test: McNemar | None  # against the model without any source, on all test pairs


def trial_rows(result: RunResult) -> list[TrialRow]:
    names = {"none": "The table alone", "all": "With all of them"}
    return [
        TrialRow(
            names.get(trial.source, f"With {trial.source}"),
            trial.cv,
            [trial.test[subset].share("overall") for subset in SUBSETS],
            trial.against_none.all if trial.against_none else None,
        )
        for trial in result.trials
    ]


def coverage(result: RunResult) -> Iterator[str]:
    """Say how much each source lacks."""
    for one in result.sources:
        said = f"Labelled pairs without values from {one.source}: {one.pairs_lacking:,}."
        if one.words_lacking is not None:
            said += f" Words of the study that it lacks: {one.words_lacking:,}."
        yield said


def wordnet_warning(result: RunResult) -> str:
    return " ".join(
        f"The model learnt from the wordnet {name}, so scores of its output on that wordnet, or on "
        "one derived from it, are not independent."
        for name in result.wordnets
    )


def last_doubling(result: RunResult) -> float | None:
    """How much the recommended model's held-out rate rose from half the labels to all of them."""
    points = result.curve[result.recommended]
    rates = {point.share: point.correct / point.n for point in points}
    return rates[1] - rates[0.5] if 0.5 in rates else None


def changed_since(run: int) -> str:
    return f"The labels have changed since run {run}. Retrain to use today's labels."


def rate_records(result: RunResult, labels_changed: bool = False) -> Iterator[dict[str, Any]]:
    """One flat record for each model on each of the four sets. An undefined rate is None."""
    for name, split, subset in product(model_names(result), SPLITS, SUBSETS):
        rates = result.models[name][split][subset]
        record: dict[str, Any] = {"model": name, "split": split, "subset": subset}
        record |= {key: rates[key] for key in ("n", *RATES, *CELLS)}
        for rate in RATES:
            low, high = rates.intervals[rate] or (None, None)
            record |= {f"{rate}_n": rates.among[rate], f"{rate}_low": low, f"{rate}_high": high}
        yield record | {
            "baseline": result.baseline[split][subset].overall,
            "optimistic": split == "train",
            "recommended": name == result.recommended,
            "model_labelled": bool(result.model_labelled),
            "labels_changed": labels_changed,
        }


def as_latex(result: RunResult, labels_changed: bool = False) -> str:
    """A table for each set that has pairs. A model's second line has the intervals and each n."""

    def lines(row: Row) -> list[list[Any]]:
        name = f"{row.name} *" if row.name == result.recommended else row.name
        bold = r"\textbf{{{:.3f}}}".format
        shares = [latex.Markup(bold(r.share)) if r.best else r.share for r in row.rates]
        under = [
            latex.Markup(rf"{{\scriptsize {r.interval[0]:.2f}--{r.interval[1]:.2f} ({r.n})}}")
            if r.interval
            else ""
            for r in row.rates
        ]
        return [[name, *shares], ["", *under]]

    tables = [r"% These tables need \usepackage{booktabs}."]
    for table in (t for split in rate_tables(result).values() for t in split if t.n):
        caption = (
            f"{table.title}: {table.n} pairs. Under each rate are its 95% Wilson interval and its "
            "n; the best is in bold. The starred model was chosen by cross-validation."
        )
        if table.split == "train":
            caption += " Rates on training pairs are optimistic."
        if result.model_labelled:
            caption += " The labels include model-labelled ones."
        if labels_changed:
            caption += " The labels have changed since this run."
        rows = [line for row in table.rows for line in lines(row)]
        tables.append(latex.table(caption, ["Model", *RATES.values()], rows))
    compact = r"\centering\footnotesize\setlength{\tabcolsep}{4pt}"
    return "\n".join(tables).replace(r"\centering", compact)
