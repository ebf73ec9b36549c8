"""Computing a study's additional features, with a cache of each counts' spaces."""

import shutil
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from annotate.models import Study, Table
from annotate.services.sql import locked_study
from annotate.services.studies.stored_features import new_features, packed, unpacked, with_features
from simcore.errors import HeadtailError
from simcore.progress import Progress, silent

if TYPE_CHECKING:
    from simcore.features.spaces import Spaces

__all__ = ["complete", "packed", "prepared_spaces", "spaces_of", "unpacked", "with_features"]
# Inside the counts' folder, so that it goes when they go. A change of method takes a new number.
CACHE = "spaces-2"


def prepared_spaces(table: Table) -> "Spaces | None":
    """Return the spaces of the table's counts if they are at hand. This is always quick."""
    if table.counts is None or not (folder := table.counts.folder / CACHE).exists():
        return None
    try:
        return _opened(folder)
    except (HeadtailError, OSError, ValueError, EOFError):
        return None  # damaged, and so to be made again


def spaces_of(table: Table, progress: Progress = silent) -> "Spaces | None":
    """Return the spaces of the table's counts, preparing them if need be."""
    from filelock import FileLock

    from simcore.features.spaces import prepare

    if table.counts and not prepared_spaces(table):
        counts, folder = table.counts.open(), table.counts.folder / CACHE
        with FileLock(folder.with_suffix(".lock")):
            if not prepared_spaces(table):
                for left in folder.parent.glob("spaces-*/"):
                    shutil.rmtree(left, ignore_errors=True)
                prepare(counts, progress).save(folder)
    return prepared_spaces(table)


@lru_cache(maxsize=4)
def _opened(folder: Path) -> "Spaces":
    from simcore.features.spaces import Spaces

    return Spaces.load(folder)


def complete(study: Study, pairs: pl.DataFrame, progress: Progress = silent) -> pl.DataFrame:
    """Add the pairs' features, after computing and storing those that are still missing."""
    known = with_features(study, pairs)
    if study.table is None:
        return known
    # Every table gives ListCommon, and all counts give TotalLow.
    marks = ["ListCommon", *["TotalLow"] * bool(study.table.counts)]
    lacks = (pl.col(name).is_null() if name in known else pl.lit(True) for name in marks)
    if (lacking := known.filter(pl.any_horizontal(lacks))).is_empty():
        return known
    from simcore.features.frames import features_frame
    from simcore.studies.sampling import known_pairs

    table = study.table.open()
    words, heads, tails = known_pairs(
        table, lacking.sort("Head")
    )  # A head's pairs share some work.
    if not len(heads):
        return known
    computed = features_frame(table, spaces_of(study.table, progress), heads, tails, progress)
    for batch in new_features(study, computed.with_columns(words)):
        with locked_study(study.pk):
            study.wider_variables.create(pairs=batch)
    return with_features(study, pairs)
