"""Storing work that has both a row and a folder."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from annotate.models.stored import Stored
from annotate.services.maintenance.cleanup import unsettled
from simcore.progress import Progress

S = TypeVar("S", bound=Stored)


def keep(row: S, save: Callable[[Path], None], progress: Progress) -> S:
    """The folder comes first, so that no row ever points to less than a whole one."""
    progress("Saving", 0)
    with unsettled(row):
        save(row.folder)
        progress("Saving", 1)
        row.free_name(row.name, row.owner)
        row.save()
    return row
