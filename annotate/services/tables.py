"""Making counts and tables."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

from django.contrib.auth.models import User

import simcore
from annotate.models import Counts, Table
from annotate.models.stored import Stored
from annotate.services.leftovers import unsettled
from simcore.progress import Progress, silent

S = TypeVar("S", bound=Stored)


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
    *, owner: User, name: str, path: Path, encoding: str | None = None, progress: Progress = silent
) -> Counts:
    name = Counts.free_name(name)
    progress("Reading", 0)
    return keep_counts(owner, name, simcore.read_counts(path, encoding), progress)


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
    progress: Progress = silent,
    **options: Any,
) -> Table:
    name = Table.free_name(name)
    progress("Reading", 0)
    table = simcore.read_table(path, counts.open() if counts else None, **options)
    return keep_table(owner, name, counts, table, progress)


def keep_counts(owner: User, name: str, counts: "simcore.Counts", progress: Progress) -> Counts:
    report = counts.sizes | counts.report
    return _keep(
        Counts(owner=owner, name=name, recipe=counts.recipe, report=report), counts, progress
    )


def keep_table(
    owner: User, name: str, counts: Counts | None, table: "simcore.Table", progress: Progress
) -> Table:
    from simcore.similarity.variables import warning_if_too_small

    report = {**table.sizes, "warning": warning_if_too_small(table)}
    return _keep(
        Table(owner=owner, name=name, counts=counts, recipe=table.recipe, report=report),
        table,
        progress,
    )


def _keep(row: S, data: "simcore.Counts | simcore.Table", progress: Progress) -> S:
    """The folder comes first, so that no row ever points to less than a whole one."""
    progress("Saving", 0)
    with unsettled(row):
        data.save(row.folder)
        progress("Saving", 1)
        row.free_name(row.name)
        row.save()
    return row


def glimpse(table: Table, heads: int = 8, tails: int = 5) -> dict[str, list[str]]:
    """Some heads with their first tails: fairly frequent ones, where frequency is known."""
    import numpy as np

    opened = table.open()
    rows = np.flatnonzero(opened.tails[:, 0] >= 0)
    if opened.counts and len(known := rows[rows < len(opened.counts.words)]):
        rows = known[
            np.argsort(-opened.counts.frequency[known], kind="stable")[
                : max(heads, len(known) // 5)
            ]
        ]
    chosen = np.random.default_rng(0).permutation(rows)[:heads]
    return {
        opened.words[row]: [opened.words[t] for t in opened.tails[row, :tails] if t >= 0]
        for row in chosen
    }
