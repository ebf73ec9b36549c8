"""Making a similarity table from counts or vectors, or importing one from a file."""

from pathlib import Path
from typing import Any

from django.contrib.auth.models import User

import simcore
from annotate.models import Counts, Table, Vectors
from annotate.services.store import save_with_folder
from simcore.progress import Progress, silent


def rank(
    *,
    owner: User,
    name: str,
    counts: Counts | None = None,
    vectors: Vectors | None = None,
    progress: Progress = silent,
    **options: Any,
) -> Table:
    name = Table.free_name(name)
    source, counted = vectors.open() if vectors else None, counts.open() if counts else None
    table = simcore.rank(source, counts=counted, progress=progress, **options)
    return save_table(owner, name, counts, table, progress, vectors)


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
    owner: User,
    name: str,
    counts: Counts | None,
    table: "simcore.Table",
    progress: Progress,
    vectors: Vectors | None = None,
) -> Table:
    from simcore.tables.overview import warning_if_too_small

    report = {**table.sizes, "warning": warning_if_too_small(table), **table.report}
    if vectors:
        report["missing"] = int((table.vector_rows < 0).sum())
    row = Table(
        owner=owner, name=name, counts=counts, vectors=vectors, recipe=table.recipe, report=report
    )
    return save_with_folder(row, table.save, progress)
