"""Writing a file or a folder so that it appears whole or not at all.

It is written as a draft beside its destination, and renamed when it is complete.
"""

import glob
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO

_NAME_LENGTH = 50  # A draft keeps only this much of the name, since file names have a limit.


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """Yield a free path. What is made there replaces `path`, or is removed after an error."""
    draft = path.with_name(f"{path.name[:_NAME_LENGTH]}.{uuid.uuid4().hex}.partial")
    try:
        yield draft
        draft.replace(path)
    finally:
        _remove(draft)


@contextmanager
def atomic_file(path: Path, mode: int = 0o666) -> Iterator[IO[bytes]]:
    """Yield a file that replaces `path` once it is on the disk. `mode` gives its permissions."""
    with draft_of(path) as draft, open(draft, "wb", opener=partial(os.open, mode=mode)) as file:
        yield file
        file.flush()
        os.fsync(file.fileno())


def remove_drafts(path: Path) -> None:
    """Remove the drafts of `path` that a killed process has left."""
    for draft in path.parent.glob(f"{glob.escape(path.name[:_NAME_LENGTH])}.*.partial"):
        _remove(draft)


def _remove(draft: Path) -> None:
    if draft.is_dir():
        shutil.rmtree(draft, ignore_errors=True)
    else:
        draft.unlink(missing_ok=True)
