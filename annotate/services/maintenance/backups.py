"""Writing the whole installation to one archive. docs/deployment.md describes the format."""

import base64
import json
import os
import zlib
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from importlib.metadata import version
from pathlib import Path
from typing import IO, Any
from uuid import UUID
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection, models
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from annotate.services.maintenance import schema
from annotate.services.maintenance.checking import damaged_work
from annotate.services.sql import snapshot
from annotate.services.store import backup_lock
from simcore.errors import HeadtailError
from simcore.files.atomic import atomic_file, remove_drafts
from simcore.progress import Progress, silent

FORMAT = 1
MANIFEST = "headtail-backup.json"
# What reading a damaged archive can raise.
DAMAGE = (BadZipFile, zlib.error, EOFError, LookupError, RuntimeError, TypeError, ValueError)
_BATCH, _BATCH_WITH_BLOBS = 5000, 10
_MOST_DEFLATED_BYTES = 2**20  # A large array takes long to compress, and gains little.


def back_up(*, path: Path, replace: bool = False, progress: Progress = silent) -> dict[str, Any]:
    """Return the archive's manifest. An incomplete backup gets another name, and is an error."""
    _check_destination(path, replace)
    with backup_lock():
        progress("Checking the files", 0)
        if not (damaged := list(damaged_work())):
            return write_archive(path, progress)
        other = path.with_stem(f"{path.stem}.incomplete-{timezone.now():%Y%m%d-%H%M%S}")
        write_archive(other, progress)
    raise HeadtailError(
        f"The backup is incomplete, so {path} was not written. {other} has the whole database, "
        f"but lacks the files of: {', '.join(damaged[:10])}. Some or all of them are missing or "
        f"damaged in {settings.HOME / 'store'}. Is HEADTAIL_HOME the same as the server's?"
    )


def _check_destination(path: Path, replace: bool) -> None:
    if path.exists() and not path.is_file():
        raise HeadtailError(f"{path} is not a file. Name the archive, such as headtail.zip.")
    if path.exists() and path.stat().st_size and not replace:
        raise HeadtailError(f"{path} exists already. Choose another name, or add --replace.")
    if not path.parent.is_dir():
        raise HeadtailError(f"There is no folder {path.parent}.")
    own = [settings.HOME / "store", settings.HOME / "secret-key"]
    if connection.vendor == "sqlite":
        own.append(connection.settings_dict["NAME"])
    if any(path.resolve().is_relative_to(Path(place).resolve()) for place in own):
        raise HeadtailError("A backup cannot go into the store or the database that it copies.")
    if path.exists() and _is_of_another_installation(path):
        raise HeadtailError(
            f"{path} is a backup of another installation than the one in {settings.HOME}, so it "
            "was not replaced. Set HEADTAIL_HOME as it is for the server, or choose another name."
        )


def _is_of_another_installation(path: Path) -> bool:
    """The moment when the first account was made tells installations apart. A restore keeps it."""
    try:
        with ZipFile(path) as archive, archive.open("tables/auth_user.jsonl") as accounts:
            columns = json.loads(archive.read(MANIFEST))["tables"]["auth_user"]["columns"]
            made = json.loads(accounts.readline())[0][columns.index("date_joined")]
    except DAMAGE:  # Only a sound backup with an account needs protecting.
        return False
    first = User.objects.order_by("id").first()
    return not first or _as_text(first.date_joined) != made


def write_archive(path: Path, progress: Progress = silent) -> dict[str, Any]:
    """Copy whatever is there. The caller holds the lock `backup_lock`."""
    _remove_old_drafts(path)
    with (
        atomic_file(path, 0o600) as file,  # It holds personal links, so only its owner may read it.
        ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive,
    ):
        # Rows come first. A row is saved after its folder, so each has its files by now.
        manifest = {
            "format": FORMAT,
            "headtail": version("headtail"),
            "created": timezone.now().isoformat(timespec="seconds"),
            **_write_database(archive, progress),
            "files": _write_store(archive, progress),
        }
        archive.writestr(MANIFEST, json.dumps(manifest, indent=1))
    return manifest


def _remove_old_drafts(path: Path) -> None:
    """A killed backup leaves a draft, so each backup notes its destination for the next one."""
    note = settings.HOME / "backup-destination"
    with suppress(OSError):
        remove_drafts(Path(os.fsdecode(note.read_bytes())))
    with suppress(OSError):  # A backup is most needed when the data folder's disk is full.
        remove_drafts(path)
        note.write_bytes(os.fsencode(path.absolute()))


def _write_database(archive: ZipFile, progress: Progress) -> dict[str, Any]:
    with snapshot():
        loader = MigrationLoader(connection)
        migrations, tables = schema.applied(loader), {}
        kept = schema.kept_models(loader, migrations)
        for number, (table, model) in enumerate(kept.items()):
            progress("Copying the database", number / len(kept))
            with archive.open(f"tables/{table}.jsonl", "w", force_zip64=True) as member:
                tables[table] = _write_rows(member, model)
    return {"migrations": migrations, "tables": tables}


def _write_rows(member: IO[bytes], model: type[models.Model]) -> dict[str, Any]:
    fields, quote = model._meta.local_concrete_fields, connection.ops.quote_name
    columns, count = [str(field.column) for field in fields], 0
    size = _BATCH_WITH_BLOBS if any(isinstance(f, models.BinaryField) for f in fields) else _BATCH
    table = quote(model._meta.db_table)
    # Name the table too, or SQLite would read an unknown quoted column as a string.
    listed = ", ".join(f"{table}.{quote(column)}" for column in columns)
    with connection.chunked_cursor() as cursor:
        cursor.execute(f"SELECT {listed} FROM {table} ORDER BY {quote(str(model._meta.pk.column))}")
        while rows := cursor.fetchmany(size):
            line = json.dumps(rows, default=_as_text, separators=(",", ":"), check_circular=False)
            member.write(f"{line}\n".encode())
            count += len(rows)
    return {"columns": columns, "rows": count}


def _as_text(value: Any) -> str:
    """Write a value in a form that both databases can read back. Both give times in UTC."""
    if isinstance(value, datetime):
        return str(value.replace(tzinfo=None))
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    if isinstance(value, UUID):
        return value.hex
    if isinstance(value, Decimal):
        return str(value)
    raise TypeError(f"A backup has no form for {type(value).__name__}.")


def _write_store(archive: ZipFile, progress: Progress) -> list[str]:
    paths = sorted(_finished_files(settings.HOME / "store"))
    names = [path.relative_to(settings.HOME).as_posix() for path in paths]
    for number, (path, name) in enumerate(zip(paths, names, strict=True)):
        progress("Copying counts and tables", number / len(paths))
        is_large = path.stat().st_size > _MOST_DEFLATED_BYTES
        archive.write(path, name, ZIP_STORED if is_large else None)
    return names


def _finished_files(folder: Path) -> Iterator[Path]:
    for path in folder.iterdir() if folder.exists() else ():
        if path.suffix != ".partial":
            yield from _finished_files(path) if path.is_dir() else [path]


def summary_of(manifest: dict[str, Any]) -> dict[str, Any]:
    names = {"studies": "study", "judgments": "judgment", "tables": "table", "counts": "counts"}
    rows = {noun: manifest["tables"][f"annotate_{name}"]["rows"] for noun, name in names.items()}
    return {"created": manifest["created"], **rows}
