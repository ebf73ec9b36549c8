"""Frames that are too long to hold in memory at once."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl

BATCH = 50_000


def height(rows: "pl.LazyFrame") -> int:
    import polars as pl

    return rows.select(pl.len()).collect().item()


def batches(rows: "pl.LazyFrame") -> Iterator["pl.DataFrame"]:
    """Without rows there is still one batch, which has the columns."""
    return (rows.slice(start, BATCH).collect() for start in range(0, height(rows) or 1, BATCH))


@contextmanager
def spooled(parts: Iterable["pl.DataFrame"]) -> Iterator["pl.LazyFrame"]:
    """Join frames end to end by way of the disk. A column that one lacks is null there."""
    import polars as pl

    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        scans = []
        for number, part in enumerate(parts):
            part.write_ipc(path := Path(folder, str(number)), record_batch_size=BATCH)
            scans.append(pl.scan_ipc(path, glob=False))
        yield pl.concat(scans, how="diagonal")
