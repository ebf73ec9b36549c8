"""Turning a frame of pairs into rows of the database."""

import os

import numpy as np
import polars as pl
from django.db.models import Max

from annotate.limits import MOST_STUDY_PAIRS
from annotate.models import Study
from simcore.errors import HeadtailError
from simcore.terms import VARIABLES

_TEXTS = ("Split", "GivenAnswer", "GivenEase", "GivenKind", "Feedback")
_DEFAULTS = dict.fromkeys(_TEXTS, "") | {"Random": True}


def variables_as_json(frame: pl.DataFrame) -> pl.Expr:
    present = [name for name in VARIABLES if name in frame and frame[name].count()]
    return pl.struct(present).struct.json_encode() if present else pl.lit("{}")


def check_pair_count(count: int) -> None:
    if count > MOST_STUDY_PAIRS:
        raise HeadtailError(
            f"{count:,} pairs are past the limit of {MOST_STUDY_PAIRS:,} per study."
        )


def new_ids(count: int) -> np.ndarray:
    # JavaScript holds whole numbers exactly up to 2**53.
    return (np.frombuffer(os.urandom(8 * count), np.uint64) >> 11).astype(np.int64)


def pair_rows(study: Study, frame: pl.DataFrame, role: str = "sample") -> pl.DataFrame:
    """Return rows for pairs that follow the study's own, sorted by id for a quick insert.

    They want no judgments, and so go to no annotator, until `running_totals.recount` has run.
    """
    first = study.pairs.filter(role=role).aggregate(last=Max("serial", default=0))["last"] + 1
    check_pair_count(first + len(frame) - 1)
    frame = frame.with_columns(
        pl.col(name).fill_null(value) if name in frame else pl.lit(value).alias(name)
        for name, value in _DEFAULTS.items()
    )
    return frame.select(
        id=new_ids(len(frame)),
        study_id=study.pk,
        role=pl.lit(role),
        serial=np.arange(first, first + len(frame)),
        head="Head",
        tail="Tail",
        split="Split",
        random="Random",
        variables=variables_as_json(frame),
        given_answer="GivenAnswer",
        given_ease="GivenEase",
        given_kind="GivenKind",
        feedback="Feedback",
        examples="Examples",
        wanted=0,
        missing=0,
        held=0,
    ).sort("id")
