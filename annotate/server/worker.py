"""The job worker. Any number can run: a conditional update gives each job to one of them."""

import logging
import shutil
import threading
import time
from importlib import import_module

from django.db import DatabaseError, close_old_connections, connection, models
from django.utils import timezone

from annotate.models import Job
from annotate.services import jobs
from simcore.errors import HeadtailError, cause_of

log = logging.getLogger(__name__)
IDLE_SECONDS = 0.1
BEAT_SECONDS = 0.3


class Cancelled(BaseException):
    """Raised out of a report of progress, through code that may catch ordinary errors."""


def work_forever() -> None:
    while True:
        try:
            if not work_once():
                time.sleep(IDLE_SECONDS)
        except DatabaseError as error:
            log.warning("The database is not answering: %s", error)
            close_old_connections()
            time.sleep(2)


def work_once() -> bool:
    """Do the oldest waiting job, and say whether there was one."""
    jobs.mark_abandoned()
    job = Job.objects.filter(state=Job.State.WAITING).order_by("created").first()
    if job is None:
        return False
    unclaimed = Job.objects.filter(pk=job.pk, state=Job.State.WAITING, attempt=job.attempt)
    if unclaimed.update(state=Job.State.RUNNING, attempt=job.attempt + 1, heartbeat=timezone.now()):
        _run(job, Job.objects.filter(pk=job.pk, attempt=job.attempt + 1))
    return True


def _run(job: Job, row: models.QuerySet[Job]) -> None:
    running, started = row.filter(state=Job.State.RUNNING), time.monotonic()
    module, function = job.task.split(".")
    pulse = _Pulse(running)
    pulse.start()
    try:
        task = getattr(import_module(f"annotate.services.{module}"), function)
        made = task(**jobs.arguments_of(job), progress=pulse.report)
    except Cancelled:
        log.info("Cancelled: %s", job.title)
    except Exception as error:
        log.warning("Failed: %s", job.title, exc_info=not isinstance(error, HeadtailError))
        message = (
            cause_of(error) or "Headtail met a fault of its own. The server's log has the details."
        )
        running.update(state=Job.State.FAILED, message=message)
    else:
        # Even if a cancellation came too late to stop it, the work is done, and should say so.
        message = "" if isinstance(made, models.Model) else str(made)
        row.update(state=Job.State.DONE, share=1, result=made.get_absolute_url(), message=message)
        shutil.rmtree(job.uploads, ignore_errors=True)
        log.info("Done in %.1f s: %s", time.monotonic() - started, job.title)
    finally:
        pulse.stopped.set()
        pulse.join()


class _Pulse(threading.Thread):
    """Writes a job's progress and heartbeat, and learns from that whether it was cancelled."""

    def __init__(self, running: models.QuerySet[Job]) -> None:
        super().__init__(daemon=True)
        self.running, self.stopped = running, threading.Event()
        self.stage, self.share, self.cancelled = "Starting", 0.0, False

    def report(self, stage: str, share: float) -> None:
        if self.cancelled:
            raise Cancelled
        self.stage, self.share = stage[:100], float(share)

    def run(self) -> None:
        while not self.cancelled and not self.stopped.wait(BEAT_SECONDS):
            try:
                beat = {"stage": self.stage, "share": self.share, "heartbeat": timezone.now()}
                self.cancelled = not self.running.update(**beat)
            except DatabaseError:
                connection.close()
        connection.close()
