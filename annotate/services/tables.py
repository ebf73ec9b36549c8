"""Making counts and tables."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User

import simcore
from annotate.models import Counts, Table
from annotate.services.store import keep
from simcore.progress import Progress, silent


def count(
    *,
    owner: User,
    name: str,
    paths: Sequence[Path],
    keep_sentences: bool = True,
    progress: Progress = silent,
    **options: Any,
) -> Counts:
    name = Counts.free_name(name)
    counts = simcore.count_corpus(
        paths, keep_sentences=keep_sentences, progress=progress, **options
    )
    return keep_counts(owner, name, counts, progress)


def import_counts(
    *,
    owner: User,
    name: str,
    path: Path,
    encoding: str | None = None,
    header: bool | None = None,
    progress: Progress = silent,
) -> Counts:
    name = Counts.free_name(name)
    progress("Reading", 0)
    return keep_counts(owner, name, simcore.read_counts(path, encoding, header), progress)


def rank(
    *, owner: User, name: str, counts: Counts, progress: Progress = silent, **options: Any
) -> Table:
    name = Table.free_name(name)
    return keep_table(
        owner, name, counts, simcore.rank(counts.open(), progress=progress, **options), progress
    )


def import_table(
    *,
    owner: User,
    name: str,
    path: Path,
    counts: Counts | None = None,
    header: bool | None = None,
    progress: Progress = silent,
    **options: Any,
) -> Table:
    name = Table.free_name(name)
    progress("Reading", 0)
    table = simcore.read_table(path, counts.open() if counts else None, header=header, **options)
    return keep_table(owner, name, counts, table, progress)


def keep_counts(owner: User, name: str, counts: "simcore.Counts", progress: Progress) -> Counts:
    report = counts.sizes | counts.report
    row = Counts(owner=owner, name=name, recipe=counts.recipe, report=report)
    return keep(row, counts.save, progress)


def keep_table(
    owner: User, name: str, counts: Counts | None, table: "simcore.Table", progress: Progress
) -> Table:
    from simcore.tables.overview import warning_if_too_small

    report = {**table.sizes, "warning": warning_if_too_small(table), **table.report}
    row = Table(owner=owner, name=name, counts=counts, recipe=table.recipe, report=report)
    return keep(row, table.save, progress)
