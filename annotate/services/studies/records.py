"""Reading a whole study out of the database, as frames."""

from collections.abc import Iterable, Iterator
from typing import Any

import polars as pl
from django.db.models import Exists, Max, OuterRef, QuerySet, TextField
from django.db.models.functions import Cast

from annotate.models import Judgment, Pair, Ruling, Slip, Study
from annotate.services.sql import read_frame
from annotate.services.studies.kept_rows import kept_rows_of
from annotate.services.studies.stepwise import consistent_read
from simcore.files.batches import BATCH
from simcore.studies.labels import Records, senses_of
from simcore.terms import VARIABLES

Columns = dict[str, tuple[Any, Any]]
_PAIR: Columns = {
    "pair": ("id", pl.Int64),
    "serial": ("serial", pl.Int64),
    "Head": ("head", pl.String),
    "Tail": ("tail", pl.String),
    "Split": ("split", pl.String),
    "Random": ("random", pl.Boolean),
    "Wanted": ("wanted", pl.Int64),
    "GivenAnswer": ("given_answer", pl.String),
    "GivenEase": ("given_ease", pl.String),
    "GivenKind": ("given_kind", pl.String),
}
_ANSWER: Columns = {
    "id": ("id", pl.Int64),
    "pair": ("pair", pl.Int64),
    "annotator": ("annotator", pl.Int64),
    "Answer": ("answer", pl.String),
    "Ease": ("ease", pl.String),
    "Ms": ("ms", pl.Int64),
    "Sequence": ("sequence", pl.Int64),
    "Revoked": ("revoked", pl.Boolean),
}
_NOTES: Columns = {
    "Time": (Cast("time", TextField()), pl.String),
    "Guidelines": ("guidelines", pl.Int64),
    "Late": ("late", pl.Boolean),
}
_ANNOTATOR: Columns = {
    "annotator": ("id", pl.Int64),
    "Annotator": ("name", pl.String),
    "Kind": ("kind", pl.String),
    "Excluded": ("excluded", pl.Boolean),
}


def records_of(study: Study, variables: Iterable[str] = VARIABLES, notes: bool = False) -> Records:
    """`notes` adds each judgment's time, guidelines and lateness."""
    with consistent_read(study):
        pairs = _with_rulings(study, _read_pairs(study.sampled_pairs, variables))
        judgments = _described(study, _read_judgments(_own_judgments(study), notes))
        return Records(pairs, judgments, study.question)


def records_in_parts(study: Study, notes: bool) -> Iterator[Records]:
    """As `records_of`, a batch of pairs at a time. Call it inside `consistent_read`."""
    sampled = study.sampled_pairs
    for first in range(1, sampled.aggregate(last=Max("serial", default=1))["last"] + 1, BATCH):
        chosen = sampled.filter(serial__range=(first, first + BATCH - 1))
        pairs = _with_rulings(study, _read_pairs(chosen, VARIABLES))
        judgments = _read_judgments(Judgment.objects.filter(pair__in=chosen), notes)
        yield Records(pairs, _described(study, judgments), study.question)


def votes_of(study: Study) -> Records:
    """As `records_of` without variables. After the first call, it reads only what is new."""
    kept = kept_rows_of(study)
    with consistent_read(study):
        pairs = kept.pairs(lambda: _read_pairs(study.sampled_pairs))
        judgments = kept.judgments(_own_judgments(study), _read_judgments)
        return Records(_with_rulings(study, pairs), _described(study, judgments), study.question)


def pairs_of(study: Study, variables: Iterable[str] = ()) -> pl.DataFrame:
    with consistent_read(study):
        return _with_rulings(study, _read_pairs(study.sampled_pairs, variables))


def judgments_of(study: Study) -> pl.DataFrame:
    """The judgments of sampled pairs, in the order they came."""
    with consistent_read(study):
        return _described(study, _read_judgments(_own_judgments(study)))


def rulings_frame(study: Study) -> pl.DataFrame:
    """Every ruling that was ever made, as pair and Ruling, in order. A withdrawal is empty."""
    columns = {"id": ("id", pl.Int64), "pair": ("pair", pl.Int64), "Ruling": ("answer", pl.String)}
    return read_frame(Ruling.of_study(study), columns).sort("id").drop("id")


def _read_pairs(chosen: QuerySet[Pair], variables: Iterable[str] = ()) -> pl.DataFrame:
    given = pl.col("GivenAnswer", "GivenEase", "GivenKind").replace("", None)
    schema = pl.Struct(dict.fromkeys(variables, pl.Float64))
    if not schema.fields:
        return read_frame(chosen, _PAIR).with_columns(given).sort("serial")
    text = {"variables": (Cast("variables", TextField()), pl.String)}
    # Ordering makes `read_frame` fetch row by row. The variables are too large for one array.
    pairs = read_frame(chosen.order_by("serial"), _PAIR | text).with_columns(given)
    # Decoding takes several times the text's memory, so it goes a batch at a time.
    texts = pairs.drop_in_place("variables")
    starts = range(0, max(len(texts), 1), BATCH)
    values = pl.concat(texts.slice(start, BATCH).str.json_decode(schema) for start in starts)
    return pairs.hstack(values.struct.unnest())


def _with_rulings(study: Study, pairs: pl.DataFrame) -> pl.DataFrame:
    # An empty ruling withdraws the one before it.
    standing = rulings_frame(study).unique("pair", keep="last").filter(pl.col("Ruling") != "")
    return pairs.join(standing, on="pair", how="left", maintain_order="left")


def _own_judgments(study: Study) -> QuerySet[Judgment]:
    return Judgment.objects.filter(annotator__in=study.annotators.values("id"))


def _read_judgments(chosen: QuerySet[Judgment], notes: bool = False) -> pl.DataFrame:
    """Read the judgments' own columns, which never change, in the order of their ids."""
    judgments = read_frame(chosen, _ANSWER | _NOTES if notes else _ANSWER)
    if notes:
        # Both databases print UTC, to the second or finer.
        judgments = judgments.with_columns(
            pl.col("Time").str.slice(0, 19).str.replace(" ", "T") + "Z"
        )
    return judgments.with_columns(pl.col("Answer", "Ease").replace("", None)).sort("id")


def _described(study: Study, judgments: pl.DataFrame) -> pl.DataFrame:
    """Leave out practice and check pairs, and add what can change: slips, annotators and Sense."""
    # Slips are few. With a join, SQLite would look for one under each of the study's judgments.
    is_own = Exists(Judgment.objects.filter(pk=OuterRef("judgment"), annotator__study=study))
    slips = list(Slip.objects.filter(is_own).values_list("pk", flat=True))
    known = list(study.control_pairs.values_list("id", flat=True))
    annotators = read_frame(study.annotators.order_by(), _ANNOTATOR)
    judgments = judgments.filter(~pl.col("pair").is_in(known))
    judgments = judgments.join(annotators, on="annotator", how="left", maintain_order="left")
    return judgments.with_columns(
        senses_of(judgments["Answer"], study.question),
        Slip=pl.col("id").is_in(slips),
        Skipped=pl.col("Answer").is_null(),
    )
