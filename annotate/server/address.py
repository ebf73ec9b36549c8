"""The address of the running server, for commands that print links to it.

Each server writes its address to a file in the data folder, and holds that file's lock while it
runs. A file whose lock is free was left by a server that has ended.
"""

import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from django.conf import settings

if TYPE_CHECKING:
    from filelock import BaseFileLock

DEFAULT_ADDRESS = "http://127.0.0.1:8000"


def _lock(note: Path) -> "BaseFileLock":
    from filelock import FileLock

    return FileLock(note.with_suffix(".lock"))


def announce(address: str) -> "BaseFileLock":
    """Record a server's address. It counts for as long as the returned lock is kept."""
    note = settings.HOME / "servers" / f"{os.getpid()}.address"
    note.parent.mkdir(exist_ok=True)
    lock = _lock(note)
    lock.acquire()
    with suppress(OSError):  # A full disk must not keep the server from starting.
        note.write_text(address)
    return lock


def server_address() -> str:
    """Return the public address, or else that of a running server, or else the default one."""
    if settings.PUBLIC_URL:
        return settings.PUBLIC_URL
    for note in sorted(settings.HOME.glob("servers/*.address")):
        with suppress(FileNotFoundError):  # Another command has just cleared it away.
            if _is_running(note):
                return note.read_text() or DEFAULT_ADDRESS
            note.unlink()
            note.with_suffix(".lock").unlink()
    return DEFAULT_ADDRESS


def _is_running(note: Path) -> bool:
    from filelock import Timeout

    try:
        with _lock(note).acquire(timeout=0):
            return False
    except Timeout:
        return True
