"""The models: their accuracy, what choosing the least sure pairs saves, and their speed.

python -m benchmarks.models [accuracy] [least-sure] [speed]
python -m benchmarks.models sources WORDNET

`sources` is `accuracy` with all-MiniLM-L6-v2 and a wordnet's file. It needs the extra `embeddings`.
"""

import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from benchmarks.installation import ROOT, Installation
from benchmarks.retraining import speed
from benchmarks.timing import print_table
from simcore.runs.classifiers import Learner, kernel_ridge
from simcore.runs.prediction import least_sure
from simcore.runs.training import train
from simcore.runs.validation import CrossValidation
from simcore.terms import EVERY_VARIABLE, MODELS, SIX_TREES, SUBSETS

# All are model-labelled. The variables and the models' settings were developed on the first two;
# nothing was chosen on the fresh pairs, and nothing may be.
SOURCES = {
    "development": ["annotate/demo/judgments.tsv", "tests/reference/more-judgments.tsv"],
    "fresh": ["tests/reference/fresh-judgments.tsv"],
}
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
TRAINING_PAIRS, SPLITS = 400, 20
SIMULATIONS, FIRST, STEP, LAST = 30, 100, 50, 600


def labelled_pairs(folder: Path, wordnet: str | None = None) -> dict[str, pl.DataFrame]:
    """Each source's labels with all variables, by way of the commands."""
    headtail, found = Installation(folder / "demo"), {}
    headtail.run("import_counts", "demo", ROOT / "annotate/demo/counts.tsv.xz")
    headtail.run("rank", "demo", "--counts", "demo")
    sources = []
    if wordnet:
        headtail.run("embed", "minilm", "--model", ENCODER, "--words", "demo")
        sources = ["--vectors", "minilm", "--wordnet", wordnet]
    for name, files in SOURCES.items():
        for file in files:
            headtail.run("import_labels", name, ROOT / file, "--table", "demo", "--kind", "model")
        headtail.run("retrain", name, *sources)
        headtail.run("export", "labels", name, "--out", folder / "labels.parquet")
        found[name] = pl.read_parquet(folder / "labels.parquet")
    return found


def accuracy(pairs: dict[str, pl.DataFrame]) -> None:
    """Train on 400 development pairs, and test on the rest of them, or on the fresh ones."""
    for title, fresh in (("Other development pairs", None), ("Fresh pairs", pairs["fresh"])):
        results, probabilities = [], []
        for seed in range(SPLITS):
            order = pairs["development"].sample(fraction=1, shuffle=True, seed=seed)
            test = order[TRAINING_PAIRS:] if fresh is None else fresh
            parts = {"train": order[:TRAINING_PAIRS], "test": test}
            run = train(pl.concat(p.with_columns(Split=pl.lit(s)) for s, p in parts.items()), seed)
            results.append(run.result.as_dict())
            probabilities.append(run.pairs.filter(Split="test"))
        chosen = Counter(result["recommended"] for result in results)
        print(f"{title}: {len(test)}, mean of {SPLITS} splits. Recommended: {dict(chosen)}\n")
        print_table(["Model", "Overall, all", "Overall, sure"], _mean_rates(results))
        print_table(["Probability", "Mean", "Share good"], _calibration(pl.concat(probabilities)))


def _mean_rates(results: list[dict[str, Any]]) -> Iterator[list[object]]:
    def overall(sets: dict[str, Any]) -> list[float]:
        return [sets[subset]["overall"] for subset in SUBSETS]

    rates = {m: np.array([overall(r["models"][m]["test"]) for r in results]) for m in MODELS}
    rates["baseline"] = np.array([overall(r["baseline"]["test"]) for r in results])
    # The trees get the benefit of hindsight: the best on each split's own test pairs.
    best = rates["best of the six trees"] = np.max([rates[tree] for tree in SIX_TREES], axis=0)
    own = np.array([overall(r["models"][r["recommended"]]["test"]) for r in results])
    rates["recommended"] = own
    rates["recommended, unseen words"] = np.array(
        [overall(r["unseen"][r["recommended"]]) for r in results]
    )
    for at, trial in enumerate(results[0]["trials"]):
        tested = [overall(r["trials"][at]["test"]) for r in results]
        rates[f"with {trial['source']}"] = np.array(tested)
    if results[0]["not_in_wordnet"]:
        lacked = [r["not_in_wordnet"][r["recommended"]] for r in results]
        name = f"recommended, not in the wordnet (n = {lacked[0]['all']['n']})"
        rates[name] = np.array([overall(sets) for sets in lacked])
    for name, values in rates.items():
        yield [name, *(f"{mean:.3f}" for mean in values.mean(axis=0))]
    fewer = 1 - (1 - own) / (1 - best)
    yield ["fewer errors", *(f"{f.mean():.0%} ({f.min():.0%} to {f.max():.0%})" for f in fewer.T)]


def _calibration(pairs: pl.DataFrame) -> Iterator[tuple[object, ...]]:
    fifths = pairs.group_by(fifth=(5 * pl.col("Probability")).floor().clip(0, 4))
    means = fifths.agg(pl.col("Probability").mean(), (pl.col("Sense") == "good").mean())
    for fifth, said, good in means.sort("fifth").rows():
        yield f"{fifth / 5:.1f} to {(fifth + 1) / 5:.1f}", f"{said:.2f}", f"{good:.2f}"


def least_sure_simulation(pairs: dict[str, pl.DataFrame]) -> None:
    """Grow a training set from a pool of known labels, at random or by the least sure pairs."""
    everything, sizes = pl.concat(pairs.values()), range(FIRST, LAST + 1, STEP)
    rates: dict[bool, list[list[float]]] = {False: [], True: []}
    for seed in range(SIMULATIONS):
        order = everything.sample(fraction=1, shuffle=True, seed=seed)
        for choosing, found in rates.items():
            with threadpool_limits(1):
                found.append(list(_grown(order[:450], order[450:], choosing, seed)))
    at_random, chosen = np.array(rates[False]), np.array(rates[True])
    gains = chosen - at_random
    print(f"Overall rate of kernel on 450 test pairs, mean of {SIMULATIONS} simulations\n")
    print_table(
        ["Labels", "At random", "Least sure", "Gain ± standard error"],
        (
            [size, f"{a.mean():.3f}", f"{c.mean():.3f}", f"{g.mean():+.3f} ± {_error(g):.3f}"]
            for size, a, c, g in zip(sizes, at_random.T, chosen.T, gains.T, strict=True)
        ),
    )


def _error(values: np.ndarray) -> float:
    return values.std(ddof=1) / np.sqrt(len(values))


def _grown(test: pl.DataFrame, pool: pl.DataFrame, choosing: bool, seed: int) -> Iterator[float]:
    learner, taken = Learner(list(EVERY_VARIABLE), kernel_ridge), np.arange(FIRST)
    while len(taken) <= LAST:
        model = CrossValidation(learner, pool[taken], seed).final()
        said = model.probabilities(test) >= 0.5
        yield float(np.mean(said == (test["Sense"] == "good").to_numpy()))
        free = np.setdiff1d(np.arange(len(pool)), taken)
        next_ones = least_sure(model.probabilities(pool[free]), STEP) if choosing else range(STEP)
        taken = np.concatenate([taken, free[next_ones]])


def main() -> None:
    on_labels = {"accuracy": accuracy, "least-sure": least_sure_simulation}
    parts, wordnet = sys.argv[1:] or [*on_labels, "speed"], None
    if len(parts) == 2 and parts[0] == "sources":
        parts, wordnet = ["accuracy"], str(Path(parts[1]).resolve())
    if not {*parts} <= {*on_labels, "speed"}:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        pairs = labelled_pairs(Path(folder), wordnet) if on_labels.keys() & parts else {}
        for part in parts:
            if part in on_labels:
                on_labels[part](pairs)
            else:
                speed(Path(folder))


if __name__ == "__main__":
    main()
