"""Files past the limits, fed to the command under a cap on memory and time. Linux only.

python -m benchmarks.file_limits [--gigabytes 2] [--seconds 30]
"""

import argparse
import gzip
import json
import os
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterable
from itertools import repeat
from pathlib import Path
from typing import IO

import numpy as np
import polars as pl
import xlsxwriter

from annotate.limits import MOST_STUDY_PAIRS
from benchmarks.timing import Timing, print_table
from simcore.files.limits import MOST_BYTES

HEADER, MEGABYTE = b"Head\tTail\n", 2**20
ROWS = b"a\tb\n" * (MEGABYTE // 4)
# A child's peak memory starts from its parent's, so a small go-between starts the command.
GO_BETWEEN = """
import json, resource, subprocess, sys, time
most, seconds, *command = sys.argv[1:]
resource.setrlimit(resource.RLIMIT_DATA, (int(most), int(most)))
start = time.perf_counter()
done = subprocess.run(command, capture_output=True, text=True, timeout=float(seconds))
used = resource.getrusage(resource.RUSAGE_CHILDREN)
times = time.perf_counter() - start, used.ru_utime + used.ru_stime
print(json.dumps([times, used.ru_maxrss * 1024 / 1e9, done.returncode, done.stderr]))
"""


def gzipped(path: Path, block: bytes, times: int) -> None:
    path.write_bytes(gzip.compress(HEADER) + gzip.compress(block) * times)


def sparse(path: Path) -> None:
    with path.open("wb") as file:
        file.truncate(MOST_BYTES + 1)


def workbook(path: Path, cells: Iterable[tuple[int, int, str]] = ()) -> None:
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for cell in [(0, 0, "Head"), (0, 1, "Tail"), *cells]:
            sheet.write_string(*cell)


def swollen_workbook(path: Path) -> None:
    workbook(path)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        part: IO[bytes]
        with archive.open("xl/worksheets/sheet2.xml", "w") as part:
            part.writelines(repeat(b" " * MEGABYTE, 500))


def varied_rows() -> bytes:
    """A megabyte of rows that packs about as well as a real table."""
    numbers = np.random.default_rng(0).integers(0, 4, MEGABYTE // 16)
    return b"".join(b"headword%d\ttails\n" % number for number in numbers)


def pairs(path: Path, count: int) -> None:
    heads = pl.int_range(count).cast(pl.String)
    pl.select(Head=heads, Tail=pl.lit("b")).write_csv(path, separator="\t")


FILES: dict[str, Callable[[Path], object]] = {
    "over-2-GB.tsv": sparse,
    "4-GB-of-one-row.tsv.gz": lambda path: gzipped(path, ROWS, 4096),
    "3-GB-of-varied-rows.tsv.gz": lambda path: gzipped(path, varied_rows(), 3072),
    "line-of-4-GB.tsv.gz": lambda path: gzipped(path, b"a" * MEGABYTE, 4096),
    "line-of-200-MB.jsonl": lambda path: path.write_bytes(b"[" * 200 * MEGABYTE),
    "30-million-empty-lines.tsv.gz": lambda path: gzipped(path, b"\n" * 10**6, 30),
    "100000-columns.csv": lambda path: path.write_bytes(b"Head,Tail" + b",x" * 10**5 + b"\na,b"),
    "wide-rows.tsv": lambda path: path.write_bytes(HEADER + (b"a\t" * 500_000 + b"\n") * 100),
    "500-MB-sheet.xlsx": swollen_workbook,
    "stray-cell.xlsx": lambda path: workbook(path, [(2**20 - 1, 2**14 - 1, "x")]),
    "shared-string.xlsx": lambda path: workbook(
        path, ((row, 0, "x" * 32_000) for row in range(1, 100_000))
    ),
    "shared-string.parquet": lambda path: pl.select(
        Head=pl.repeat("a" * 10**5, 10**5).cast(pl.Categorical), Tail=pl.lit("b")
    ).write_parquet(path, row_group_size=10**5),
    "too-many-pairs.tsv": lambda path: pairs(path, MOST_STUDY_PAIRS + 1),
}


def refusal(path: Path, gigabytes: float, seconds: float) -> tuple[str, Timing, float, str]:
    command = [sys.executable, "-m", "annotate", "import_labels", "s", str(path)]
    caps = [str(int(gigabytes * 1e9)), str(seconds)]
    said = subprocess.check_output([sys.executable, "-S", "-c", GO_BETWEEN, *caps, *command])
    times, peak, status, errors = json.loads(said)
    last = errors.splitlines()[-1].removeprefix("CommandError: ").removeprefix(path.name)
    outcome = last.strip(":, ") if "limit" in last else f"NO LIMIT NAMED, status {status}: {last}"
    return path.name, Timing(*times), peak, outcome


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gigabytes", type=float, default=2)
    parser.add_argument("--seconds", type=float, default=30)
    options = parser.parse_args()
    os.environ.pop("DATABASE_URL", None)  # The benchmark's studies stay out of a real database.
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HEADTAIL_HOME"] = scratch
        subprocess.run([sys.executable, "-m", "annotate", "migrate", "-v0"], check=True)

        def measure(name: str) -> tuple[str, Timing, float, str]:
            FILES[name](path := Path(scratch) / name)
            return refusal(path, options.gigabytes, options.seconds)

        print_table(["File", "Time", "GB", "Message"], map(measure, FILES))


if __name__ == "__main__":
    main()
