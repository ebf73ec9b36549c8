"""How far annotators agree, beyond chance. A coefficient that is undefined is None."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NotRequired, TypedDict, cast

import numpy as np
import polars as pl

from simcore.results import Result
from simcore.studies import coefficients
from simcore.studies.labels import BY_MODEL, is_peer, valid
from simcore.studies.questions import SENSE, Answer, Question

RESAMPLES = 2000
# Cohen's κ has a value for each two annotators, so a large crowd would give millions of them.
MOST_COMPARED = 300
MOST_KAPPAS = MOST_COMPARED**2 // 2
_EASE = Question("Ease", (Answer("unsure", "Unsure"), Answer("sure", "Sure", good=True)))


class CohenKappa(TypedDict):
    """Two annotators, compared on `n` pairs. It is a dict because there may be very many."""

    a: str
    b: str
    n: int
    observed: float
    kappa: float | None
    weighted_kappa: NotRequired[float | None]  # on a scale, with quadratic weights


@dataclass(frozen=True)
class Coefficients(Result):
    """Agreement on one column, in the pairs that have at least two judgments."""

    level: str
    answers: tuple[str, ...]
    alpha: float | None  # Krippendorff's α, at that level
    alpha_interval: list[float] | None  # its 95% bootstrap interval
    fleiss: float | None
    observed: float | None
    pairs: int
    judgments: int
    # How often two judgments of one pair gave each two of the answers. The table is symmetric.
    confusions: list[list[int]]
    cohen: list[CohenKappa]
    cohen_left_out: int  # the number of annotators past `MOST_COMPARED`


@dataclass(frozen=True)
class Agreement(Result):
    answer: Coefficients
    sense: Coefficients
    ease: Coefficients


@dataclass(frozen=True)
class AgreementReport(Agreement):
    """Agreement among people or, if only models have judged, among the models."""

    model_labelled: bool
    # These two are set, and are keys, only if both people and models have judged.
    models: Agreement | None = None
    with_models: dict[str, list[CohenKappa]] | None = None  # each person (a) with each model (b)

    def __iter__(self) -> Iterator[str]:
        return (key for key in super().__iter__() if getattr(self, key) is not None)


def report(judgments: pl.DataFrame, seed: int = 0, question: Question = SENSE) -> AgreementReport:
    """Measure agreement among people, and separately their agreement with models."""
    peers, models = judgments.filter(is_peer()), valid(judgments).filter(BY_MODEL)
    only_models = bool(peers.select(BY_MODEL.any()).item())
    found = agreement(peers, seed, question)
    if only_models or models.is_empty():
        return AgreementReport(**found, model_labelled=only_models)
    with_models = {
        column.lower(): cohen_kappas(
            _places(peers, column, asked), asked, _places(models, column, asked)
        )
        for column, asked in (("Answer", question), ("Sense", SENSE), ("Ease", _EASE))
    }
    among_models = agreement(models, seed, question)
    return AgreementReport(
        **found, model_labelled=False, models=among_models, with_models=with_models
    )


def agreement(judgments: pl.DataFrame, seed: int = 0, question: Question = SENSE) -> Agreement:
    """Measure agreement in valid judgments, which may have gaps.

    They have the columns pair, Annotator, Sense and Ease, and for any other question also Answer.
    """

    def on(column: str, asked: Question) -> Coefficients:
        return _coefficients(_places(judgments, column, asked), asked, seed)

    sense = on("Sense", SENSE)
    return Agreement(
        sense if question.is_sense else on("Answer", question), sense, on("Ease", _EASE)
    )


def _places(judgments: pl.DataFrame, column: str, question: Question) -> pl.DataFrame:
    """Give each judgment the place of its value among the question's answers."""
    place = pl.col(column).cast(pl.Enum(question.values)).to_physical().cast(pl.Int32)
    return judgments.select("pair", "Annotator", place=place).drop_nulls()


def _coefficients(answers: pl.DataFrame, question: Question, seed: int) -> Coefficients:
    level, values = question.level, question.values
    # Pairs with the same votes are grouped: `times` pairs have each row of `votes`.
    counts = {f"votes {k}": (pl.col("place") == k).sum() for k in range(len(values))}
    by_pair = answers.group_by("pair").agg(size=pl.len(), **counts).filter(pl.col("size") > 1)
    if by_pair.is_empty():
        return Coefficients(level, values, None, None, None, None, 0, 0, [], [], 0)
    groups = by_pair.group_by("size", *counts).len().sort(*list(counts)[1:], "size")
    votes, times = groups.select(*counts).to_numpy().astype(float), groups["len"].to_numpy()
    coincidences = coefficients.coincidences(votes)
    numbers = np.array(list(question.numbers.values()))

    def alpha(times: np.ndarray) -> np.ndarray:
        return coefficients.krippendorff_alpha(np.tensordot(times, coincidences, 1), level, numbers)

    rng, shares = np.random.default_rng(seed), times / len(by_pair)
    # A hundred resamples at a time, since a scale can have very many groups.
    resamples = (rng.multinomial(len(by_pair), shares, 100) for _ in range(RESAMPLES // 100))
    alphas = np.concatenate([alpha(resampled) for resampled in resamples])
    alphas = alphas[~np.isnan(alphas)]
    fleiss, observed = coefficients.fleiss_kappa(votes, times)
    couples = np.tensordot(times, coefficients.couples(votes), 1)
    left_out = _annotators_left_out(answers, by_pair["size"].cast(pl.Int64))
    compared = answers.filter(~pl.col("Annotator").is_in(left_out["Annotator"].implode()))
    return Coefficients(
        level=level,
        answers=values,
        alpha=_defined(alpha(times)),
        alpha_interval=np.quantile(alphas, [0.025, 0.975]).tolist() if len(alphas) else None,
        fleiss=_defined(fleiss),
        observed=observed,
        pairs=len(by_pair),
        judgments=int(by_pair["size"].sum()),
        # Two judgments that are alike were counted in both orders.
        confusions=(couples - np.diag(couples.diagonal()) / 2).astype(int).tolist(),
        cohen=cohen_kappas(compared, question),
        cohen_left_out=len(left_out),
    )


def _defined(value: Any) -> float | None:
    return float(value) if np.isfinite(value) else None


def _annotators_left_out(answers: pl.DataFrame, sizes: pl.Series) -> pl.DataFrame:
    """List all but the busiest annotators, if all of them would give too many κ values.

    `sizes` has each pair's number of judgments.
    """
    totals = answers.group_by("Annotator").len().sort(-pl.col("len").cast(pl.Int64), "Annotator")
    is_too_many = (sizes * (sizes - 1) // 2).sum() > MOST_KAPPAS
    return totals.slice(MOST_COMPARED) if is_too_many else totals.clear()


def cohen_kappas(
    answers: pl.DataFrame, question: Question, others: pl.DataFrame | None = None
) -> list[CohenKappa]:
    """Cohen's κ for each two annotators, on the pairs that both have judged.

    With `others`, the first of the two comes from `answers` and the second from `others`.
    """
    sides, two = (answers, answers if others is None else others), ["Annotator", "Annotator2"]
    names = pl.concat(side["Annotator"] for side in sides).unique().sort()
    numbered = pl.col("Annotator").cast(pl.Enum(names)).to_physical()
    first, second = (side.lazy().with_columns(numbered) for side in sides)
    cells = (
        first.join(second, on="pair", suffix="2")
        .filter(pl.col("Annotator") < pl.col("Annotator2") if others is None else True)
        .group_by(*two, "place", "place2")
        .len()
        .sort(two)
        .collect(engine="streaming")
    )
    annotators, size = cells.unique(two, maintain_order=True), len(question.values)
    tables = np.zeros((len(annotators), size, size))
    places = cells.select(pl.struct(two).rle_id(), "place", "place2").to_numpy().astype(int)
    tables[tuple(places.T)] = cells["len"].to_numpy()

    distances = {"kappa": 1 - np.eye(size)}
    if question.is_scale:
        numbers = np.array(list(question.numbers.values()))
        distances["weighted_kappa"] = coefficients.squared_gaps(numbers)
    n = tables.sum(axis=(1, 2))
    columns = {
        "a": names.gather(annotators["Annotator"]),
        "b": names.gather(annotators["Annotator2"]),
        "n": n.astype(int),
        "observed": tables.trace(axis1=1, axis2=2) / n,
        **{name: coefficients.cohen_kappa(tables, gaps) for name, gaps in distances.items()},
    }
    return cast(list[CohenKappa], pl.DataFrame(columns, nan_to_null=True).to_dicts())
