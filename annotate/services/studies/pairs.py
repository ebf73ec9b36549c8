"""Putting pairs into a study."""

import os

import numpy as np
import polars as pl
from django.db.models import F, Max

from annotate.limits import MOST_STUDY_PAIRS
from annotate.models import Pair, Study, UnfinishedImport
from annotate.services.sql import insert_frame
from simcore.errors import HeadtailError

_DEFAULTS = {
    "Split": "",
    "Random": True,
    "GivenSense": "",
    "GivenEase": "",
    "GivenKind": "",
    "Feedback": "",
}
# Multiples of the golden ratio fall evenly on [0, 1), so any stretch of serials gives its share.
_GOLDEN = 0.6180339887498949


def wanted_for(study: Study, serials: np.ndarray) -> np.ndarray:
    """How many judgments each pair should get. A larger share keeps the pairs of a smaller one."""
    return np.where(serials * _GOLDEN % 1 < study.overlap_share, study.overlap, 1)


def as_json(frame: pl.DataFrame, variables: list[str]) -> pl.Expr:
    present = [name for name in variables if name in frame and frame[name].count()]
    return pl.struct(present).struct.json_encode() if present else pl.lit("{}")


def check_pair_count(count: int) -> None:
    if count > MOST_STUDY_PAIRS:
        raise HeadtailError(f"{count:,} pairs are past the limit of {MOST_STUDY_PAIRS:,} a study.")


def new_ids(count: int) -> np.ndarray:
    # JavaScript holds whole numbers exactly up to 2**53.
    return (np.frombuffer(os.urandom(8 * count), np.uint64) >> 11).astype(np.int64)


def pair_rows(
    study: Study, frame: pl.DataFrame, variables: list[str], role: str = "sample"
) -> pl.DataFrame:
    """Return the database's rows for pairs that are to follow the study's own, in this order."""
    first = study.pairs.filter(role=role).aggregate(last=Max("serial", default=0))["last"] + 1
    check_pair_count(first + len(frame) - 1)
    serials = np.arange(first, first + len(frame))
    wanted = wanted_for(study, serials) if role == "sample" else np.zeros_like(serials)
    frame = frame.with_columns(
        pl.col(name).fill_null(value) if name in frame else pl.lit(value).alias(name)
        for name, value in _DEFAULTS.items()
    )
    return frame.select(
        id=new_ids(len(frame)),
        study_id=study.pk,
        role=pl.lit(role),
        serial=serials,
        head="Head",
        tail="Tail",
        split="Split",
        random="Random",
        variables=as_json(frame, variables),
        given_sense="GivenSense",
        given_ease="GivenEase",
        given_kind="GivenKind",
        feedback="Feedback",
        wanted=wanted,
        missing=wanted,
        held=0,
    )


def add_pairs(
    study: Study, frame: pl.DataFrame, variables: list[str], role: str = "sample"
) -> pl.Series:
    """Insert pairs inside `sql.locked_study`, and return their ids in the frame's order."""
    UnfinishedImport.refuse_for(study)
    rows = pair_rows(study, frame, variables, role)
    insert_frame(Pair, rows.sort("id"))
    Study.objects.filter(pk=study.pk).update(
        open_pairs=F("open_pairs") + (rows["missing"] > 0).sum(),
        open_places=F("open_places") + rows["missing"].sum(),
    )
    study.refresh_from_db(fields=["open_pairs", "open_places"])
    return rows["id"].alias("pair")
