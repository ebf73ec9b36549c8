"""Putting a failure into words, alike for pages, the API, jobs and commands."""

import re
import shutil

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.db import IntegrityError, OperationalError

from simcore.errors import cause_of

# How the system, SQLite and NumPy report a full disk. NumPy gives no error number.
_FULL = re.compile(
    r"No space left|quota exceeded|File too large|disk is full|\d+ requested and \d+ written"
)
# SQLite's and PostgreSQL's messages. Services check first, so these mean a concurrent change.
_NAME_TAKEN = re.compile(r"UNIQUE constraint failed: .*\.name\b|Key \([^)]*\bname\b[^)]*\)=")
_ROW_GONE = re.compile(r"foreign key", re.IGNORECASE)
FULL_DISK = "The disk is full, or a quota has been reached. Make room, then try again."
LEAST_FREE_BYTES = 100 * 2**20


def disk_has_room() -> bool:
    return shutil.disk_usage(settings.HOME).free > LEAST_FREE_BYTES


def words_for(error: BaseException) -> str | None:
    """Return the cause of a failure that a user can mend, or None for a fault in the program."""
    if isinstance(error, OSError | OperationalError) and _FULL.search(str(error)):
        return FULL_DISK
    if isinstance(error, IntegrityError) and _NAME_TAKEN.search(str(error)):
        return "That name already exists, because it was taken a moment ago. Choose another."
    if isinstance(error, IntegrityError) and _ROW_GONE.search(str(error)):
        return "Something that this work needs was deleted or changed while it ran. Try again."
    if isinstance(error, ImproperlyConfigured):
        return str(error)
    return cause_of(error)
