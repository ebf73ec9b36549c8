"""Counts and tables. The rows hold names and recipes; the numbers lie in the data folder."""

import uuid
from functools import lru_cache
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import models

import simcore
from annotate.models.work import Work


class Stored(Work):
    key = models.UUIDField(default=uuid.uuid4, unique=True)
    report = models.JSONField(default=dict)

    class Meta(Work.Meta):
        abstract = True

    @property
    def folder(self) -> Path:
        return settings.HOME / "store" / self.key.hex


class Counts(Stored):
    noun = "counts"
    shared_through = ("tables__owner", "tables__studies__owner", "tables__studies__colleagues")

    def open(self) -> "simcore.Counts":
        return _open_counts(self.folder)


class Table(Stored):
    noun = "table"
    shared_through = ("studies__owner", "studies__colleagues")

    counts = models.ForeignKey(Counts, models.PROTECT, null=True, related_name="tables")

    @property
    def provenance(self) -> dict[str, Any]:
        """How the table came about, for a study to keep in case the table is deleted."""
        counts = self.counts and {"name": self.counts.name, **self.counts.recipe}
        return {"table": {"name": self.name, **self.recipe}, "counts": counts}

    def open(self) -> "simcore.Table":
        return _open_table(self.folder, self.counts.folder if self.counts else None)


# Folders never change, so what was opened once stays right.
@lru_cache(maxsize=4)
def _open_counts(folder: Path) -> "simcore.Counts":
    return simcore.Counts.load(folder)


@lru_cache(maxsize=8)
def _open_table(folder: Path, counts: Path | None) -> "simcore.Table":
    return simcore.Table.load(folder, _open_counts(counts) if counts else None)
