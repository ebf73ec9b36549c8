"""Making a similarity table from counts, or importing one from a file."""

from pathlib import Path
from typing import Any

from django.contrib.auth.models import User

import simcore
from annotate.models import Counts, Table
from annotate.services.store import save_with_folder
from simcore.progress import Progress, silent


def rank(
    *, owner: User, name: str, counts: Counts, progress: Progress = silent, **options: Any
) -> Table:
    name = Table.free_name(name)
    table = simcore.rank(counts.open(), progress=progress, **options)
    return save_table(owner, name, counts, table, progress)


def import_table(
    *,
    owner: User,
    name: str,
    path: Path,
    counts: Counts | None = None,
    progress: Progress = silent,
    **options: Any,
) -> Table:
    name = Table.free_name(name)
    progress("Reading", 0)
    table = simcore.read_table(path, counts.open() if counts else None, **options)
    return save_table(owner, name, counts, table, progress)


def save_table(
    owner: User, name: str, counts: Counts | None, table: "simcore.Table", progress: Progress
) -> Table:
    from simcore.tables.overview import warning_if_too_small

    report = {**table.sizes, "warning": warning_if_too_small(table), **table.report}
    row = Table(owner=owner, name=name, counts=counts, recipe=table.recipe, report=report)
    return save_with_folder(row, table.save, progress)
