"""The database as it stands, which may be behind the code: its migrations and their models."""

from collections.abc import Iterable

from django.db import connection, models
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from simcore.errors import HeadtailError

Migration = tuple[str, str]  # the app and the name
_KEPT_APPS = ("annotate", "auth", "contenttypes")


def applied(loader: MigrationLoader) -> list[Migration]:
    """The migrations that give the kept tables their shape."""
    return sorted(key for key in loader.applied_migrations if key[0] in _KEPT_APPS)


def refuse_newer(loader: MigrationLoader, migrations: Iterable[Migration], what: str) -> None:
    known = {*loader.graph.nodes, *loader.disk_migrations}
    if newer := [name for app, name in migrations if (app, name) not in known]:
        raise HeadtailError(
            f"{what} is from a newer Headtail ({newer[0]}). Upgrade Headtail to open it."
        )


def is_behind() -> bool:
    executor = MigrationExecutor(connection)
    refuse_newer(executor.loader, applied(executor.loader), "The database")
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def models_at(loader: MigrationLoader, migrations: Iterable[Migration]) -> list[type[models.Model]]:
    """Every model that has a table after these migrations, as it was then."""
    state = loader.project_state([key for key in migrations if key in loader.graph.nodes])
    found = state.apps.get_models(include_auto_created=True)
    return [model for model in found if model._meta.managed and not model._meta.proxy]


def kept_models(
    loader: MigrationLoader, migrations: Iterable[Migration]
) -> dict[str, type[models.Model]]:
    """What a backup holds, by table: the accounts and all of the app. Sign-ins are left out."""
    return {
        model._meta.db_table: model
        for model in models_at(loader, migrations)
        if model._meta.app_label == "annotate" or model._meta.label == "auth.User"
    }


def holds_data() -> bool:
    """An account that `serve` made and nobody has claimed does not count."""
    loader = MigrationLoader(connection)
    for table, model in kept_models(loader, applied(loader)).items():
        rows = model._base_manager.all()
        if (rows.exclude(password__startswith="!") if table == "auth_user" else rows).exists():
            return True
    return False


def migrate(targets: list[Migration] | None = None) -> None:
    """Go forward to the targets, or all the way, without a backup."""
    executor = MigrationExecutor(connection)
    graph, done = executor.loader.graph, executor.loader.applied_migrations
    goals = graph.leaf_nodes() if targets is None else [key for key in targets if key in graph]
    steps = dict.fromkeys(step for goal in goals for step in graph.forwards_plan(goal))
    executor.migrate(goals, [(graph.nodes[step], False) for step in steps if step not in done])


def drop_tables() -> None:
    """Drop what the migrations made, and forget them. Other tables in the database stay."""
    executor = MigrationExecutor(connection)
    ours = [key for key in executor.loader.applied_migrations if key in executor.loader.graph]
    with connection.schema_editor() as editor:
        for model in models_at(executor.loader, ours):
            if not model._meta.auto_created:
                editor.delete_model(model)
        for key in ours:
            executor.recorder.record_unapplied(*key)
