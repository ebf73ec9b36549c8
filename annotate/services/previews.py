"""What an uploaded table looks like to Headtail, before anything is stored."""

from dataclasses import dataclass, field
from importlib import import_module

from annotate.models import Job
from annotate.services.jobs import arguments_of
from simcore.errors import HeadtailError

SHOWN_ROWS = 10
_LAYOUTS = {
    "tables.import_counts": "simcore.counting.files",
    "tables.import_table": "simcore.similarity.files",
    "importing.import_labels": "simcore.judging.files",
    "known.import_known": "annotate.services.known",
}


@dataclass
class Preview:
    problem: str = ""
    file: str = ""
    read_as: str = ""
    columns: list[str] = field(default_factory=list)
    rows: list[tuple[str, ...]] = field(default_factory=list)


def preview_of(job: Job) -> Preview:
    from simcore.files.rows import LINE, read_rows

    layout = import_module(_LAYOUTS[job.task]).LAYOUT
    try:
        given = arguments_of(job)
        rows = read_rows(given["path"], layout, given.get("encoding"))
    except HeadtailError as error:
        return Preview(str(error))
    first = rows.frame.head(SHOWN_ROWS)
    columns = [
        LINE,
        *(name for name in (*layout.required, *layout.optional) if (first[name] != "").any()),
    ]
    return Preview("", rows.name, rows.how_read, columns, first.select(columns).rows())
