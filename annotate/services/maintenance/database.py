"""Creating and upgrading the database when a command needs it."""

from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from filelock import BaseFileLock, FileLock

from annotate.home import make_home, secret_key
from annotate.services.maintenance.schema import is_behind
from simcore.errors import HeadtailError


def setup_lock() -> BaseFileLock:
    return FileLock(settings.HOME / "setup.lock")


def _lacks_file() -> bool:
    return connection.vendor == "sqlite" and not Path(connection.settings_dict["NAME"]).exists()


def create_installation() -> None:
    """Make the data folder, the secret key and SQLite's file, where they are missing."""
    make_home(settings.HOME)
    settings.SECRET_KEY = secret_key(settings.HOME)
    if _lacks_file():
        # Made here, so that only its owner can read the links and sessions in it.
        Path(connection.settings_dict["NAME"]).touch(mode=0o600)


def require_installation() -> None:
    """Refuse to go on without existing data. A forgotten variable is the usual cause."""
    if not settings.HOME.is_dir() or _lacks_file() or not MigrationRecorder(connection).has_table():
        raise HeadtailError(
            f"There is no Headtail installation in {settings.HOME}. Set HEADTAIL_HOME, and any "
            "DATABASE_URL, as they are for the server. To start a new installation, run "
            "`headtail demo`, `serve` or `count`."
        )


def upgrade_database() -> None:
    if is_behind():
        with setup_lock():
            if is_behind():
                call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
