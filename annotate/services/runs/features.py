"""Computing a study's additional features, with a cache of each counts' spaces."""

import shutil
from functools import lru_cache

import polars as pl
from filelock import FileLock

from annotate.models import Study, Table
from annotate.services.sql import locked_study
from annotate.services.studies.stored_features import new_features, with_features
from simcore.errors import HeadtailError
from simcore.features.from_counts import pair_features
from simcore.features.spaces import Spaces, prepare
from simcore.progress import Progress, silent
from simcore.studies.sampling import known_pairs

# The cache lies in the counts' folder and is deleted with it. A new method needs a new number.
CACHE = "spaces-2"
_opened = lru_cache(maxsize=4)(Spaces.load)


def prepared_spaces(table: Table) -> Spaces | None:
    """Return the spaces of the table's counts if they are at hand. This is always quick."""
    if table.counts is None or not (folder := table.counts.folder / CACHE).exists():
        return None
    try:
        return _opened(folder)
    except (HeadtailError, OSError, ValueError, EOFError):
        return None  # The cache is damaged, and `spaces_of` will make it again.


def spaces_of(table: Table, progress: Progress = silent) -> Spaces | None:
    """Return the spaces of the table's counts, preparing them if need be."""
    if table.counts and not prepared_spaces(table):
        counts, folder = table.counts.open(), table.counts.folder / CACHE
        with FileLock(folder.with_suffix(".lock")):
            if not prepared_spaces(table):
                for left in folder.parent.glob("spaces-*/"):
                    shutil.rmtree(left, ignore_errors=True)
                prepare(counts, progress).save(folder)
    return prepared_spaces(table)


def complete(study: Study, pairs: pl.DataFrame, progress: Progress = silent) -> pl.DataFrame:
    """Add the pairs' features, after computing and storing those that are still missing."""
    known = with_features(study, pairs)
    if study.table is None:
        return known
    # Every table gives ListCommon, and all counts give TotalLow.
    marks = ["ListCommon", "TotalLow"] if study.table.counts else ["ListCommon"]
    lacks = (pl.col(name).is_null() if name in known else pl.lit(True) for name in marks)
    if (lacking := known.filter(pl.any_horizontal(lacks))).is_empty():
        return known
    table = study.table.open()
    if known_pairs(table, lacking)[0].is_empty():
        return known  # Preparing the spaces would be slow, and of no use.
    found = pair_features(table, spaces_of(study.table, progress), lacking, progress)
    for batch in new_features(study, found):
        with locked_study(study.pk):
            study.wider_variables.create(pairs=batch)
    return with_features(study, pairs)
