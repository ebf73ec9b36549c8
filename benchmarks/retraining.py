"""How long runs, their exports and their pages take.

python -m benchmarks.retraining demo      the Retrain button, on the demo's 500 labels
python -m benchmarks.retraining thesis    the same on 500 labels, with counts of the thesis's size

Both need Chromium. `python -m benchmarks.models speed` times the commands and the pages.
"""

import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from playwright.sync_api import sync_playwright
from threadpoolctl import threadpool_limits

from benchmarks.installation import ROOT, Installation
from benchmarks.synthetic import synthetic_matrix
from benchmarks.timing import best_of, peak_memory, print_table
from simcore import Counts
from simcore.counts.files import counts_frame
from simcore.runs.training import learners_for, train, usable
from simcore.runs.validation import CrossValidation
from simcore.studies.files import unordered_pair
from simcore.terms import SIX_TREES

RELATIONS = 40
PRESSES = 5
SIZES = {"small": 500, "large": 50_000}


def dependency_counts() -> Counts:
    """The attributes are spelt as links between the words, so that every space is prepared."""
    matrix = synthetic_matrix("syntax")
    words, attributes = matrix.shape
    names = [f"-r{k % RELATIONS}-w{k // RELATIONS}" for k in range(attributes)]
    return Counts(matrix, [f"w{k}" for k in range(words)], names)


def noisy_labels(table: pl.DataFrame, n: int) -> pl.DataFrame:
    """Pairs of the top 20, the likelier good the higher they stand. Noise makes trees grow deep."""
    head, tail = table.columns[:2]
    pairs = table.select(Head=head, Tail=tail, Rank=pl.int_range(pl.len()).over(head) + 1)
    pairs = pairs.filter(pl.col("Rank") <= 20).sample(fraction=1, shuffle=True, seed=0)
    pairs = pairs.filter(unordered_pair().is_first_distinct()).head(n)
    merit = 10.5 - pl.col("Rank") + np.random.default_rng(0).normal(0, 6, n)
    return pairs.select(
        "Head",
        "Tail",
        Sense=pl.when(merit > 0).then(pl.lit("good")).otherwise(pl.lit("bad")),
        Ease=pl.when(merit.abs() > 4).then(pl.lit("sure")).otherwise(pl.lit("unsure")),
    )


def thesis_sized(folder: Path, sizes: dict[str, int]) -> Installation:
    """Make an installation that has a study with each number of labels."""
    headtail, file = Installation(folder / "thesis"), folder / "file.parquet"
    counts_frame(dependency_counts()).write_parquet(file)
    headtail.run("import_counts", "counts", file)
    headtail.run("rank", "table", "--counts", "counts")
    headtail.run("export", "table", "table", "--out", file)
    table = pl.read_parquet(file)
    for study, n in sizes.items():
        noisy_labels(table, n).write_parquet(file)
        headtail.run("import_labels", study, file, "--table", "table")
    return headtail


def speed(folder: Path) -> None:
    headtail, file = thesis_sized(folder, SIZES), folder / "file.parquet"
    os.environ.update(headtail.environment)
    print_table(["Command, with its start-up", "Time", "Peak GB"], _commands(headtail, folder))
    headtail.run("export", "labels", "small", "--out", file)
    print_table(["500 labels, in a running process", "Time"], _training(pl.read_parquet(file)))
    headtail.start()
    try:
        print_table(["Page of the study of 50,000 labels", "ms"], _pages(headtail))
    finally:
        headtail.kill()


def _commands(headtail: Installation, folder: Path) -> Iterator[tuple[object, ...]]:
    def export(what: str, study: str, ending: str) -> list[str]:
        return ["export", what, study, "--out", str(folder / f"{what}.{ending}")]

    commands = {
        "first retraining of 500 labels, which prepares the features": ["retrain", "small"],
        "retrain 500 labels": ["retrain", "small"],
        "first retraining of 50,000 labels": ["retrain", "large"],
        "retrain 50,000 labels": ["retrain", "large", "--seed", "1"],
        "predictions for 357,000 pairs": export("predictions", "small", "tsv"),
        "the same from the run on 50,000 labels": export("predictions", "large", "tsv"),
        "add the 50 least sure pairs": ["extend", "small", "--least-sure", "--train", "50"],
        "export 50,000 labels with all variables": export("labels", "large", "tsv"),
        "bundle of 50,000 labels": export("bundle", "large", "zip"),
    }
    for title, arguments in commands.items():
        yield title, *peak_memory([*headtail.program, *arguments])


def _training(labels: pl.DataFrame) -> Iterator[tuple[object, ...]]:
    def six_trees() -> None:
        pairs, variables, notes = usable(labels)
        learners = learners_for(training := pairs.filter(Split="train"), variables, notes)
        with threadpool_limits(1):
            for name in SIX_TREES:
                CrossValidation(learners[name], training, 0).final().probabilities(pairs)

    yield "the six trees, with cross-validation", best_of(3, six_trees)
    yield "all models", best_of(3, partial(train, labels))


def _pages(headtail: Installation) -> Iterator[tuple[object, ...]]:
    fetch = headtail.researcher().fetch
    pages = ["runs/", "runs/1/", "runs/compare/?first=2&second=1", "variables/", "export/"]
    pages += [f"runs/1/figures/{name}.svg" for name in ("curve", "density-Sim", "ease-Knar")]
    for page in pages:
        yield page, round(1000 * best_of(5, partial(fetch, f"/studies/large/{page}")).wall)


def presses(headtail: Installation, study: str) -> Iterator[tuple[object, ...]]:
    """Time each press of Retrain until the run's page has loaded, with its figure."""
    cookies = headtail.researcher().cookies
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for name, value in cookies.items():
            page.context.add_cookies([{"name": name, "value": value, "url": headtail.url}])
        page.goto(f"{headtail.url}/studies/{study}/")
        time.sleep(10)  # A server that has just started is still loading its libraries.
        for press in range(1, PRESSES + 1):
            last_address, start = page.url, time.perf_counter()
            page.get_by_role("button", name="Retrain", exact=True).first.click()
            page.wait_for_url(partial(_is_new_run, last_address), timeout=600_000)
            yield press, time.perf_counter() - start


def _is_new_run(last_address: str, address: str) -> bool:
    return "/runs/" in address and address != last_address


def main() -> None:
    if sys.argv[1:] not in (["demo"], ["thesis"]):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        if sys.argv[1] == "thesis":
            headtail = thesis_sized(Path(folder), {"small": SIZES["small"]})
        else:
            headtail, data = Installation(Path(folder) / "demo"), ROOT / "annotate" / "demo"
            headtail.run("import_counts", "counts", data / "counts.tsv.xz")
            headtail.run("rank", "table", "--counts", "counts")
            headtail.run("import_labels", "small", data / "judgments.tsv", "--table", "table")
        headtail.start()
        try:
            header = ["Press; the first prepares the additional features", "Seconds"]
            print_table(header, presses(headtail, "small"))
        finally:
            headtail.kill()


if __name__ == "__main__":
    main()
