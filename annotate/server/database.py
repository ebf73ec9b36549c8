"""Creating and upgrading the database when a command needs it."""

from pathlib import Path
from typing import TYPE_CHECKING

from django.conf import settings
from django.core.management import call_command
from django.db import connection

from annotate.server.schema import is_behind

if TYPE_CHECKING:
    from filelock import BaseFileLock


def setup_lock() -> "BaseFileLock":
    from filelock import FileLock

    return FileLock(settings.HOME / "setup.lock")


def ensure_file() -> None:
    if connection.vendor == "sqlite" and not Path(connection.settings_dict["NAME"]).exists():
        # Made here, so that only its owner can read the links and sessions in it.
        Path(connection.settings_dict["NAME"]).touch(mode=0o600)


def ensure_database() -> None:
    ensure_file()
    if is_behind():
        with setup_lock():
            if is_behind():
                call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
