"""What an uploaded table looks like to Headtail, before anything is stored."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from annotate.models import Job
from annotate.services.background.jobs import arguments_of
from simcore.errors import HeadtailError
from simcore.terms import WIDER

if TYPE_CHECKING:
    from simcore.files.rows import Layout

SHOWN_ROWS = 10
SHOWN_LETTERS = 80
# Each task that waits as a draft, and the layout by which it reads its `path`.
# The task that imports gold standards has one for each kind.
_LAYOUTS = {
    "evaluation.golds.import_gold associations": "simcore.evaluation.associations:LAYOUT",
    "evaluation.golds.import_gold ratings": "simcore.evaluation.ratings:LAYOUT",
    "building.tables.import_counts": "simcore.counting.files:LAYOUT",
    "building.tables.import_table": "simcore.similarity.files:LAYOUT",
    "labelling.importing.import_labels": "simcore.judging.files:LAYOUT",
    "labelling.known.import_known": "annotate.services.labelling.known:LAYOUT",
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
    try:
        given = arguments_of(job)
        task = (
            f"{job.task} {given['kind']}"
            if job.task == "evaluation.golds.import_gold"
            else job.task
        )
        paths = given.get("paths") or [given["path"]]
        if task == "evaluation.golds.import_gold wordnet":
            return _of_wordnet(paths)
        return _of_table(paths[0], resolve_name(_LAYOUTS[task]), given.get("encoding"))
    except HeadtailError as error:
        return Preview(str(error))


def _of_table(path: Path, layout: "Layout", encoding: str | None) -> Preview:
    import polars as pl

    from simcore.files.rows import LINE, read_rows
    from simcore.judging.bundle import unbundled
    from simcore.judging.labels import VOTES

    with unbundled(path) as (source, _):
        rows = read_rows(source, layout, encoding, start_only=True)
    shown = (name for name in (*layout.required, *layout.optional) if name not in WIDER)
    filled = [name for name in shown if (rows.frame[name] != "").any()]
    first = rows.frame.head(SHOWN_ROWS)
    return Preview(
        file=rows.name,
        read_as=rows.how_read,
        columns=[LINE, *filled],
        rows=first.select(LINE, pl.col(filled).str.head(SHOWN_LETTERS)).rows(),
        ignored=[name for name in rows.ignored if name not in VOTES],
        lacks=[name for name in layout.expected if name not in filled],
        total=len(rows.frame) if rows.is_whole else None,
    )


def _of_wordnet(sources: Sequence[Path | str]) -> Preview:
    """A source that is no path names an installed lexicon."""
    from simcore.evaluation.lmf import Opening, opening_of

    rows = [
        opening_of(one) if isinstance(one, Path) else Opening("installed", one, "", "", "", "")
        for one in sources[:SHOWN_ROWS]
    ]
    return Preview(
        file="the wordnet",
        read_as="WN-LMF",
        columns=[name.replace("_", " ") for name in Opening._fields],
        rows=[tuple(cell[:SHOWN_LETTERS] for cell in row) for row in rows],
    )
