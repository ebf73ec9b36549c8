"""Putting a failure into words, alike for pages, the API, jobs and commands."""

import re
import shutil

from django.conf import settings
from django.db import OperationalError

from simcore.errors import cause_of

# As the system, SQLite and NumPy put it. NumPy gives no error number.
_FULL = re.compile(
    r"No space left|quota exceeded|File too large|disk is full|\d+ requested and \d+ written"
)
FULL_DISK = "The disk is full, or a quota has been reached. Make room, then try again."
LEAST_FREE_BYTES = 100 * 2**20


def disk_has_room() -> bool:
    return shutil.disk_usage(settings.HOME).free > LEAST_FREE_BYTES


def words_for(error: BaseException) -> str | None:
    """Return the cause of a failure that a user can mend, or None for a fault in the program."""
    if isinstance(error, OSError | OperationalError) and _FULL.search(str(error)):
        return FULL_DISK
    return cause_of(error)
