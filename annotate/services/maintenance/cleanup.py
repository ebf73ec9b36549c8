"""Clearing away what interrupted and abandoned work leaves behind.

A folder in the store is never removed just because no row names it: the database might be the
wrong one, or an old copy. Whoever makes or deletes a folder first leaves a note that says so and
names the database, and holds the note's lock meanwhile. A note with a free lock is unfinished work.
"""

import hashlib
import logging
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING
from uuid import UUID

from django.apps import apps
from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import connection
from django.utils import timezone

from annotate.models import Job
from annotate.models.stored import Stored
from annotate.services.jobs import queue

if TYPE_CHECKING:
    from filelock import BaseFileLock

log = logging.getLogger(__name__)
KEEP_UNFINISHED = timedelta(days=7)  # drafts, and failed and cancelled jobs, with their uploads
KEEP_DONE = timedelta(days=30)
KEEP_RECEIPTS = timedelta(hours=1)  # of forms that have acted


def _lock(path: Path) -> "BaseFileLock":
    from filelock import FileLock

    return FileLock(f"{path}.lock")


def store_kept_whole() -> "BaseFileLock":
    """The lock that a backup holds, so that no folder goes while it is being copied."""
    return _lock(settings.HOME / "backup")


def _notes() -> Path:
    address = [str(connection.settings_dict[part]) for part in ("HOST", "PORT", "NAME")]
    return settings.HOME / "unsettled" / hashlib.sha256(repr(address).encode()).hexdigest()[:16]


@contextmanager
def unsettled(row: Stored) -> Iterator[None]:
    """Make or delete a row with a folder. However that ends, the folder stays only with its row."""
    note = _notes() / f"{row._meta.label}-{row.key.hex}.note"
    note.parent.mkdir(parents=True, exist_ok=True)
    try:
        with _lock(note):
            note.touch()
            yield
    finally:
        if not connection.needs_rollback:
            _settle(note)


def _settle(note: Path) -> None:
    """Leave the note for later while its writer, or a backup, is at work."""
    from filelock import Timeout

    label, key = note.stem.split("-")
    store = settings.HOME / "store"
    with suppress(Timeout):
        with _lock(note).acquire(timeout=0):
            if not note.exists():
                return
            for partial in store.glob(f"{key}.*.partial"):
                shutil.rmtree(partial, ignore_errors=True)
            if not apps.get_model(label)._default_manager.filter(key=UUID(key)).exists():
                with store_kept_whole().acquire(timeout=0):
                    shutil.rmtree(store / key, ignore_errors=True)
                if (store / key).exists():  # Windows keeps a file that a process has mapped.
                    return
            note.unlink()
        with suppress(OSError):
            Path(f"{note}.lock").unlink()


def clear_store() -> None:
    for note in _notes().glob("*.note"):
        _settle(note)


def clear_all() -> None:
    clear_store()
    now = timezone.now()
    for job in Job.objects.filter(created__lt=now - KEEP_UNFINISHED):
        is_kept = job.state == Job.State.DONE and job.created > now - KEEP_DONE
        if not is_kept and _untouched(job.uploads):
            queue.discard(job)
    wanted = {job.uploads for job in Job.objects.exclude(state=Job.State.DONE).only("id")}
    for path in (*settings.HOME.glob("uploads/*"), *settings.HOME.glob("store/*.partial")):
        if path not in wanted and _untouched(path):
            log.info("Clearing away %s", path)
            shutil.rmtree(path, ignore_errors=True)
    for receipt in settings.HOME.glob("receipts/*"):
        with suppress(FileNotFoundError):  # Another worker has cleared it away.
            if not receipt.suffix and receipt.stat().st_mtime < (now - KEEP_RECEIPTS).timestamp():
                receipt.unlink()
    Session.objects.filter(expire_date__lt=now).delete()


def _untouched(folder: Path) -> bool:
    since = time.time() - KEEP_UNFINISHED.total_seconds()
    try:
        return all(path.stat().st_mtime < since for path in (folder, *folder.rglob("*")))
    except FileNotFoundError:
        return not folder.exists()
