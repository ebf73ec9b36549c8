"""The job worker. It claims jobs and watches over the processes that run them.

It computes nothing itself, so its heartbeat goes on whatever a job does, it learns at once when a
job is killed, and it can stop one that no longer reports.
"""

import json
import logging
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress

from django.db import Error, connection

from annotate.limits import MOST_JOBS_AT_ONCE
from annotate.models import Job, UnfinishedImport
from annotate.services.jobs import attempts
from annotate.services.jobs.attempts import Outcome
from annotate.services.maintenance import cleanup
from annotate.services.store import clear_store
from annotate.services.studies import stepwise
from simcore.progress import silent

log = logging.getLogger(__name__)
TICK_SECONDS = 0.1
PROGRESS_SECONDS = 0.3
BEAT_SECONDS = 3
GRACE_SECONDS = 3  # for a cancelled job to stop by itself
LONG_SECONDS = 30  # After a longer job its process ends, to give the memory back.
CLEARING_SECONDS = 600


def start_python(*arguments: str, stdout: int | None = None) -> subprocess.Popen[bytes]:
    """Run a module of this very installation. It is to end when its input closes."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", *arguments],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=stdout,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
    )


class _Runner:
    """The worker's end of a process that runs jobs."""

    def __init__(self, news: threading.Event) -> None:
        self.process = start_python("annotate.server.runner", stdout=subprocess.PIPE)
        self.job: Job | None = None
        self.outcome: Outcome | None = None
        self.listener = threading.Thread(target=self._listen, args=[news], daemon=True)
        self.listener.start()

    def _listen(self, news: threading.Event) -> None:
        with self.process:
            assert self.process.stdout
            with open(self.process.stdout.fileno(), "rb", closefd=False) as lines:
                for told in (json.loads(line) for line in lines if line.endswith(b"\n")):
                    if "progress" in told:
                        self.progress = tuple(told["progress"])
                    else:
                        self.outcome = Outcome(*told["outcome"])
                        news.set()

    def _tell(self, order: str) -> None:
        assert self.process.stdin
        with suppress(OSError, ValueError):  # The process has died; `watch` handles that.
            self.process.stdin.write(f"{json.dumps(order)}\n".encode())

    def begin(self, job: Job) -> None:
        self.job, self.outcome = job, None
        self.progress = self.written = ("Starting", 0.0)
        self.began = self.beaten = time.monotonic()
        self.cancelled: float | None = None
        self._tell(str(job.pk))

    def watch(self, job: Job) -> None:
        """Record the job's progress or end. What the database refuses is tried again next time."""
        now, has_died = time.monotonic(), not self.listener.is_alive()
        if self.outcome or has_died:
            if has_died:
                clear_store()
            killed = Outcome(Job.State.FAILED, attempts.KILLED)
            unheard = Outcome(Job.State.CANCELLED) if self.cancelled else killed
            attempts.finish(job, self.outcome or unheard)
            self.job = None
            if now - self.began > LONG_SECONDS:
                self.end()
            return
        if self.cancelled is None and not attempts.is_wanted(job):
            self.cancelled = now
            self._tell("cancel")
        if self.cancelled and now - self.cancelled > GRACE_SECONDS:
            self.end()
        progress = self.progress
        if now - self.beaten > (BEAT_SECONDS if progress == self.written else PROGRESS_SECONDS):
            attempts.beat(job, *progress)
            self.written, self.beaten = progress, now

    def end(self) -> None:
        self.process.kill()
        self.listener.join(5)


class Worker:
    def __init__(self) -> None:
        self.runners: list[_Runner] = []
        self.news = threading.Event()
        self.next_spare = self.next_check = self.next_clearing = 0.0

    def work_forever(self) -> None:
        try:
            while True:
                try:
                    self._tick()
                except (Error, OSError) as error:
                    log.warning("The worker must wait for the database or the disk: %s", error)
                    connection.close()
                    time.sleep(2)
                self.news.wait(TICK_SECONDS)
                self.news.clear()
        finally:
            self._stop()

    def _busy(self) -> list[Job]:
        return [runner.job for runner in self.runners if runner.job]

    def _tick(self) -> None:
        for runner in self.runners:
            if runner.job:
                runner.watch(runner.job)
        self.runners = [r for r in self.runners if r.job or r.listener.is_alive()]
        idle = [runner for runner in self.runners if not runner.job]
        while len(busy := self._busy()) < MOST_JOBS_AT_ONCE and (job := attempts.claim(busy)):
            (idle.pop(0) if idle else self._new_runner()).begin(job)
        for runner in idle[1:]:
            runner.end()

        now = time.monotonic()
        if not self.runners and now > self.next_spare:
            self.next_spare = now + 10
            self._new_runner()
        if now > self.next_check:
            self.next_check = now + BEAT_SECONDS
            attempts.mark_abandoned(busy)
            if UnfinishedImport.objects.exists():
                # Undoing a large import takes long, and the heartbeats must go on meanwhile.
                threading.Thread(target=_clear_interrupted_imports, daemon=True).start()
        if now > self.next_clearing:
            self.next_clearing = now + CLEARING_SECONDS
            cleanup.clear_all()

    def _new_runner(self) -> _Runner:
        self.runners.append(_Runner(self.news))
        return self.runners[-1]

    def _stop(self) -> None:
        for runner in self.runners:
            runner.end()
        stopped = Outcome(Job.State.FAILED, "The server was stopped before the job finished.")
        with suppress(Error, OSError):
            for runner in self.runners:
                if runner.job:
                    attempts.finish(runner.job, runner.outcome or stopped)
            clear_store()


def _clear_interrupted_imports() -> None:
    try:
        stepwise.clear_interrupted()
    except (Error, OSError) as error:
        log.warning("An interrupted import cannot be cleared away yet: %s", error)
    finally:
        connection.close()


def work_once() -> bool:
    """Do the next waiting job in this very process, and say whether there was one."""
    from annotate.services.tasks import perform  # The worker itself needs no numeric libraries.

    if job := attempts.claim():
        attempts.finish(job, perform(job, silent))
    return job is not None
