"""One attempt at a job: claiming it, showing that it is alive, and recording how it ended.

Any number of workers can share the queue. Times are the database's, since their clocks may differ.
"""

import logging
import shutil
from collections import Counter
from collections.abc import Collection
from datetime import timedelta
from typing import NamedTuple

from django.db import models
from django.db.models.functions import Now

from annotate.models import Job

log = logging.getLogger(__name__)
SILENCE = timedelta(seconds=30)  # A job without a heartbeat for longer has lost its worker.
KILLED = "The job was stopped before it finished: it was killed, or ran out of memory."


class Cancelled(BaseException):
    """Raised by the progress callback. It is no Exception, so that services cannot catch it."""


class Finished(NamedTuple):
    """What a finished job tells the researcher, and the page that it leads to."""

    message: str
    url: str

    def __str__(self) -> str:
        return self.message

    def get_absolute_url(self) -> str:
        return self.url


class Outcome(NamedTuple):
    state: str
    message: str = ""
    result: str = ""


def claim(busy: Collection[Job] = ()) -> Job | None:
    """Take the next job for a worker that is `busy` with these.

    Researchers with nothing running come first. A researcher's further jobs start only while the
    worker runs at most one job, so that one long queue never keeps the others waiting.
    """
    # A job that is queued again keeps its heartbeat until the attempt before it has ended.
    free = Job.objects.filter(state=Job.State.WAITING, heartbeat=None)
    if not (waiting := list(free.order_by("created"))):
        return None
    running = Counter(Job.objects.filter(state=Job.State.RUNNING).values_list("owner", flat=True))
    for job in sorted(waiting, key=lambda job: running[job.owner_id]):
        if running[job.owner_id] and len(busy) > 1:
            break
        unclaimed = free.filter(pk=job.pk, attempt=job.attempt)
        job.attempt += 1
        if unclaimed.update(state=Job.State.RUNNING, attempt=job.attempt, heartbeat=Now()):
            log.info("Job %s started: %s", job.pk, job.title)
            return job
    return None


def _row(job: Job) -> models.QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, attempt=job.attempt)


def is_wanted(job: Job) -> bool:
    return _row(job).filter(state=Job.State.RUNNING).exists()


def beat(job: Job, stage: str, share: float) -> None:
    _row(job).update(heartbeat=Now(), stage=stage[:100], share=share)


def finish(job: Job, outcome: Outcome) -> None:
    # A message may quote a user's file, and PostgreSQL rejects NUL and lone surrogates.
    message = outcome.message.replace("\0", "\\0").encode(errors="backslashreplace").decode()
    if outcome.state == Job.State.DONE:
        # Even if a cancellation came too late to stop it, the work is done, and should say so.
        _row(job).update(state=outcome.state, share=1, result=outcome.result, message=message)
        shutil.rmtree(job.uploads, ignore_errors=True)
    else:
        _row(job).filter(state=Job.State.RUNNING).update(state=outcome.state, message=message)
    _row(job).update(heartbeat=None)
    log.info("Job %s %s: %r", job.pk, outcome.state, message[:200] or job.title)


def mark_abandoned(own: Collection[Job] = ()) -> None:
    """Fail the jobs whose heartbeat has stopped, except those that this worker is running."""
    silent = Job.objects.filter(heartbeat__lt=Now() - SILENCE).exclude(pk__in=[j.pk for j in own])
    if silent.exists():
        silent.filter(state=Job.State.RUNNING).update(state=Job.State.FAILED, message=KILLED)
        silent.update(heartbeat=None)
