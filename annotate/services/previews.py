"""What an uploaded table looks like to Headtail, before anything is stored."""

from collections.abc import Sequence
from dataclasses import dataclass
from pkgutil import resolve_name

from annotate.models import Job
from annotate.services.jobs import arguments_of
from simcore.errors import HeadtailError

SHOWN_ROWS = 10
SHOWN_LETTERS = 80
# Each task that waits as a draft, and the layout by which it reads its `path`.
_LAYOUTS = {
    "tables.import_counts": "simcore.counting.files:LAYOUT",
    "tables.import_table": "simcore.similarity.files:LAYOUT",
    "importing.import_labels": "simcore.judging.files:LAYOUT",
    "known.import_known": "annotate.services.known:LAYOUT",
}


@dataclass
class Preview:
    problem: str = ""
    file: str = ""
    read_as: str = ""
    columns: Sequence[str] = ()
    rows: Sequence[tuple[str, ...]] = ()
    ignored: Sequence[str] = ()
    lacks: Sequence[str] = ()  # columns that such a file usually fills
    total: int | None = None  # of rows, if the file was short enough to read whole


def preview_of(job: Job) -> Preview:
    import polars as pl

    from simcore.files.rows import LINE, read_rows

    layout = resolve_name(_LAYOUTS[job.task])
    try:
        given = arguments_of(job)
        rows = read_rows(given["path"], layout, given.get("encoding"), start_only=True)
    except HeadtailError as error:
        return Preview(str(error))
    filled = [n for n in (*layout.required, *layout.optional) if (rows.frame[n] != "").any()]
    first = rows.frame.head(SHOWN_ROWS)
    return Preview(
        file=rows.name,
        read_as=rows.how_read,
        columns=[LINE, *filled],
        rows=first.select(LINE, pl.col(filled).str.head(SHOWN_LETTERS)).rows(),
        ignored=rows.ignored,
        lacks=[name for name in layout.expected if name not in filled],
        total=len(rows.frame) if rows.is_whole else None,
    )
