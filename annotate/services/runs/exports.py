"""What can be taken away, as frames and as files."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from annotate.models import Counts, Run, Study, Table
from annotate.services.runs.label_changes import labels_changed
from annotate.services.runs.training import run_of
from annotate.services.studies.examples import with_example_columns
from annotate.services.studies.population import stored_pairs, with_draw_columns
from annotate.services.studies.records import records_in_parts
from annotate.services.studies.stepwise import consistent_read
from annotate.services.studies.stored_features import features_of
from simcore.counts.files import counts_frame
from simcore.files.batches import height, spooled
from simcore.files.export import format_of, save_frame
from simcore.files.streams import ending, writing
from simcore.results import Result
from simcore.runs.report import as_latex, changed_since, rate_records
from simcore.studies.draw_columns import draw_columns_in
from simcore.studies.files import PAIR_COLUMNS, WORDS, pairs_frame
from simcore.studies.labels import (
    JUDGMENT_COLUMNS,
    LABEL_COLUMNS,
    Records,
    judgments_frame,
    labels_frame,
)
from simcore.tables.files import table_frame
from simcore.terms import features_in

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
        yield counts_frame(source.open()).lazy()
    elif isinstance(source, Table):
        yield table_frame(source.open()).lazy()
    elif what == "rates":
        yield rates_frame(found := run_of(source, run), labels_changed(found)).lazy()
    else:
        frame_of, columns = _OF_A_STUDY[what]
        with ExitStack() as kept:
            with consistent_read(source):
                # With one table, Rank says the same, and the chances are all but equal.
                drawn = stored_pairs(source) if source.drawn_from.count() > 1 else None
                parts = (with_draw_columns(frame_of(part), drawn) for part in _parts(source, what))
                rows = kept.enter_context(spooled(parts))
            names = rows.collect_schema().names()
            usual = [name for name in columns if name in names]
            features = [name for name in features_in(names) if name not in usual]
            yield rows.select(*usual, *features, *draw_columns_in(names))


def _parts(study: Study, what: str) -> Iterator[Records]:
    features = features_of(study)
    for part in records_in_parts(study, notes=what == "judgments"):
        pairs = part.pairs.join(features, on=WORDS, how="left", maintain_order="left")
        if what == "pairs":
            pairs = with_example_columns(study, pairs)
        yield Records(pairs, part.judgments, part.question)


def rates_frame(run: Run, outdated: bool = False) -> pl.DataFrame:
    frame = pl.DataFrame(list(rate_records(run.report, outdated)), infer_schema_length=None)
    return frame.cast({pl.Null: pl.Float64})


def rates_latex(run: Run) -> bytes:
    return as_latex(run.report, labels_changed(run)).encode()


@dataclass(frozen=True)
class Saved(Result):
    """What an export wrote. A field that does not apply to it is None, and not among its keys."""

    rows: int | None
    message: str
    labels_changed: bool | None = None

    def __iter__(self) -> Iterator[str]:
        return (key for key in super().__iter__() if getattr(self, key) is not None)


def save(what: str, source: Study | Counts | Table, path: Path, run: int | None = None) -> Saved:
    found = run_of(source, run) if what == "rates" and isinstance(source, Study) else None
    if found and ending(path) == ".tex":
        with writing(path) as stream:
            stream.write(rates_latex(found))
        n, message = None, f"Wrote the rates to {path}, as LaTeX tables."
    else:
        format_of(path)
        with rows_of(what, source, run) as rows:
            save_frame(rows, path)
            n = height(rows)
        message = f"Wrote {n:,} rows to {path}."
    if found and labels_changed(found):
        return Saved(n, f"{message} {changed_since(found.number)}", labels_changed=True)
    return Saved(n, message, labels_changed=False if found else None)
