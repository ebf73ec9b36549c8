"""Sampling, importing and exporting a large study through the command, start-up included.

python -m benchmarks.files [--pairs 50000 500000] [--formats tsv xlsx] [--repeat 3] [--wider]
"""

import argparse
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.synthetic import as_counts, synthetic_matrix
from benchmarks.timing import Timing, peak_memory, print_table
from simcore import rank, sample
from simcore.counts.files import counts_frame
from simcore.files.export import FORMATS, save_frame
from simcore.terms import FEATURES

WORDS, ATTRIBUTES, TOP = 17_835, 50_000, 100
TARGETS = {"sample": 3, "import": 3, "export": 2}  # seconds for 50,000 pairs


def headtail(home: Path, *arguments: object) -> tuple[Timing, float]:
    os.environ["HEADTAIL_HOME"] = str(home)
    return peak_memory([sys.executable, "-m", "annotate", *map(str, arguments), "--json"])


def prepare(folder: Path, most_pairs: int) -> pl.DataFrame:
    """Make an installation with a table, and return judged pairs from it, with their variables."""
    counts = as_counts(synthetic_matrix("syntax", WORDS)[:, :ATTRIBUTES])
    save_frame(counts_frame(counts), folder / "counts.parquet")
    headtail(folder / "start", "import_counts", "counts", folder / "counts.parquet")
    headtail(folder / "start", "rank", "table", "--counts", "counts")
    pairs, rng = sample(rank(counts), most_pairs, 0, TOP), np.random.default_rng(0)
    return pairs.with_columns(
        Sense=rng.choice(["good", "bad"], most_pairs),
        Ease=rng.choice(["sure", "unsure"], most_pairs),
        Annotator=rng.choice(list("abcdefgh"), most_pairs),
        Time=pl.lit("2026-01-01T12:00:00Z"),
        Ms=rng.integers(500, 5000, most_pairs),
    )


def measure(
    folder: Path, judged: pl.DataFrame, formats: list[str], repeat: int
) -> Iterator[tuple[str, tuple[Timing, float]]]:
    """Yield each task's quickest run. Each run that writes starts from the same installation."""
    home, size = folder / "home", len(judged)

    def fresh(*arguments: object) -> tuple[Timing, float]:
        shutil.rmtree(home, ignore_errors=True)
        shutil.copytree(folder / "start", home)
        return headtail(home, *arguments)

    sizes = ("--train", size - size // 5, "--test", size // 5, "--max-rank", TOP)
    yield "sample", min(fresh("sample", "s", "--table", "table", *sizes) for _ in range(repeat))
    save_frame(judged.select("Head", "Tail"), file := folder / "pairs.tsv")
    runs = (fresh("import_labels", "s", file, "--table", "table") for _ in range(repeat))
    yield "import pairs, tsv, variables from the table", min(runs)
    for what, frame in (("labels", judged.drop("Annotator", "Time", "Ms")), ("judgments", judged)):
        for ending in formats:
            save_frame(frame, file := folder / f"{what}.{ending}")
            runs = (fresh("import_labels", "s", file) for _ in range(repeat))
            yield f"import {what}, {ending}", min(runs)
    for what in ("labels", "judgments"):
        for ending in formats:
            command = ("export", what, "s", "--out", folder / f"out.{ending}")
            yield f"export {what}, {ending}", min(headtail(home, *command) for _ in range(repeat))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, nargs="+", default=[50_000, 500_000])
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=list(FORMATS))
    parser.add_argument("--repeat", type=int, default=3)
    parser.add_argument("--wider", action="store_true", help="as after retraining: 40 more columns")
    options = parser.parse_args()
    os.environ.pop("DATABASE_URL", None)  # The benchmark's studies stay out of a real database.
    with tempfile.TemporaryDirectory() as scratch:
        judged = prepare(Path(scratch), max(options.pairs))
        if options.wider:
            values = np.random.default_rng(0).random((len(FEATURES), len(judged))).round(6)
            judged = judged.with_columns(map(pl.Series, FEATURES, values))
        first: dict[str, float] = {}
        for size in options.pairs:
            runs = measure(Path(scratch), judged.head(size), options.formats, options.repeat)
            print_table(
                [f"{size:,} pairs", "Time", "GB", "Times the first size's", "Target for 50,000"],
                (
                    (
                        task,
                        time,
                        memory,
                        time.wall / first.setdefault(task, time.wall),
                        f"{TARGETS[task.split()[0]]} s",
                    )
                    for task, (time, memory) in runs
                ),
            )


if __name__ == "__main__":
    main()
