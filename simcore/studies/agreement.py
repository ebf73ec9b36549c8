"""How far annotators agree, beyond chance. A coefficient that is undefined is None."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypedDict, cast

import numpy as np
import polars as pl

from simcore.results import Result
from simcore.studies.labels import BY_MODEL, is_peer, valid

RESAMPLES = 2000
# Cohen's κ has a value for each two annotators, so a large crowd would give millions of them.
MOST_COMPARED = 300
MOST_KAPPAS = MOST_COMPARED**2 // 2
QUESTIONS = {"sense": ("Sense", "good"), "ease": ("Ease", "sure")}


class CohenKappa(TypedDict):
    """Two annotators, compared on `n` pairs. It is a dict because there may be very many."""

    a: str
    b: str
    n: int
    observed: float
    kappa: float | None


@dataclass(frozen=True)
class Coefficients(Result):
    """Agreement on one question, in the pairs that have at least two judgments."""

    alpha: float | None  # Krippendorff's α
    alpha_interval: list[float] | None  # its 95% bootstrap interval
    fleiss: float | None
    observed: float | None
    pairs: int
    judgments: int
    cohen: list[CohenKappa]
    cohen_left_out: int  # the number of annotators past `MOST_COMPARED`


@dataclass(frozen=True)
class Agreement(Result):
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


def report(judgments: pl.DataFrame, seed: int = 0) -> AgreementReport:
    """Measure agreement among people, and separately their agreement with models."""
    peers, models = judgments.filter(is_peer()), valid(judgments).filter(BY_MODEL)
    only_models = bool(peers.select(BY_MODEL.any()).item())
    found = agreement(peers, seed)
    if only_models or models.is_empty():
        return AgreementReport(found.sense, found.ease, only_models)
    with_models = {q: cohen_kappas(_answers(peers, q), _answers(models, q)) for q in QUESTIONS}
    return AgreementReport(found.sense, found.ease, False, agreement(models, seed), with_models)


def _answers(judgments: pl.DataFrame, question: str) -> pl.DataFrame:
    column, yes = QUESTIONS[question]
    return judgments.select("pair", "Annotator", yes=pl.col(column) == yes).drop_nulls()


def agreement(judgments: pl.DataFrame, seed: int = 0) -> Agreement:
    """Measure agreement in valid judgments (pair, Annotator, Sense, Ease), which may have gaps."""
    return Agreement(**{q: _coefficients(_answers(judgments, q), seed) for q in QUESTIONS})


def _coefficients(answers: pl.DataFrame, seed: int) -> Coefficients:
    # Pairs with the same votes are grouped: `times` pairs have `yes` yeses in `size` judgments.
    votes = (
        answers.group_by("pair").agg(pl.col("yes").sum(), size=pl.len()).filter(pl.col("size") > 1)
    )
    kinds = votes.group_by("yes", "size").len().sort("yes", "size")
    yes, size, times = kinds.to_numpy().astype(float).T
    if votes.is_empty():
        return Coefficients(None, None, None, None, 0, 0, [], 0)
    compared = _within_limit(answers)
    resamples = np.random.default_rng(seed).multinomial(len(votes), times / len(votes), RESAMPLES)
    alphas = _alpha(yes, size, resamples)
    alphas = alphas[~np.isnan(alphas)]
    observed = 1 - times @ (2 * yes * (size - yes) / (size * (size - 1))) / len(votes)
    share = times @ (yes / size) / len(votes)
    return Coefficients(
        alpha=_defined(_alpha(yes, size, times)),
        alpha_interval=np.quantile(alphas, [0.025, 0.975]).tolist() if len(alphas) else None,
        fleiss=_defined(_kappa(observed, share, share)),
        observed=float(observed),
        pairs=len(votes),
        judgments=int(size @ times),
        cohen=cohen_kappas(compared),
        cohen_left_out=answers["Annotator"].n_unique() - compared["Annotator"].n_unique(),
    )


def _alpha(yes: np.ndarray, size: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Krippendorff's α for two values: 1 − (n − 1) Σ yes × no / (size − 1) / (Σ yes × Σ no)."""
    no = size - yes
    with np.errstate(invalid="ignore"):
        return 1 - (times @ size - 1) * (times @ (yes * no / (size - 1))) / (
            (times @ yes) * (times @ no)
        )


def _kappa(observed: Any, first_share: Any, second_share: Any) -> np.ndarray:
    """(observed − chance) / (1 − chance), from the two sides' shares of yes."""
    chance_disagreement = first_share * (1 - second_share) + second_share * (1 - first_share)
    with np.errstate(invalid="ignore", divide="ignore"):
        return 1 - np.divide(1 - observed, chance_disagreement)


def _defined(value: Any) -> float | None:
    return float(value) if np.isfinite(value) else None


def _within_limit(answers: pl.DataFrame) -> pl.DataFrame:
    """Keep only the busiest annotators' answers, if all of them would give too many κ values."""
    sizes = answers.group_by("pair").len()["len"].cast(pl.Int64)
    if (sizes * (sizes - 1) // 2).sum() <= MOST_KAPPAS:
        return answers
    totals = answers.group_by("Annotator").len().sort(-pl.col("len").cast(pl.Int64), "Annotator")
    return answers.join(totals.head(MOST_COMPARED), on="Annotator", how="semi")


def cohen_kappas(answers: pl.DataFrame, others: pl.DataFrame | None = None) -> list[CohenKappa]:
    """Cohen's κ for each two annotators, on the pairs that both have judged.

    With `others`, the first of the two comes from `answers` and the second from `others`.
    """
    sides = (answers, answers if others is None else others)
    names = pl.concat(side["Annotator"] for side in sides).unique().sort()
    numbered = pl.col("Annotator").cast(pl.Enum(names)).to_physical()
    first, second = (side.lazy().with_columns(numbered) for side in sides)
    both = (
        first.join(second, on="pair", suffix="2")
        .filter(pl.col("Annotator") < pl.col("Annotator2") if others is None else True)
        .group_by("Annotator", "Annotator2")
        .agg(
            pl.col("yes", "yes2").mean(),
            n=pl.len(),
            observed=(pl.col("yes") == pl.col("yes2")).mean(),
        )
        .sort("Annotator", "Annotator2")
        .collect(engine="streaming")
    )
    kappas = _kappa(*(both[name].to_numpy() for name in ("observed", "yes", "yes2")))
    rows = both.select(
        a=names.gather(both["Annotator"]),
        b=names.gather(both["Annotator2"]),
        n="n",
        observed="observed",
        kappa=pl.Series(kappas).fill_nan(None),
    )
    return cast(list[CohenKappa], rows.to_dicts())
