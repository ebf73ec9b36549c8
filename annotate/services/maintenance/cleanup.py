"""Clearing away what interrupted and abandoned work leaves behind."""

import logging
import shutil
import time
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.contrib.sessions.models import Session
from django.utils import timezone

from annotate.models import Job
from annotate.services.jobs import queue
from annotate.services.store import clear_store

log = logging.getLogger(__name__)
KEEP_UNFINISHED = timedelta(days=7)  # drafts, and failed and cancelled jobs, with their uploads
KEEP_DONE = timedelta(days=30)
KEEP_RECEIPTS = timedelta(hours=1)  # the records that keep a form from acting twice


def clear_all() -> None:
    clear_store()
    now = timezone.now()
    for job in Job.objects.filter(created__lt=now - KEEP_UNFINISHED):
        is_kept = job.state == Job.State.DONE and job.created > now - KEEP_DONE
        if not is_kept and _is_abandoned(job.uploads):
            queue.discard(job)
    wanted = {job.uploads for job in Job.objects.exclude(state=Job.State.DONE).only("id")}
    for path in (*settings.HOME.glob("uploads/*"), *settings.HOME.glob("store/*.partial")):
        if path not in wanted and _is_abandoned(path):
            log.info("Clearing away %s", path)
            shutil.rmtree(path, ignore_errors=True)
    for receipt in settings.HOME.glob("receipts/*"):
        with suppress(FileNotFoundError):  # Another worker has cleared it away.
            if not receipt.suffix and receipt.stat().st_mtime < (now - KEEP_RECEIPTS).timestamp():
                receipt.unlink()
    Session.objects.filter(expire_date__lt=now).delete()


def _is_abandoned(folder: Path) -> bool:
    since = time.time() - KEEP_UNFINISHED.total_seconds()
    try:
        return all(path.stat().st_mtime < since for path in (folder, *folder.rglob("*")))
    except FileNotFoundError:
        return not folder.exists()
