"""What a researcher watches while a study runs: progress, conduct and agreement."""

from typing import Any

import polars as pl
from django.db.models import Count, F, Q

from annotate.models import Judgment, Study
from annotate.services.studies.progress import GATHERED, with_progress
from annotate.services.studies.records import judgments_of, votes_of
from simcore.studies.agreement import report
from simcore.studies.labels import Records, count_by_split, labelled
from simcore.studies.quality import annotator_quality
from simcore.terms import EASES, SENSES


def dashboard_of(study: Study) -> dict[str, Any]:
    records = votes_of(study)
    pairs = labelled(records)
    labels = {(s, e): n for s, e, n in pairs.group_by("Sense", "Ease").len().rows()}
    wanted = int(pairs["Wanted"].sum())
    splits = count_by_split(pairs)
    return {
        "state": study.state,
        "gathered": with_progress(Study.objects.filter(pk=study.pk)).values(*GATHERED).get(),
        "total": {what: sum(split[what] for split in splits.values()) for what in splits["train"]},
        "pairs": splits,
        "wanted": wanted,
        "given": wanted - Study.objects.values_list("open_places", flat=True).get(pk=study.pk),
        "labels": {
            sense: {ease or "unknown": labels.get((sense, ease), 0) for ease in (*EASES, None)}
            for sense in reversed(SENSES)
        },
        "annotators": _annotators(study, records),
    }


def _annotators(study: Study, records: Records) -> list[dict[str, Any]]:
    found = annotator_quality(records)
    conducts = found.rows_by_key("Annotator", named=True, unique=True)
    slips = dict(records.judgments.filter("Slip").group_by("Annotator").len().rows())
    in_use = study.pairs.filter(role="check", retired=False)
    checks = (
        Judgment.objects.filter(pair__in=in_use, slip=None, revoked=False)
        .values_list("annotator")
        .annotate(n=Count("*"), right=Count("id", filter=Q(sense=F("pair__given_sense"))))
    )
    checked = {who: {"checks": n, "checks_right": right} for who, n, right in checks}
    return [
        {
            **row,
            **(conducts.get(row["name"]) or dict.fromkeys(found.columns[1:])),
            **checked.get(row["id"], {"checks": 0, "checks_right": 0}),
            "slips": slips.get(row["name"], 0),
        }
        for row in study.annotators.values(
            "id", "name", "kind", "quota", "done", "revoked", "excluded", "comprehension"
        )
    ]


def agreement_of(study: Study, seed: int = 0) -> dict[str, Any]:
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
