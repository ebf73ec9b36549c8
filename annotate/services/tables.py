"""Making a similarity table from counts or vectors, or importing one from a file."""

import uuid
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User

import simcore
from annotate.models import Counts, Table, Vectors
from annotate.services.store import save_with_folder
from simcore.errors import HeadtailError
from simcore.evaluation.grid import cutoffs_for
from simcore.progress import Progress, silent


def rank(
    *,
    owner: User,
    name: str,
    counts: Counts | None = None,
    vectors: Vectors | None = None,
    min_cell: int | None = None,
    min_row_sum: int | None = None,
    progress: Progress = silent,
    **options: Any,
) -> Table:
    from simcore.tables.table import unranked  # It loads NumPy.

    name = Table.free_name(name)
    if min_cell or min_row_sum:
        if counts is None:
            raise HeadtailError("Cut-offs apply to counts. Give the counts too (--counts).")
        # A wrong measure or weight must be refused before anything is stored.
        unranked((vectors or counts).open(), options.get("measure"), options.get("weight"))
        counts = _with_cutoffs(owner, counts, min_cell, min_row_sum, progress)
    source, counted = vectors.open() if vectors else None, counts.open() if counts else None
    table = simcore.rank(source, counts=counted, progress=progress, **options)
    return save_table(owner, name, counts, table, progress, vectors)


def _with_cutoffs(
    owner: User, counts: Counts, min_cell: int | None, min_row_sum: int | None, progress: Progress
) -> Counts:
    """Store what higher cut-offs leave of the counts, unless the owner has that already.

    A table takes its scores and variables from its counts, so it needs them as they were ranked.
    """
    from simcore.counts.higher_cutoffs import with_higher_cutoffs  # It loads NumPy.

    cell, row_sum = cutoffs_for(counts.name, counts.recipe, min_cell, min_row_sum)
    # The key is derived from the source's, since a name may later be given to other counts.
    key = uuid.uuid5(counts.key, f"{owner.pk} {cell} {row_sum}")
    if stored := Counts.objects.filter(key=key).first():
        return stored
    progress("Applying the cut-offs", 0)
    whole = counts.open()
    if (left := with_higher_cutoffs(whole, cell, row_sum)) is whole:
        return counts
    if not left.words:
        raise HeadtailError(
            f"No word of {counts} is left. Lower the cut-offs (--min-cell, --min-row-sum)."
        )
    left.recipe["cut_from"] = counts.name
    name = Counts.unused_name(f"{counts.name[:32]}-min{cell}-total{row_sum}", owner)
    report = left.report | left.sizes
    row = Counts(owner=owner, name=name, key=key, recipe=left.recipe, report=report)
    return save_with_folder(row, left.save, progress)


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
