"""The store: the folders that hold the files of counts, vectors, tables and the like.

A folder is never removed just because no row names it, since the database might be the wrong one
or an old copy. Whoever makes or deletes a folder first writes a note for this database, and holds
the note's lock while working. So a note whose lock is free marks work that was interrupted.
"""

import hashlib
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar
from uuid import UUID

from django.apps import apps
from django.conf import settings
from django.db import connection
from filelock import BaseFileLock, FileLock, Timeout

from annotate.models.stored import Stored
from simcore.files.atomic import remove_drafts
from simcore.progress import Progress

S = TypeVar("S", bound=Stored)


def save_with_folder(row: S, save: Callable[[Path], None], progress: Progress) -> S:
    """Write the folder before the row, so that no row ever points to an incomplete folder."""
    progress("Saving", 0)
    with changing_folder(row):
        save(row.folder)
        progress("Saving", 1)
        row.free_name(row.name, row.owner)
        row.save()
    return row


def backup_lock() -> BaseFileLock:
    """Return the lock that a backup holds, so that no folder is removed while it is copied."""
    return FileLock(settings.HOME / "backup.lock")


@contextmanager
def changing_folder(row: Stored) -> Iterator[None]:
    """Make or delete a row with a folder. Afterwards the folder exists only if the row does."""
    note = _notes_folder() / f"{row._meta.label}-{row.key.hex}.note"
    note.parent.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(f"{note}.lock"):
            note.touch()
            yield
    finally:
        if not connection.needs_rollback:
            _clean_up(note)


def clear_store() -> None:
    """Remove the folders that interrupted work has left behind."""
    for note in _notes_folder().glob("*.note"):
        _clean_up(note)


def _notes_folder() -> Path:
    address = [str(connection.settings_dict[part]) for part in ("HOST", "PORT", "NAME")]
    return settings.HOME / "unsettled" / hashlib.sha256(repr(address).encode()).hexdigest()[:16]


def _clean_up(note: Path) -> None:
    """Remove the note's folder if it has no row. Do nothing while its writer or a backup works."""
    label, key = note.stem.split("-")
    store = settings.HOME / "store"
    with suppress(Timeout):
        with FileLock(f"{note}.lock", timeout=0):
            if not note.exists():
                return
            remove_drafts(store / key)
            if not apps.get_model(label).objects.filter(key=UUID(key)).exists():
                with backup_lock().acquire(timeout=0):
                    shutil.rmtree(store / key, ignore_errors=True)
                if (store / key).exists():  # Windows cannot delete a memory-mapped file.
                    return
            note.unlink()
        with suppress(OSError):
            Path(f"{note}.lock").unlink()
