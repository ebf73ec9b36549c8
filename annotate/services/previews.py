"""What an uploaded table looks like to Headtail, before anything is stored."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from annotate.models import Job
from annotate.services.jobs.queue import arguments_of
from annotate.services.studies import control_pairs
from annotate.services.studies.importing import check_import
from simcore.counts import files as count_files
from simcore.errors import HeadtailError
from simcore.evaluation.kinds import FILE_KINDS
from simcore.evaluation.lmf import Opening, opening_of
from simcore.files.headers import NoHeader
from simcore.files.rows import LINE, Layout, Rows, read_rows
from simcore.studies.files import FLAGS
from simcore.tables import files as table_files
from simcore.terms import features_in

SHOWN_ROWS = 10
SHOWN_LETTERS = 80


@dataclass
class Preview:
    problem: str = ""
    file: str = ""
    read_as: str = ""
    columns: Sequence[str] = ()
    rows: Sequence[tuple[str, ...]] = ()
    ignored: Sequence[str] = ()
    remark: str = ""  # what the import will make of the rows
    total: int | None = None  # of rows, if the file was short enough to read whole
    has_header: bool | None = None  # unknown if the file could not be read
    asks_about_header: bool = False


def preview_of(job: Job) -> Preview:
    """Run the import's own checks on the start of the file."""
    header = None
    try:
        given = arguments_of(job)
        header = given.get("header")
        preview = _PREVIEWS[job.task](given)
    except HeadtailError as error:
        is_in_doubt = header is not None or isinstance(error, NoHeader)
        preview = Preview(str(error), has_header=header, asks_about_header=is_in_doubt)
    return replace(preview, asks_about_header=False) if job.task == _CONTROL_PAIRS else preview


def set_header(job: Job, header: bool | None) -> None:
    """Record whether the first row of a draft's file is a header. None leaves it to the reader."""
    if job.task in _PREVIEWS and job.task != _CONTROL_PAIRS:
        arguments = job.arguments | {"header": {"value": header}}
        Job.objects.filter(pk=job.pk, state=Job.State.DRAFT).update(arguments=arguments)


def _shown(rows: Rows, remark: str = "") -> Preview:
    columns = rows.frame.drop(*features_in(rows.frame.columns), *rows.others, strict=False)
    texts = columns.select(pl.all().cast(pl.String).fill_null(""))
    filled = [column.name for column in texts if (column != "").any()]
    return Preview(
        file=rows.name,
        read_as=rows.how_read,
        columns=filled,
        rows=texts.head(SHOWN_ROWS).select(pl.col(filled).str.head(SHOWN_LETTERS)).rows(),
        ignored=rows.ignored,
        remark=remark,
        total=rows.frame[LINE].n_unique() if rows.is_whole else None,
        has_header=bool(rows.spelling),
        asks_about_header=rows.header_is_in_doubt,
    )


def _start_of(given: dict[str, Any], layout: Layout) -> Rows:
    encoding, header = given.get("encoding"), given.get("header")
    return read_rows(given["path"], layout, encoding, header, start_only=True)


def _of_counts(given: dict[str, Any]) -> Preview:
    rows = _start_of(given, count_files.LAYOUT)
    count_files.check_counts(replace(rows))
    return _shown(rows)


def _of_table(given: dict[str, Any]) -> Preview:
    rows = _start_of(given, table_files.LAYOUT)
    return _shown(rows, table_files.first_list_of(rows, given.get("better")))


def _of_labels(given: dict[str, Any]) -> Preview:
    rows = check_import(**given, start_only=True)
    usual = [name for name, default in FLAGS.items() if (rows.frame[name] == default).all()]
    rows.frame = rows.frame.drop(usual)
    answers = "Sense" if "Sense" in rows.frame else "Answer"
    unlabelled = f"These rows have no {answers}, so they come in as pairs to be labelled."
    return _shown(rows, unlabelled if rows.frame[answers].is_null().all() else "")


def _of_control_pairs(given: dict[str, Any]) -> Preview:
    question = given["study"].question
    return _shown(control_pairs.read_control_pairs(given["path"], question, start_only=True))


def _of_gold(given: dict[str, Any]) -> Preview:
    kind, paths = FILE_KINDS[given["kind"]], given["paths"]
    if not kind.is_table:
        return _of_wordnet(paths)
    encoding, header = given.get("encoding"), given.get("header")
    return _shown(kind.rows_reader(paths[0], encoding, header, start_only=True))


def _of_wordnet(sources: Sequence[Path | str]) -> Preview:
    """A source that is no path names an installed lexicon."""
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


_CONTROL_PAIRS = Job.Task.IMPORT_CONTROL_PAIRS  # Their file always has a header.
# Each task that waits as a draft.
_PREVIEWS: dict[str, Callable[[dict[str, Any]], Preview]] = {
    Job.Task.IMPORT_COUNTS: _of_counts,
    Job.Task.IMPORT_TABLE: _of_table,
    Job.Task.IMPORT_GOLD: _of_gold,
    Job.Task.IMPORT_LABELS: _of_labels,
    _CONTROL_PAIRS: _of_control_pairs,
}
