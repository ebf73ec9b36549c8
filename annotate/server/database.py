"""Creating and upgrading the database when a command needs it."""

from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from simcore.errors import HeadtailError


def _pending() -> bool:
    executor = MigrationExecutor(connection)
    graph, applied = executor.loader.graph, executor.loader.applied_migrations
    if newer := [name for app, name in applied if app == "annotate" and (app, name) not in graph]:
        raise HeadtailError(
            f"The database is from a newer Headtail ({newer[0]}). Upgrade Headtail to open it."
        )
    return bool(executor.migration_plan(graph.leaf_nodes()))


def ensure_database() -> None:
    if connection.vendor == "sqlite" and not Path(connection.settings_dict["NAME"]).exists():
        # Made here, so that only its owner can read the links and sessions in it.
        Path(connection.settings_dict["NAME"]).touch(mode=0o600)
    if _pending():
        from filelock import FileLock

        with FileLock(settings.HOME / "setup.lock"):
            if _pending():
                call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
