"""What every benchmark shares: timing, peak memory, and a plain table of results."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple


class Timing(NamedTuple):
    """Seconds. CPU far under wall × threads means that something else had the machine."""

    wall: float
    cpu: float

    def __str__(self) -> str:
        return f"{self.wall:.3g} s ({self.cpu:.3g} CPU s)"


def best_of(times: int, work: Callable[[], object]) -> Timing:
    """Run `work` several times in this process, and return the quickest run."""
    runs = []
    for _ in range(times):
        wall, cpu = time.perf_counter(), time.process_time()
        work()
        runs.append(Timing(time.perf_counter() - wall, time.process_time() - cpu))
    return min(runs)


def peak_memory(command: Sequence[str]) -> tuple[Timing, float]:
    """Run a command, and return its time and its peak resident memory in GB. Not on Windows.

    On Linux a child's peak starts from its parent's, so a small go-between starts the command.
    """
    go_between = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "used = resource.getrusage(resource.RUSAGE_CHILDREN);"
        "print(used.ru_utime + used.ru_stime, used.ru_maxrss)"
    )
    start = time.perf_counter()
    said = subprocess.check_output([sys.executable, "-S", "-c", go_between, *command])
    cpu, peak = map(float, said.split())
    return Timing(time.perf_counter() - start, cpu), peak / (
        1e9 if sys.platform == "darwin" else 1e9 / 1024
    )


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is measured."""

    def show(row: Iterable[object]) -> None:
        cells = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)

    show(header)
    show("---" for _ in header)
    for row in rows:
        show(row)
    load = f", load {os.getloadavg()[0]:.1f}" if hasattr(os, "getloadavg") else ""
    print(f"\n{os.cpu_count()} cores{load}\n", flush=True)
