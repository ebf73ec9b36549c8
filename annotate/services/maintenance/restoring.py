"""Rebuilding an empty installation from a backup, whichever database and release made it."""

import base64
import io
import json
import re
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.color import no_style
from django.db import IntegrityError, connection, models, transaction
from django.db.migrations.loader import MigrationLoader

from annotate.services.maintenance import schema
from annotate.services.maintenance.backups import DAMAGE, FORMAT, MANIFEST
from annotate.services.maintenance.database import create_installation, setup_lock
from annotate.services.sql import insert_rows, run
from simcore.errors import HeadtailError
from simcore.files.atomic import atomic_file
from simcore.progress import Progress, silent

# No part is "." or "..", and none names a drive.
_IN_STORE = re.compile(r"store(/(?!\.\.?(/|$))[^/\\:\0]+)+")
Models = dict[str, type[models.Model]]


def restore(*, path: Path, progress: Progress = silent) -> dict[str, Any]:
    """Load the rows into the schema that they were made with, then migrate. Return the manifest."""
    with path.open("rb") as file:
        with _reporting_damage(path):
            archive = zipfile.ZipFile(file)
            progress("Checking the archive", 0)
            manifest = _checked(archive, path)
            migrations = [(app, name) for app, name in manifest["migrations"]]
            kept = _models_of(manifest, migrations, path)
        create_installation()
        with setup_lock():
            _prepare(migrations)
            with _store_from(archive, manifest["files"], progress), _reporting_damage(path):
                _load(archive, manifest["tables"], kept, progress)
            schema.migrate()
    return manifest


@contextmanager
def _reporting_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (*DAMAGE, IntegrityError) as error:
        raise HeadtailError(
            f"{path.name} is damaged, or is not a Headtail backup ({error}). Nothing was restored."
        ) from error


def _checked(archive: zipfile.ZipFile, path: Path) -> dict[str, Any]:
    manifest = json.loads(archive.read(MANIFEST))
    if manifest["format"] > FORMAT:
        raise HeadtailError(
            f"{path.name} has backup format {manifest['format']}, and this Headtail reads up to "
            f"format {FORMAT}. Upgrade Headtail to restore it."
        )
    if not all(map(_IN_STORE.fullmatch, manifest["files"])):
        raise ValueError("it names a file outside the store")
    wanted = [*manifest["files"], *(f"tables/{table}.jsonl" for table in manifest["tables"])]
    size = sum(archive.getinfo(name).file_size for name in wanted)
    nearest = next(folder for folder in (settings.HOME, *settings.HOME.parents) if folder.exists())
    if size > (free := shutil.disk_usage(nearest).free):
        raise HeadtailError(
            f"{path.name} unpacks to {size / 1e6:,.0f} MB, and {settings.HOME} has room for "
            f"{free / 1e6:,.0f} MB."
        )
    try:
        broken = archive.testzip()
    except OSError as error:  # A damaged offset makes zipfile seek to nowhere.
        raise ValueError(error) from error
    if broken:
        raise ValueError(f"the checksum of {broken} is wrong")
    return manifest


def _models_of(manifest: dict[str, Any], migrations: list[schema.Migration], path: Path) -> Models:
    loader = MigrationLoader(None)
    schema.refuse_newer(loader, migrations, path.name)
    kept = schema.kept_models(loader, migrations)
    found = {table: set(about["columns"]) for table, about in manifest["tables"].items()}
    for table in sorted({*kept, *found}):
        fields = kept[table]._meta.local_concrete_fields if table in kept else ()
        if {field.column for field in fields} != found.get(table):
            raise ValueError(f"its table {table} does not fit its migrations")
    return kept


def _prepare(migrations: list[schema.Migration]) -> None:
    """Leave the database empty, with the schema of these migrations."""
    loader = MigrationLoader(connection)
    schema.refuse_newer(loader, schema.applied(loader), "The database")
    if schema.holds_data():
        raise HeadtailError(
            "This installation is not empty, and a restore overwrites nothing. Set HEADTAIL_HOME "
            "to a new folder and, on PostgreSQL, DATABASE_URL to a new database."
        )
    if set(schema.applied(loader)) - set(migrations):
        schema.drop_tables()
    schema.migrate(migrations)


@contextmanager
def _store_from(archive: zipfile.ZipFile, names: list[str], progress: Progress) -> Iterator[None]:
    """Unpack the files, and remove the new ones again if loading the rows fails."""
    added = {name.split("/")[1] for name in names} - {p.name for p in settings.HOME.glob("store/*")}
    try:
        for number, name in enumerate(names):
            progress("Restoring counts and tables", number / len(names))
            (settings.HOME / name).parent.mkdir(parents=True, exist_ok=True)
            with archive.open(name) as member, atomic_file(settings.HOME / name) as file:
                shutil.copyfileobj(member, file, 2**20)
        yield
    except BaseException:
        for name in added:
            shutil.rmtree(settings.HOME / "store" / name, ignore_errors=True)
        raise


def _load(archive: zipfile.ZipFile, tables: Any, kept: Models, progress: Progress) -> None:
    """All or nothing. References are checked at the end, so the tables' order does not matter."""
    done, total = 0, sum(about["rows"] for about in tables.values())
    with connection.constraint_checks_disabled(), transaction.atomic():
        run("DELETE FROM auth_user")  # It can hold only accounts that nobody has claimed.
        for table, model in kept.items():
            columns, end = tables[table]["columns"], done + tables[table]["rows"]
            with archive.open(f"tables/{table}.jsonl") as member:
                for line in io.BufferedReader(member, 2**20):  # type: ignore[type-var]
                    progress("Restoring the database", done / max(total, 1))
                    done += _insert(model, columns, json.loads(line))
            if done != end:
                raise ValueError(f"{table} has the wrong number of rows")
        connection.check_constraints(list(kept))
        # Drop unfinished jobs: backups lack their uploads, and none should start by itself.
        kept["annotate_job"]._base_manager.exclude(state="done").delete()
        for statement in connection.ops.sequence_reset_sql(no_style(), list(kept.values())):
            run(statement)
    if connection.vendor == "postgresql":
        run(f"ANALYZE {', '.join(map(connection.ops.quote_name, kept))}")


def _insert(model: type[models.Model], columns: list[str], rows: list[list[Any]]) -> int:
    for field in model._meta.local_concrete_fields:
        if isinstance(field, models.BinaryField):
            at = columns.index(str(field.column))
            for row in rows:
                row[at] = None if row[at] is None else base64.b64decode(row[at])
    insert_rows(model, columns, rows)
    return len(rows)
