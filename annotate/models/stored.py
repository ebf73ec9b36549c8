"""Counts, vectors and tables. Rows hold names and recipes; the numbers lie in the data folder."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import models

import simcore
from annotate.models.work import Work
from simcore.errors import HeadtailError


class Stored(Work):
    key = models.UUIDField(default=uuid.uuid4, unique=True)
    report = models.JSONField(default=dict)

    class Meta(Work.Meta):
        abstract = True

    @classmethod
    def unused_name(cls, wanted: str, owner: Any) -> str:
        """Return the wanted name, shortened if need be, and with a number if it is taken."""
        taken = set(cls.sharing_names_with(owner).values_list("name", flat=True))
        tried = (f"{wanted[:58]}-{n}" if n > 1 else wanted[:58] for n in count(1))
        return next(name for name in tried if name not in taken)

    @property
    def folder(self) -> Path:
        return settings.HOME / "store" / self.key.hex

    @contextmanager
    def _by_name(self) -> Iterator[None]:
        """Add the name to errors about the folder, since users know only the name."""
        try:
            yield
        except HeadtailError as error:
            named = f"The folder of the {self.noun} {self} (store/{self.key.hex})"
            raise HeadtailError(str(error).replace(str(self.folder), named)) from None


class Counts(Stored):
    noun = "counts"
    shared_through = ("tables__owner", "tables__studies__owner", "tables__studies__colleagues")

    def open(self) -> "simcore.Counts":
        with self._by_name():
            return _open_counts(self.folder)


class Vectors(Stored):
    noun = "vectors"
    shared_through = Counts.shared_through

    def open(self) -> "simcore.Vectors":
        with self._by_name():
            return _open_vectors(self.folder)


class Table(Stored):
    noun = "table"
    shared_through = ("studies__owner", "studies__colleagues")

    counts = models.ForeignKey(Counts, models.PROTECT, null=True, related_name="tables")
    vectors = models.ForeignKey(Vectors, models.PROTECT, null=True, related_name="tables")

    @property
    def is_from_counts(self) -> bool:
        """Whether the scores were computed from the counts, which then explain them."""
        return "measure" in self.recipe and not self.vectors_id

    @property
    def provenance(self) -> dict[str, Any]:
        """How the table came about, for a study to keep in case the table is deleted."""
        counts = self.counts and {"name": self.counts.name, **self.counts.recipe}
        provenance = {"table": {"name": self.name, **self.recipe}, "counts": counts}
        if self.vectors:
            provenance["vectors"] = {"name": self.vectors.name, **self.vectors.recipe}
        return provenance

    def open(self) -> "simcore.Table":
        counts = self.counts.open() if self.counts else None
        vectors = self.vectors.open() if self.vectors else None
        with self._by_name():
            return _open_table(self.folder, counts, vectors)


# Folders never change, so what was opened once stays right.
@lru_cache(maxsize=8)
def _open_counts(folder: Path) -> "simcore.Counts":
    return simcore.Counts.load(folder)


@lru_cache(maxsize=8)
def _open_vectors(folder: Path) -> "simcore.Vectors":
    return simcore.Vectors.load(folder)


@lru_cache(maxsize=8)
def _open_table(
    folder: Path, counts: "simcore.Counts | None", vectors: "simcore.Vectors | None"
) -> "simcore.Table":
    return simcore.Table.load(folder, counts, vectors)
