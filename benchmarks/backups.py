"""Backup and restore of a large study on SQLite, beside Django's dumpdata and loaddata.

python -m benchmarks.backups [PAIRS]
"""

import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.installation import Installation
from benchmarks.timing import peak_memory, print_table


def measured(folder: Path, pairs: int) -> Iterator[tuple[object, ...]]:
    rows = (f"h{k}\tt{k}\tgood\tsure\tsynthetic-{who}\n" for k in range(pairs) for who in range(3))
    (folder / "in.tsv").write_text("".join(["Head\tTail\tSense\tEase\tAnnotator\n", *rows]))
    lab = Installation(folder / "lab")
    lab.run("import_labels", "large", folder / "in.tsv")
    Installation(folder / "loaded").attempt("migrate")  # loaddata needs its tables made
    ours, theirs = folder / "backup.zip", folder / "dump.jsonl"
    for home, file, *command in (
        ("lab", ours, "backup"),
        ("lab", theirs, "dumpdata", "auth.User", "annotate", "--format=jsonl", "--output"),
        ("restored", ours, "restore"),
        ("loaded", theirs, "loaddata"),
    ):
        os.environ.update(HEADTAIL_HOME=str(folder / str(home)), DATABASE_URL="")
        timing, peak = peak_memory([*lab.program, *map(str, command), str(file)])
        yield command[0], f"{3 * pairs:,}", timing, peak, file.stat().st_size / 1e6


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        size = int(sys.argv[1]) if sys.argv[1:] else 50_000
        header = ["Command", "Judgments", "Time", "Peak GB", "File MB"]
        print_table(header, measured(Path(scratch), size))
