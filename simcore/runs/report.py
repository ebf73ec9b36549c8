"""A run's result, arranged for reading: on a page, in a terminal or in a paper.

The order of things comes from `simcore.terms`, since PostgreSQL reorders the keys of stored JSON.
"""

from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

from simcore.files import latex
from simcore.runs.rates import CELLS, McNemar, Rates, Share
from simcore.runs.result import BySubset, RunResult
from simcore.terms import MODELS, RATES, SPLITS, SUBSETS

CLEAR_GAIN = 0.02  # of the overall rate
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
    title: str
    best: bool


class Row(NamedTuple):
    name: str
    rates: list[Rate]
    counts: dict[str, int]  # by title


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
    shown = []
    for rate, title in RATES.items():
        one = rates.share(rate)
        is_best = best is not None and one.share == best[rate]
        shown.append(Rate(one.share, one.n, one.interval, title, is_best))
    return Row(name, shown, {cell.replace("_", " ").capitalize(): rates[cell] for cell in CELLS})


def rate_table(result: RunResult, split: str, subset: str) -> RateTable:
    """Every model on one set, with the best of each rate marked, and the baseline."""

    def rates_of(name: str) -> Rates:
        if split not in SPLITS:
            return result[split][name][subset]
        return result.models.get(name, result.baseline)[split][subset]

    models, baseline = {name: rates_of(name) for name in model_names(result)}, rates_of("baseline")
    best = {rate: max(rates[rate] or 0 for rates in models.values()) for rate in RATES}
    rows = [row_of(name, rates, best) for name, rates in models.items()]
    rows.append(row_of(f"always {result.baseline.sense}", baseline))
    return RateTable(split, subset, baseline.n, rows)


def rate_tables(result: RunResult) -> dict[str, list[RateTable]]:
    sets = (split for split in _SETS if split in SPLITS or result[split])
    return {split: [rate_table(result, split, subset) for subset in SUBSETS] for split in sets}


def verdict(first: str, second: str, test: McNemar) -> str:
    if not test.wins + test.losses:
        return f"On all {test.n:,} test pairs, {first} and {second} give the same answers."
    said = f"{first} is {test.outcome}" if test.outcome else "the difference could be chance"
    return (
        f"Of {test.n:,} test pairs, {test.wins:,} are right only with {first} and "
        f"{test.losses:,} only with {second}: {said} (McNemar's test, {test.p_in_words})."
    )


def headline(result: RunResult) -> str:
    """Compare the recommended model with the best tree. Both were chosen without the test."""
    own, tree = result.recommended, result.best_tree
    if not result.baseline.test.all.n:
        return "No test pair has a label, so there are no test rates yet."
    if own == tree:
        return verdict(own, "the baseline", result.against["baseline"].all)
    return verdict(own, tree, result.against[tree].all)


def five_rates(result: RunResult) -> list[tuple[str, Share, Share]]:
    """The recommended model's rates, on all test pairs and on the sure ones."""
    test = result.models[result.recommended].test
    return [(title, test.all.share(rate), test.sure.share(rate)) for rate, title in RATES.items()]


class ModelRow(NamedTuple):
    name: str
    text: str
    tests: BySubset[McNemar] | None  # of the recommended model against this one
    validated: Share | None = None
    brier: float | None = None


def model_rows(result: RunResult) -> list[ModelRow]:
    rows, n = [], result.baseline.train.all.n
    for name in model_names(result):
        about = result.about[name]
        validated = Share(n, about.cv, about.cv_interval)
        rows.append(ModelRow(name, MODELS[name], result.against.get(name), validated, about.brier))
    always = f"Always says {result.baseline.sense}"
    return [*rows, ModelRow("baseline", always, result.against["baseline"])]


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


def more_labels(result: RunResult) -> str:
    """Say whether more labels would help, by what the last doubling of them brought."""
    rates = {point.share: point.correct / point.n for point in result.curve[result.recommended]}
    if 0.5 not in rates:
        return "Almost surely. There are still too few labels to draw a learning curve."
    gain = rates[1] - rates[0.5]
    change = f"{gain:+.3f}".replace("-", "−")
    return (
        f"{'Probably' if gain >= CLEAR_GAIN else 'Probably only a little'}. Going from half of the "
        f"training pairs to all of them changed the overall rate by {change}. The next doubling "
        "usually brings less."
    )


def changed_since(run: int) -> str:
    return f"The labels have changed since run {run}. Retrain to use the current labels."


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
    """A table for each set that has pairs."""

    def cell(rate: Rate) -> latex.Estimate:
        if rate.interval is None:
            return latex.Estimate(None)
        low, high = rate.interval
        return latex.Estimate(rate.share, [f"{low:.2f}–{high:.2f}", f"({rate.n:,})"], rate.best)

    def line(row: Row) -> list[Any]:
        name = f"{row.name} *" if row.name == result.recommended else row.name
        return [name, *map(cell, row.rates)]

    tables = [r"% These tables need \usepackage{booktabs}."]
    for table in (t for split in rate_tables(result).values() for t in split if t.n):
        caption = (
            f"{table.title}: {table.n} pairs. Under each rate are its 95% Wilson interval and its "
            "number of pairs. The best is in bold. Cross-validation chose the starred model."
        )
        if table.split == "train":
            caption += " Rates on training pairs are optimistic."
        if result.model_labelled:
            caption += " The labels include model-labelled ones."
        if labels_changed:
            caption += " The labels have changed since this run."
        tables.append(latex.table(caption, ["Model", *RATES.values()], map(line, table.rows)))
    return "\n".join(tables)
