"""Reading a whole study out of the database, as frames."""

from collections.abc import Iterable

import polars as pl
from django.db.models import TextField
from django.db.models.functions import Cast

from annotate.models import Judgment, Ruling, Study
from annotate.services.sql import read_frame
from simcore.judging.labels import Records
from simcore.terms import VARIABLES


def records_of(study: Study, variables: Iterable[str] = VARIABLES, notes: bool = False) -> Records:
    """`notes` adds each judgment's time, duration, sequence, guidelines and lateness."""
    # Judgments first: a pair is never removed, so each of them finds its pair.
    judgments = judgments_of(study, notes=notes)
    return Records(pairs_of(study, variables), judgments)


def pairs_of(study: Study, variables: Iterable[str] = ()) -> pl.DataFrame:
    schema = pl.Struct(dict.fromkeys(variables, pl.Float64))
    columns = {
        "pair": ("id", pl.Int64),
        "serial": ("serial", pl.Int64),
        "Head": ("head", pl.String),
        "Tail": ("tail", pl.String),
        "Split": ("split", pl.String),
        "Random": ("random", pl.Boolean),
        "Wanted": ("wanted", pl.Int64),
        "GivenSense": ("given_sense", pl.String),
        "GivenEase": ("given_ease", pl.String),
        "GivenKind": ("given_kind", pl.String),
    }
    as_text = {"variables": (Cast("variables", TextField()), pl.String)} if schema.fields else {}
    pairs = read_frame(study.pairs.filter(role="sample"), columns | as_text).sort("serial")
    if as_text:
        pairs = pairs.with_columns(pl.col("variables").str.json_decode(schema)).unnest("variables")
    rulings = read_frame(
        Ruling.objects.filter(pair__study=study),
        {"pair": ("pair", pl.Int64), "Ruling": ("sense", pl.String)},
    )
    pairs = pairs.join(
        rulings.unique("pair", keep="last"), on="pair", how="left", maintain_order="left"
    )
    return pairs.with_columns(pl.col("GivenSense", "GivenEase", "GivenKind").replace("", None))


def judgments_of(study: Study, role: str = "sample", notes: bool = False) -> pl.DataFrame:
    columns = {
        "id": ("id", pl.Int64),
        "pair": ("pair", pl.Int64),
        "annotator": ("annotator", pl.Int64),
        "Sense": ("sense", pl.String),
        "Ease": ("ease", pl.String),
    }
    more = {
        "Time": (Cast("time", TextField()), pl.String),
        "Ms": ("ms", pl.Int64),
        "Sequence": ("sequence", pl.Int64),
        "Guidelines": ("guidelines", pl.Int64),
        "Late": ("late", pl.Boolean),
    }
    own = Judgment.objects.filter(annotator__study=study)
    judgments = read_frame(own, columns | more if notes else columns)
    slips = list(own.filter(slip__isnull=False).values_list("id", flat=True))
    known = study.pairs.filter(role__in=["check", "practice"] if role == "sample" else [role])
    is_known = pl.col("pair").is_in(list(known.values_list("id", flat=True)))
    annotators = read_frame(
        study.annotators.all(),
        {
            "annotator": ("id", pl.Int64),
            "Annotator": ("name", pl.String),
            "Kind": ("kind", pl.String),
            "Excluded": ("excluded", pl.Boolean),
        },
    )
    judgments = judgments.filter(~is_known if role == "sample" else is_known).join(
        annotators, on="annotator"
    )
    if notes:
        # Both databases print UTC, to the second or finer.
        judgments = judgments.with_columns(
            pl.col("Time").str.slice(0, 19).str.replace(" ", "T") + "Z"
        )
    return judgments.with_columns(
        pl.col("Ease").replace("", None), Slip=pl.col("id").is_in(slips)
    ).sort("id")
