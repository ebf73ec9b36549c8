"""The thesaurus: how good its lists are by a wordnet, and how long it takes to build.

python -m benchmarks.thesaurus lists WORDNET
python -m benchmarks.thesaurus speed

`lists` needs the extra `embeddings`. The wordnet only scores the lists: the model never sees it.
"""

import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.installation import ROOT, Installation
from benchmarks.models import ENCODER
from benchmarks.retraining import dependency_counts, noisy_labels
from benchmarks.timing import peak_memory, print_table
from simcore import Vectors
from simcore.counts.files import counts_frame
from simcore.evaluation.scores import RELATIONS
from simcore.vectors.files import write_vectors

DIMENSIONS = 384  # as many as the encoder has


def prepare_demo(headtail: Installation) -> None:
    demo = ROOT / "annotate/demo"
    headtail.run("import_counts", "demo", demo / "counts.tsv.xz")
    headtail.run("rank", "demo", "--counts", "demo")
    headtail.run("embed", "minilm", "--model", ENCODER, "--words", "demo")
    headtail.run("import_labels", "demo", demo / "judgments.tsv", "--table", "demo")
    headtail.run("retrain", "demo", "--vectors", "minilm")


def related_shares(headtail: Installation, wordnet: Path) -> Iterator[tuple[object, ...]]:
    """Score the first five tails of every head."""
    headtail.run("rank", "encoder", "--vectors", "minilm", "--counts", "demo")
    headtail.run("thesaurus", "demo", "--threshold", 0, "--as-table", "lists")
    tables = {"The demo's table": "demo", "The encoder alone": "encoder", "The thesaurus": "lists"}
    for title, table in tables.items():
        found = headtail.run("evaluate", table, "--wordnet", wordnet)["wordnet"]["bands"]["all"]
        first_five = found["5"]
        yield (
            title,
            found["heads"],
            sum(first_five[name] for name in RELATIONS if name != "wu_palmer"),
        )


def prepare_thesis(headtail: Installation, folder: Path) -> None:
    counts, file = dependency_counts(), folder / "file.parquet"
    counts_frame(counts).write_parquet(file)
    headtail.run("import_counts", "counts", file)
    headtail.run("rank", "table", "--counts", "counts")
    # Random vectors share no neighbours with the table, which gives the most candidates.
    matrix = np.random.default_rng(0).standard_normal((len(counts.words), DIMENSIONS))
    with (folder / "random.vec").open("wb") as stream:
        write_vectors(Vectors(matrix, counts.words), stream)
    headtail.run("import_vectors", "random", folder / "random.vec")
    headtail.run("export", "table", "table", "--out", file)
    noisy_labels(pl.read_parquet(file), 500).write_parquet(file)
    headtail.run("import_labels", "study", file, "--table", "table")
    headtail.run("retrain", "study", "--vectors", "random")


def build_times(headtail: Installation) -> Iterator[tuple[object, ...]]:
    for title in ("Build the thesaurus of 17,835 words", "Open it again, and assess it"):
        yield title, *peak_memory([*headtail.program, "thesaurus", "study"])


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        headtail = Installation(Path(folder) / "home")
        match sys.argv[1:]:
            case ["lists", wordnet]:
                prepare_demo(headtail)
                shares = related_shares(headtail, Path(wordnet).resolve())
                print_table(["Lists", "Heads", "Related, of the first five tails"], shares)
            case ["speed"]:
                prepare_thesis(headtail, Path(folder))
                os.environ.update(headtail.environment)
                print_table(
                    ["Command, with its start-up", "Time", "Peak GB"], build_times(headtail)
                )
            case _:
                sys.exit(__doc__)


if __name__ == "__main__":
    main()
