"""What can be taken away, as frames and as files."""

from pathlib import Path
from typing import Any

import polars as pl

from annotate.models import Counts, Study, Table
from annotate.services.records import records_of
from annotate.services.runs import run_of
from annotate.services.wider import with_wider
from simcore.files.export import format_of, save_frame
from simcore.files.streams import ending, writing
from simcore.judging.labels import Records, judgments_frame, labels_frame
from simcore.learning.report import Result, as_latex, rate_records


def frame_of(what: str, source: Study | Counts | Table, run: int | None = None) -> pl.DataFrame:
    if isinstance(source, Counts):
        from simcore.counting.files import counts_frame

        return counts_frame(source.open())
    if isinstance(source, Table):
        from simcore.similarity.files import table_frame

        return table_frame(source.open())
    if what == "rates":
        return rates_frame(run_of(source, run).result)
    records = records_of(source, notes=what == "judgments")
    records = Records(with_wider(source, records.pairs), records.judgments)
    return labels_frame(records) if what == "labels" else judgments_frame(records)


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
    save_frame(frame := frame_of(what, source, run), path)
    return {"rows": len(frame), "message": f"Wrote {len(frame):,} rows to {path}."}
