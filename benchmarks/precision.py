"""Estimating precision: how often the intervals hold, what a label is worth, and the time taken.

python -m benchmarks.precision [coverage] [worth] [speed] [reference] [--wordnet FILE]

`reference` needs ppi-python. With --wordnet, `worth` also uses all-MiniLM-L6-v2 and that wordnet,
and needs the extra `embeddings`.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from benchmarks.installation import ROOT, Installation
from benchmarks.models import labelled_pairs
from benchmarks.timing import print_table
from simcore.precision.cross_fitting import cross_fitted
from simcore.precision.estimator import Evidence, estimate_precision
from simcore.precision.planning import critical_value
from simcore.runs.classifiers import Arrays, Learner, kernel_ridge
from simcore.terms import variables_in

SIZES, STUDIES, WORTH_STUDIES = (100, 400, 1600), 1000, 12
POPULATION, SCORED = 200_000, 4000
VARIABLES = ["x0", "x1", "x2", "x3"]
# The precision of table A, and whether the variables say anything about the labels.
SCENARIOS = {"useful": (0.55, True), "useless": (0.55, False), "useful, high": (0.95, True)}


def ridge(X: np.ndarray, grade: np.ndarray, seed: int) -> Arrays:
    """A linear model, which fits quickly enough for thousands of studies."""
    weights = np.linalg.solve(X.T @ X + np.eye(X.shape[1]), X.T @ grade)
    return {"weights": weights, "bias": np.array(grade.mean())}


def made_up_population(precision: float, is_useful: bool) -> pl.DataFrame:
    """Two tables that share half of their pairs. Every label is known, and so is the truth."""
    rng = np.random.default_rng(0)
    X, part = rng.normal(size=(POPULATION, len(VARIABLES))), rng.integers(3, size=POPULATION)
    X[:, 0] += 0.3 * part  # Part 0 is only in A, part 1 in both, and part 2 only in B.
    quality = X[:, 0] + 0.5 * X[:, 1] + 0.6 * rng.normal(size=POPULATION)
    good = quality > np.quantile(quality[part < 2], 1 - precision)
    words = pl.int_range(POPULATION).cast(pl.String)
    return pl.DataFrame(X if is_useful else rng.normal(size=X.shape), VARIABLES).with_columns(
        Head=words,
        Tail=words,
        Sense=pl.Series(np.where(good, "good", "bad")),
        Ease=pl.lit("sure"),
        good=good,
        A=part < 2,
        B=part > 0,
        chance=np.where(part == 1, 2.0, 1.0),  # A pair in both tables is drawn twice as often.
    )


def coverage() -> Iterator[list[object]]:
    for name, scenario in SCENARIOS.items():
        pairs = made_up_population(*scenario)
        truth = [pairs["good"].to_numpy()[pairs[table].to_numpy()].mean() for table in "AB"]
        lots = np.repeat(np.arange(POPULATION), pairs["chance"].cast(int))
        for size in SIZES:
            rng, held = np.random.default_rng(size), []
            for seed in range(STUDIES):
                drawn = pl.Series(rng.choice(lots, 2 * size)).unique(maintain_order=True)
                sample = pairs[drawn[:size]]
                scored = pairs[rng.choice(POPULATION, SCORED, replace=False)]
                found = estimate_precision(
                    sample["good"],
                    *cross_fitted(Learner(VARIABLES, ridge), sample, scored, seed),
                    tables={table: (sample[table], scored[table]) for table in "AB"},
                    chances=sample["chance"],
                    scored_share=SCORED / POPULATION,
                )
                intervals = [
                    one["interval"] for one in (*found.tables.values(), *found.differences)
                ]
                lows, highs = np.array(intervals).T
                sought = [*truth, truth[0] - truth[1]]
                held.append((lows <= sought) & (sought <= highs))
            shares = (f"{share:.1%}" for share in np.mean(held, axis=0))
            yield [name, f"{truth[0]:.2f}, {truth[1]:.2f}", size, *shares]


def worth(pairs: pl.DataFrame) -> Iterator[list[object]]:
    """Draw studies from real labelled pairs, without replacement.

    The pairs that were not drawn show the true worth: the variance of their labels over that of the
    errors which the estimator is left with.
    """
    every = variables_in(pairs.columns)
    choices = {"counts": [name for name in every if ":" not in name]}
    if every != choices["counts"]:
        choices["counts, vectors and a wordnet"] = every
    for name, variables in choices.items():
        for size in SIZES[:2]:  # The largest would leave too few pairs to measure on.
            claimed, measured = [], []
            for seed in range(WORTH_STUDIES):
                order = pairs.sample(fraction=1, shuffle=True, seed=seed)
                good = (order["Sense"] == "good").to_numpy()
                learner = Learner(variables, kernel_ridge)
                predicted, population = cross_fitted(learner, order[:size], order, seed)
                found = estimate_precision(good[:size], predicted, population, scored_share=1)
                errors = good - found.tables["all"].model_weight * population
                claimed.append(found.tables["all"].label_worth)
                measured.append(good[size:].var() / errors[size:].var())
            yield [name, size, f"{np.mean(claimed):.2f}", f"{np.mean(measured):.2f}"]


def reference() -> Iterator[list[object]]:
    """The same data through ppi-python. tests/simcore/precision keeps these numbers."""
    from ppi_py import ppi_mean_ci, ppi_mean_pointestimate  # type: ignore[import-not-found]

    rng = np.random.default_rng(0)
    predicted, population = rng.beta(0.6, 0.4, 400), rng.beta(0.6, 0.4, 5000)
    good = rng.random(400) < 0.15 + 0.7 * predicted
    for name, chances in (("equal", np.ones(400)), ("unequal", rng.integers(1, 3, 400))):
        evidence = Evidence(good, chances, predicted, population, 0)
        ours = evidence.assisted(np.ones(400, bool), np.ones(5000, bool))
        yield [name, "Headtail", f"{ours.share:.8f}", f"{ours.covariance(ours) ** 0.5:.8f}"]
        for title, weight in (("with the same λ", ours.model_weight), ("with its own λ", None)):
            given = (good.astype(float), predicted, population)
            share = ppi_mean_pointestimate(*given, lam=weight, w=1 / chances).item()
            low, high = ppi_mean_ci(*given, alpha=0.05, lam=weight, w=1 / chances)
            error = (high - low).item() / 2 / critical_value()
            yield [name, f"ppi-python {title}", f"{share:.8f}", f"{error:.8f}"]


def speed(folder: Path) -> Iterator[list[object]]:
    """Two tables of the demo's counts, with 600 labels given by lot."""
    headtail, file = Installation(folder / "speed"), folder / "pairs.tsv"
    headtail.run("import_counts", "demo", ROOT / "annotate/demo/counts.tsv.xz")
    headtail.run("rank", "a", "--counts", "demo")
    headtail.run("rank", "b", "--counts", "demo", "--measure", "cosine", "--weight", "ppmi")
    headtail.run("sample", "both", "--table", "a", "--table", "b", "--train", 400, "--test", 200)
    headtail.run("export", "pairs", "both", "--out", file)
    senses = pl.Series("Sense", np.random.default_rng(0).choice(["good", "bad"], 600))
    pl.read_csv(file, separator="\t").with_columns(senses).write_csv(file, separator="\t")
    headtail.run("import_labels", "both", file, "--kind", "model")
    for title in ("first, which prepares the counts' features", "again"):
        start, used = time.perf_counter(), sum(os.times()[2:4])
        headtail.run("precision", "both")
        yield [title, time.perf_counter() - start, sum(os.times()[2:4]) - used]


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("parts", nargs="*", default=["coverage", "worth", "speed"])
    parser.add_argument("--wordnet", type=lambda name: str(Path(name).resolve()))
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        for part in given.parts:
            if part == "coverage":
                print_table(["Model", "Precisions", "Labels", "A", "B", "A minus B"], coverage())
            elif part == "worth":
                pairs = pl.concat(labelled_pairs(Path(folder), given.wordnet).values())
                header = ["Features", "Labels", "By the interval", "On the other pairs"]
                print_table(header, worth(pairs))
            elif part == "reference":
                print_table(["Chances", "By", "Estimate", "Standard error"], reference())
            elif part == "speed":
                print_table(["precision", "Seconds", "CPU seconds"], speed(Path(folder)))
            else:
                parser.error(f"There is no part {part}.")


if __name__ == "__main__":
    main()
