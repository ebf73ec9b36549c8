"""A study's stored additional features."""

import io
from collections.abc import Iterator

import polars as pl

from annotate.models import Study
from annotate.services.sql import locked_study
from simcore.studies.files import WORDS
from simcore.terms import features_in

BATCH = 50_000  # pairs in a row of the database, and so in a transaction


def features_of(study: Study) -> pl.DataFrame:
    """Head, Tail and the additional features that the study has stored."""
    batches = [unpacked(data) for data in study.wider_variables.values_list("pairs", flat=True)]
    if not batches:
        return pl.DataFrame(schema=dict.fromkeys(WORDS, pl.String))
    stored = pl.concat(batches, how="diagonal")
    if len(batches) > 1:
        stored = stored.group_by(WORDS).agg(pl.all().first(ignore_nulls=True))
    return stored.select(*WORDS, *features_in(stored.columns))


def with_features(study: Study, pairs: pl.DataFrame) -> pl.DataFrame:
    return pairs.join(features_of(study), on=WORDS, how="left", maintain_order="left")


def new_features(study: Study, pairs: pl.DataFrame) -> Iterator[bytes]:
    """Yield, in batches, the pairs' additional features that the study lacks. Rows may repeat."""
    names = [name for name in features_in(pairs.columns) if pairs[name].count()]
    if not names:
        return
    pairs = pairs.group_by(WORDS, maintain_order=True).agg(pl.col(names).first(ignore_nulls=True))
    known = with_features(study, pairs.select(WORDS))
    news = (pairs[n].is_not_null() & (known[n].is_null() if n in known else True) for n in names)
    for batch in pairs.select(*WORDS, *names).filter(pl.any_horizontal(news)).iter_slices(BATCH):
        yield packed(batch)


def replace_features(study: Study, pairs: pl.DataFrame) -> None:
    """Store these columns in place of all their stored values, unless they are the same."""
    stored = with_features(study, pairs.select(WORDS))
    if all(column.name in stored and column.equals(stored[column.name]) for column in pairs):
        return
    names, batches = features_in(pairs.columns), list(map(packed, pairs.iter_slices(BATCH)))
    with locked_study(study.pk):
        for row in study.wider_variables.all():
            if (schema := pl.read_parquet_schema(io.BytesIO(row.pairs)).keys()) & names:
                if features_in(rest := [name for name in schema if name not in names]):
                    row.pairs = packed(unpacked(row.pairs, rest))
                    row.save()
                else:
                    row.delete()
        for batch in batches:
            study.wider_variables.create(pairs=batch)


def packed(frame: pl.DataFrame) -> bytes:
    frame.write_parquet(file := io.BytesIO())
    return file.getvalue()


def unpacked(data: bytes | memoryview, columns: list[str] | None = None) -> pl.DataFrame:
    return pl.read_parquet(io.BytesIO(data), columns=columns)
