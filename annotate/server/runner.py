"""The process in which jobs run, one after another. It talks to its worker in lines of JSON.

In: a job's id, or "cancel". Out: {"progress": [stage, share]} and, at a job's end, {"outcome": …}.
"""

import gc
import json
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from importlib import import_module
from queue import SimpleQueue
from typing import Any

import django
from django.db import connection

REPORT_SECONDS = 0.05
# What most jobs need, loaded while there is nothing to do.
_USUAL = (
    "annotate.urls",
    "annotate.services.tasks",
    "simcore.runs.training",
    "simcore.runs.diagnostics",
    "simcore.tables.ranking",
    "simcore.counts.counting",
)


def private_input() -> Iterator[str]:
    """Take standard input away from libraries: on Windows, they hang while it is being read."""
    line = os.dup(sys.stdin.fileno())
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
    return os.fdopen(line)


class Runner:
    def __init__(self) -> None:
        self.out = os.fdopen(os.dup(1), "w", buffering=1)
        os.dup2(2, 1)  # What a library prints goes to the log.
        self.jobs: SimpleQueue[str] = SimpleQueue()
        self.cancelled, self.stage, self.reported = False, "", 0.0
        threading.Thread(target=self.listen, args=[private_input()], daemon=True).start()

    def listen(self, lines: Iterator[str]) -> None:
        for order in map(json.loads, lines):
            self.cancelled = order == "cancel"
            if not self.cancelled:
                self.jobs.put(order)
        os._exit(0)  # The worker has ended, so nothing could record this job's outcome.

    def tell(self, **news: Any) -> None:
        self.out.write(json.dumps(news) + "\n")

    def report(self, stage: str, share: float) -> None:
        from annotate.services.jobs.attempts import Cancelled  # Models need django.setup() first.

        if self.cancelled:
            raise Cancelled
        if stage != self.stage or time.monotonic() - self.reported > REPORT_SECONDS:
            self.stage, self.reported = stage, time.monotonic()
            self.tell(progress=[stage, float(share) if 0 <= share <= 1 else 0.0])

    def warm_up(self) -> None:
        for module in _USUAL:
            if not self.jobs.empty():
                return
            import_module(module)
        gc.freeze()  # The garbage collector then skips these modules, so its pauses stay short.
        # numba compiles on its first use on a machine. A thread lets jobs start meanwhile.
        threading.Thread(target=_load_kernels, daemon=True).start()

    def work_forever(self) -> None:
        from annotate.models import Job
        from annotate.services.jobs import attempts
        from annotate.services.tasks import perform

        while True:
            job = Job.objects.filter(pk=self.jobs.get()).first()
            discarded = attempts.Outcome(Job.State.CANCELLED)
            self.tell(outcome=perform(job, self.report) if job else discarded)
            connection.close()


def _load_kernels() -> None:
    from scipy import sparse

    import simcore

    matrix = sparse.csr_array([[3, 1, 0], [2, 1, 1], [0, 1, 4]])
    simcore.rank(simcore.Counts(matrix, ["a", "b", "c"], ["x", "y", "z"])).variables([("a", "b")])


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(10)  # A lower priority keeps the labelling page quick while a job runs.
    runner = Runner()
    django.setup()
    runner.warm_up()
    runner.work_forever()
