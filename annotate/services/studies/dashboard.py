"""What a researcher watches while a study runs: progress, annotator quality and agreement."""

from collections import Counter
from dataclasses import dataclass

import polars as pl
from django.db.models import Count, Q

from annotate.models import Judgment, Study
from annotate.services.studies.progress import GATHERED, with_progress
from annotate.services.studies.records import votes_of
from simcore.results import Result
from simcore.studies.agreement import AgreementReport, report
from simcore.studies.labels import PairCounts, Records, count_by_split, count_pairs, labelled
from simcore.studies.quality import annotator_quality
from simcore.studies.questions import Question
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
    skips: int = 0

    @property
    def needs_a_look(self) -> bool:
        return bool(self.rushing or self.one_key) and not self.excluded


@dataclass(frozen=True)
class Dashboard(Result):
    state: str
    gathered: dict[str, int]  # as `with_progress` counts
    total: PairCounts
    pairs: dict[str, PairCounts]  # by split
    wanted: int  # judgments
    given: int
    labels: dict[str, dict[str, int]]  # by Sense, then Ease
    answers: dict[str, int]  # the labels by their answer; a mean goes to the nearest
    skipped: int  # pairs that someone did not know the words of
    annotators: list[AnnotatorSummary]


def dashboard_of(study: Study) -> Dashboard:
    records = votes_of(study)
    return summarise(study, records, labelled(records))


def summarise(study: Study, records: Records, pairs: pl.DataFrame) -> Dashboard:
    """As `dashboard_of`, for a caller that has the records and their labelled pairs already."""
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
        answers=_by_answer(pairs, records.question),
        skipped=records.judgments.filter("Skipped")["pair"].n_unique(),
        annotators=_annotators(study, records),
    )


def _by_answer(pairs: pl.DataFrame, question: Question) -> dict[str, int]:
    counts = dict.fromkeys(question.values, 0)
    for answer, number in pairs["Answer"].drop_nulls().value_counts().rows():
        counts[question.nearest(answer).value] += number
    return counts


def _annotators(study: Study, records: Records) -> list[AnnotatorSummary]:
    quality = annotator_quality(records).rows_by_key("Annotator", named=True, unique=True)
    slips = dict(records.judgments.filter("Slip").group_by("Annotator").len().rows())
    skips = dict(records.judgments.filter("Skipped").group_by("Annotator").len().rows())
    checked, right = _check_scores(study)
    fields = ("id", "name", "kind", "quota", "done", "revoked", "excluded", "comprehension")
    return [
        AnnotatorSummary(
            **row,
            **quality.get(row["name"], {}),
            checks=checked[row["id"]],
            checks_right=right[row["id"]],
            skips=skips.get(row["name"], 0),
            slips=slips.get(row["name"], 0),
        )
        for row in study.annotators.values(*fields)
    ]


def _check_scores(study: Study) -> tuple[Counter[int], Counter[int]]:
    """Count each annotator's answers to check pairs, and the right ones among them."""
    withdrawn = is_withdrawn(
        skipped=Q(answer=""), slip=Q(slip__isnull=False), revoked=Q(revoked=True)
    )
    in_use, question = study.pairs.filter(role="check", retired=False), study.question
    answers = Judgment.objects.filter(pair__in=in_use).exclude(withdrawn)
    checked: Counter[int] = Counter()
    right: Counter[int] = Counter()
    grouped = answers.values_list("annotator", "answer", "pair__given_answer").annotate(Count("id"))
    for annotator, answer, known, number in grouped:
        checked[annotator] += number
        if answer in question.right_answers(known):
            right[annotator] += number
    return checked, right


def agreement_of(study: Study, seed: int = 0) -> AgreementReport:
    return report(votes_of(study).judgments, seed, study.question)


def disputes_of(study: Study) -> pl.DataFrame:
    """The pairs that wait for a ruling, with their votes: those without a label first.

    Pairs that other annotators are still to judge come last, since those may settle them.
    """
    records = votes_of(study)
    slipped = pl.col("pair").is_in(records.judgments.filter("Slip")["pair"].implode())
    split, unlabelled = (pl.col("Good") > 0) & (pl.col("Bad") > 0), pl.col("Sense").is_null()
    tied = unlabelled & (pl.col("Judgments") > 0)
    pairs = labelled(records).filter(
        pl.col("Ruling").is_null(), split | tied | slipped & unlabelled
    )
    waits = (pl.col("Judgments") < pl.col("Wanted")) & (study.state != Study.State.CLOSED)
    return pairs.sort(waits, ~unlabelled, "pair")
