"""What can be taken away, as frames and as files."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import polars as pl

from annotate.models import Counts, Study, Table
from annotate.services.runs.label_changes import labels_changed, result_of
from annotate.services.runs.training import run_of
from annotate.services.studies.records import records_in_parts
from annotate.services.studies.stepwise import consistent_read
from annotate.services.studies.stored_features import features_of
from simcore.files.batches import height, spooled
from simcore.files.export import format_of, save_frame
from simcore.files.streams import ending, writing
from simcore.runs.report import Result, as_latex, changed_since, rate_records
from simcore.studies.files import PAIR_COLUMNS, WORDS, pairs_frame
from simcore.studies.labels import (
    JUDGMENT_COLUMNS,
    LABEL_COLUMNS,
    Records,
    judgments_frame,
    labels_frame,
)

_OF_A_STUDY = {
    "pairs": (pairs_frame, PAIR_COLUMNS),
    "labels": (labels_frame, LABEL_COLUMNS),
    "judgments": (judgments_frame, JUDGMENT_COLUMNS),
}


@contextmanager
def rows_of(
    what: str, source: Study | Counts | Table, run: int | None = None
) -> Iterator[pl.LazyFrame]:
    if isinstance(source, Counts):
        from simcore.counts.files import counts_frame

        yield counts_frame(source.open()).lazy()
    elif isinstance(source, Table):
        from simcore.tables.files import table_frame

        yield table_frame(source.open()).lazy()
    elif what == "rates":
        yield rates_frame(result_of(run_of(source, run))).lazy()
    else:
        frame_of, columns = _OF_A_STUDY[what]
        parts = map(frame_of, _parts(source, notes=what == "judgments"))
        with ExitStack() as kept:
            with consistent_read(source):
                rows = kept.enter_context(spooled(parts))
            yield rows.select(sorted(rows.collect_schema(), key=columns.index))


def _parts(study: Study, notes: bool) -> Iterator[Records]:
    wider = features_of(study)
    for part in records_in_parts(study, notes):
        pairs = part.pairs.join(wider, on=WORDS, how="left", maintain_order="left")
        yield Records(pairs, part.judgments)


def rates_frame(result: Result) -> pl.DataFrame:
    frame = pl.DataFrame(rate_records(result), infer_schema_length=None)
    return frame.cast({pl.Null: pl.Float64})


def rates_latex(study: Study, run: int | None = None) -> bytes:
    return as_latex(result_of(run_of(study, run))).encode()


def save(
    what: str, source: Study | Counts | Table, path: Path, run: int | None = None
) -> dict[str, Any]:
    if what == "rates" and isinstance(source, Study):
        return _save_rates(source, path, run)
    return _save_rows(what, source, path, run)


def _save_rates(study: Study, path: Path, run: int | None) -> dict[str, Any]:
    done: dict[str, Any]
    if ending(path) == ".tex":
        with writing(path) as stream:
            stream.write(rates_latex(study, run))
        done = {"message": f"Wrote the rates to {path}, as LaTeX tables."}
    else:
        done = _save_rows("rates", study, path, run)
    found = run_of(study, run)
    if has_changed := labels_changed(found):
        done["message"] += f" {changed_since(found.number)}"
    return done | {"labels_changed": has_changed}


def _save_rows(
    what: str, source: Study | Counts | Table, path: Path, run: int | None
) -> dict[str, Any]:
    format_of(path)
    with rows_of(what, source, run) as rows:
        save_frame(rows, path)
        return {"rows": height(rows), "message": f"Wrote {height(rows):,} rows to {path}."}
