"""Queueing slow work. A job names its task and carries its arguments as JSON."""

import re
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from django.apps import apps
from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.db import models
from django.utils import timezone

from annotate.limits import MOST_WAITING_JOBS
from annotate.models import Job
from annotate.models.work import Work
from simcore.errors import HeadtailError

# On Windows these name devices, whatever ending follows.
_DEVICE = re.compile(r"(con|conin\$|conout\$|prn|aux|nul|(com|lpt)[0-9¹²³]) *(\.|$)", re.IGNORECASE)


def start(title: str, task: Job.Task, by: User, **arguments: Any) -> Job:
    """Queue `task`. Rows and uploaded files among the arguments arrive as rows and paths."""
    return _saved(Job(owner=by, title=title[:200], task=task), arguments)


def draft(title: str, task: Job.Task, by: User, **arguments: Any) -> Job:
    """As `start`, but the job waits until its owner has seen a preview and `queue` is called."""
    return _saved(Job(owner=by, title=title[:200], task=task, state=Job.State.DRAFT), arguments)


def _require_room_for(job: Job) -> None:
    others = Job.objects.filter(owner=job.owner, state=Job.State.WAITING).exclude(pk=job.pk)
    if others.count() >= MOST_WAITING_JOBS:
        raise HeadtailError(
            f"You have {MOST_WAITING_JOBS} jobs waiting, which is the limit. Let some finish first."
        )


def _saved(job: Job, arguments: dict[str, Any]) -> Job:
    _require_room_for(job)
    try:
        job.arguments = {name: _packed(value, job) for name, value in arguments.items()}
        job.save()
    except BaseException:
        shutil.rmtree(job.uploads, ignore_errors=True)
        raise
    return job


def _packed(value: Any, job: Job) -> Any:
    if isinstance(value, list | tuple | models.QuerySet):
        return [_packed(item, job) for item in value]
    if isinstance(value, models.Model):
        return {"row": [value._meta.label, value.pk]}
    if isinstance(value, UploadedFile):
        job.stored_uploads[value] = _keep_upload(value.name or "upload", value.chunks(), job)
        return {"file": job.stored_uploads[value]}
    return {"value": value}


def _keep_upload(name: str, chunks: Iterable[bytes], job: Job) -> str:
    """Keep the name, which tells the format and appears in messages, in a folder of its own."""
    safe = re.sub(r'[<>:"/\\|?*\x00-\x1f]', "_", name).encode()[-200:].decode(errors="ignore")
    safe = safe if safe.strip(". ") else "upload"
    safe = f"_{safe}" if _DEVICE.match(safe) else safe
    number = len(list(job.uploads.glob("*")))
    path = job.uploads / str(number) / safe
    path.parent.mkdir(parents=True)
    with path.open("wb") as file:
        file.writelines(chunks)
    return path.relative_to(job.uploads).as_posix()


def arguments_of(job: Job) -> dict[str, Any]:
    """Access is checked again here, since a job can be run long after it was made."""

    def unpacked(value: Any) -> Any:
        if isinstance(value, list):
            return [unpacked(item) for item in value]
        if "row" in value:
            model = apps.get_model(value["row"][0])
            rows = model.visible_to(job.owner) if issubclass(model, Work) else model._base_manager
            if row := rows.filter(pk=value["row"][1]).first():
                return row
            raise HeadtailError(
                f"The {model._meta.verbose_name} of this job has been deleted, or is no longer "
                "shared with you."
            )
        return job.uploads / Path(value["file"]) if "file" in value else value["value"]

    return {name: unpacked(value) for name, value in job.arguments.items()}


def using(row: models.Model, states: Sequence[Job.State] = Job.ACTIVE) -> list[Job]:
    """Return the jobs that name a row in their arguments. By default, only the active ones."""

    def names_row(value: Any) -> bool:
        if isinstance(value, list):
            return any(map(names_row, value))
        return value.get("row") == [row._meta.label, row.pk]

    jobs = Job.objects.filter(state__in=states)
    return [job for job in jobs if names_row(list(job.arguments.values()))]


def cancel(job: Job) -> None:
    """The work stops at its next report of progress, or is killed a few seconds later."""
    Job.objects.filter(pk=job.pk, state__in=Job.ACTIVE).update(state=Job.State.CANCELLED)


def queue(job: Job) -> None:
    """Confirm a draft, or run a failed or cancelled job again. It joins the end of the queue."""
    _require_room_for(job)
    idle = Job.objects.filter(pk=job.pk, state__in=Job.IDLE)
    idle.update(state=Job.State.WAITING, created=timezone.now(), stage="", share=0, message="")


def discard(job: Job) -> None:
    if Job.objects.filter(pk=job.pk).exclude(state__in=Job.ACTIVE).delete()[0]:
        shutil.rmtree(job.uploads, ignore_errors=True)
