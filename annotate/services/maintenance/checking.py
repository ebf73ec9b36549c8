"""Finding stored work whose files are missing or damaged."""

from collections.abc import Iterator

import simcore
from annotate.models import Counts, Gold, Table, Vectors
from simcore.errors import HeadtailError


def damaged_work() -> Iterator[str]:
    """Yield the kind and name of all stored work that cannot be opened."""
    for model in (Counts, Vectors, Table, Gold):
        for row in model.objects.defer("report"):
            try:
                _read_files(row)
            except (HeadtailError, OSError, EOFError, LookupError, ValueError):
                yield f"{row.noun} {row}"


def _read_files(row: Counts | Vectors | Table | Gold) -> None:
    """Loading opens every file of a folder, and fails on one that is cut short.

    The `open` methods of the rows would not do, since they remember earlier results.
    """
    from simcore.features.spaces import Spaces

    if isinstance(row, Counts):
        simcore.Counts.load(row.folder)
        for folder in row.folder.glob("spaces-*"):
            if not folder.suffix:  # The others are locks and drafts.
                Spaces.load(folder)
    elif isinstance(row, Vectors):
        simcore.Vectors.load(row.folder)
    elif isinstance(row, Table):
        simcore.Table.load(row.folder)
    else:
        row.open()
