"""What a researcher watches while a study runs: progress, annotator quality and agreement."""

from dataclasses import dataclass

import polars as pl
from django.db.models import Count, F, Q

from annotate.models import Judgment, Study
from annotate.services.studies.progress import GATHERED, with_progress
from annotate.services.studies.records import judgments_of, votes_of
from simcore.results import Result
from simcore.studies.agreement import AgreementReport, report
from simcore.studies.labels import PairCounts, Records, count_by_split, count_pairs, labelled
from simcore.studies.quality import annotator_quality
from simcore.studies.validity import is_withdrawn
from simcore.terms import EASES, SENSES


@dataclass(frozen=True)
class AnnotatorSummary(Result):
    id: int
    name: str
    kind: str
    quota: int | None
    done: int
    revoked: bool
    excluded: bool
    comprehension: str
    # These come from `annotator_quality`, and are None until the annotator has a judgment.
    median_ms: float | None = None
    good: float | None = None
    unsure: float | None = None
    compared: int | None = None
    agreement: float | None = None
    rushing: bool | None = None
    one_key: bool | None = None
    checks: int = 0
    checks_right: int = 0
    slips: int = 0


@dataclass(frozen=True)
class Dashboard(Result):
    state: str
    gathered: dict[str, int]  # as `with_progress` counts
    total: PairCounts
    pairs: dict[str, PairCounts]  # by split
    wanted: int  # judgments
    given: int
    labels: dict[str, dict[str, int]]  # by Sense, then Ease
    annotators: list[AnnotatorSummary]


def dashboard_of(study: Study) -> Dashboard:
    records = votes_of(study)
    pairs = labelled(records)
    labels = {(s, e): n for s, e, n in pairs.group_by("Sense", "Ease").len().rows()}
    wanted = int(pairs["Wanted"].sum())
    return Dashboard(
        state=study.state,
        gathered=with_progress(Study.objects.filter(pk=study.pk)).values(*GATHERED).get(),
        total=count_pairs(pairs),
        pairs=count_by_split(pairs),
        wanted=wanted,
        given=wanted - Study.objects.values_list("open_places", flat=True).get(pk=study.pk),
        labels={
            sense: {ease or "unknown": labels.get((sense, ease), 0) for ease in (*EASES, None)}
            for sense in reversed(SENSES)
        },
        annotators=_annotators(study, records),
    )


def _annotators(study: Study, records: Records) -> list[AnnotatorSummary]:
    quality = annotator_quality(records).rows_by_key("Annotator", named=True, unique=True)
    slips = dict(records.judgments.filter("Slip").group_by("Annotator").len().rows())
    checks = (
        Judgment.objects.filter(pair__in=study.pairs.filter(role="check", retired=False))
        .exclude(is_withdrawn(slip=Q(slip__isnull=False), revoked=Q(revoked=True)))
        .values_list("annotator")
        .annotate(n=Count("*"), right=Count("id", filter=Q(sense=F("pair__given_sense"))))
    )
    checked = {who: {"checks": n, "checks_right": right} for who, n, right in checks}
    fields = ("id", "name", "kind", "quota", "done", "revoked", "excluded", "comprehension")
    return [
        AnnotatorSummary(
            **row,
            **quality.get(row["name"], {}),
            **checked.get(row["id"], {}),
            slips=slips.get(row["name"], 0),
        )
        for row in study.annotators.values(*fields)
    ]


def agreement_of(study: Study, seed: int = 0) -> AgreementReport:
    return report(judgments_of(study), seed)


def disputes_of(study: Study) -> pl.DataFrame:
    """The pairs that wait for a ruling, with their votes: those without a label first.

    Pairs that other annotators are still to judge come last, since those may settle them.
    """
    records = votes_of(study)
    slipped = pl.col("pair").is_in(records.judgments.filter("Slip")["pair"].implode())
    split, unlabelled = (pl.col("Good") > 0) & (pl.col("Bad") > 0), pl.col("Sense").is_null()
    pairs = labelled(records).filter(pl.col("Ruling").is_null(), split | (slipped & unlabelled))
    pairs = pairs.with_columns(Missing=(pl.col("Wanted") - pl.col("Judgments")).clip(0))
    return pairs.sort(pl.col("Missing") > 0, ~unlabelled, "pair")
