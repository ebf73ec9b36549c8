"""The wider variables: a cache of each counts' spaces, and the values that a study's pairs keep."""

import io
import shutil
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from annotate.models import Study, Table
from annotate.services.sql import changing
from simcore.errors import HeadtailError
from simcore.judging.files import WORDS
from simcore.progress import Progress, silent
from simcore.terms import WIDER

if TYPE_CHECKING:
    from simcore.widening.spaces import Spaces

BATCH = 50_000  # pairs in a row of the database, and so in a transaction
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

    from simcore.widening.spaces import prepare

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
    from simcore.widening.spaces import Spaces

    return Spaces.load(folder)


def stored_wider(study: Study) -> pl.DataFrame:
    """Head, Tail and the wider variables that the study has stored."""
    batches = [unpacked(data) for data in study.wider_variables.values_list("pairs", flat=True)]
    if not batches:
        return pl.DataFrame(schema=dict.fromkeys(WORDS, pl.String))
    stored = pl.concat(batches, how="diagonal")
    if len(batches) > 1:
        stored = stored.group_by(WORDS).agg(pl.all().first(ignore_nulls=True))
    return stored.select(*WORDS, *(name for name in WIDER if name in stored))


def with_wider(study: Study, pairs: pl.DataFrame) -> pl.DataFrame:
    return pairs.join(stored_wider(study), on=WORDS, how="left", maintain_order="left")


def complete(study: Study, pairs: pl.DataFrame, progress: Progress = silent) -> pl.DataFrame:
    """As `with_wider`, but first compute and store what the pairs lack and the table can give."""
    known = with_wider(study, pairs)
    if study.table is None:
        return known
    # Every table gives ListCommon, and all counts give TotalLow.
    marks = ["ListCommon", *["TotalLow"] * bool(study.table.counts)]
    lacks = (pl.col(name).is_null() if name in known else pl.lit(True) for name in marks)
    if (lacking := known.filter(pl.any_horizontal(lacks))).is_empty():
        return known
    from simcore.widening.frames import rows_of, wider_frame

    table = study.table.open()
    heads, tails = rows_of(table, lacking.sort("Head"))  # A head's pairs share some work.
    if not len(heads):
        return known
    store(study, wider_frame(table, spaces_of(study.table, progress), heads, tails, progress))
    return with_wider(study, pairs)


def store(study: Study, pairs: pl.DataFrame) -> None:
    """Keep those wider variables of the pairs that the study does not have yet. Rows may repeat."""
    names = [name for name in WIDER if name in pairs and pairs[name].count()]
    if not names:
        return
    pairs = pairs.group_by(WORDS, maintain_order=True).agg(pl.col(names).first(ignore_nulls=True))
    known = with_wider(study, pairs.select(WORDS))
    news = (pairs[n].is_not_null() & (known[n].is_null() if n in known else True) for n in names)
    for batch in pairs.select(*WORDS, *names).filter(pl.any_horizontal(news)).iter_slices(BATCH):
        data = packed(batch)
        with changing(study.pk):
            study.wider_variables.create(pairs=data)


def packed(frame: pl.DataFrame) -> bytes:
    frame.write_parquet(file := io.BytesIO())
    return file.getvalue()


def unpacked(data: bytes | memoryview, columns: list[str] | None = None) -> pl.DataFrame:
    return pl.read_parquet(io.BytesIO(data), columns=columns)
