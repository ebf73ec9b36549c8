"""What can be taken away, as frames and as files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl

from annotate.models import Counts, Study, Table
from annotate.services.labelling.records import records_in_parts
from annotate.services.results.runs import run_of
from annotate.services.results.wider import stored_wider
from simcore.files.batches import height, spooled
from simcore.files.export import format_of, save_frame
from simcore.files.streams import ending, writing
from simcore.judging.files import WORDS
from simcore.judging.labels import (
    JUDGMENT_COLUMNS,
    LABEL_COLUMNS,
    Records,
    judgments_frame,
    labels_frame,
)
from simcore.learning.report import Result, as_latex, rate_records

_OF_A_STUDY = {
    "labels": (labels_frame, LABEL_COLUMNS),
    "judgments": (judgments_frame, JUDGMENT_COLUMNS),
}


@contextmanager
def rows_of(
    what: str, source: Study | Counts | Table, run: int | None = None
) -> Iterator[pl.LazyFrame]:
    if isinstance(source, Counts):
        from simcore.counting.files import counts_frame

        yield counts_frame(source.open()).lazy()
    elif isinstance(source, Table):
        from simcore.similarity.files import table_frame

        yield table_frame(source.open()).lazy()
    elif what == "rates":
        yield rates_frame(run_of(source, run).result).lazy()
    else:
        frame_of, columns = _OF_A_STUDY[what]
        with spooled(map(frame_of, _parts(source, notes=what == "judgments"))) as rows:
            yield rows.select(sorted(rows.collect_schema(), key=columns.index))


def _parts(study: Study, notes: bool) -> Iterator[Records]:
    wider = stored_wider(study)
    for part in records_in_parts(study, notes):
        pairs = part.pairs.join(wider, on=WORDS, how="left", maintain_order="left")
        yield Records(pairs, part.judgments)


def rates_frame(result: Result) -> pl.DataFrame:
    frame = pl.DataFrame(rate_records(result), infer_schema_length=None)
    return frame.cast({pl.Null: pl.Float64})


def rates_latex(study: Study, run: int | None = None) -> bytes:
    return as_latex(run_of(study, run).result).encode()


def save(
    what: str, source: Study | Counts | Table, path: Path, run: int | None = None
) -> dict[str, Any]:
    if what == "rates" and isinstance(source, Study) and ending(path) == ".tex":
        with writing(path) as stream:
            stream.write(rates_latex(source, run))
        return {"message": f"Wrote the rates to {path}, as LaTeX tables."}
    format_of(path)
    with rows_of(what, source, run) as rows:
        save_frame(rows, path)
        return {"rows": height(rows), "message": f"Wrote {height(rows):,} rows to {path}."}
