"""What a researcher watches while a study runs: progress, conduct and agreement."""

from typing import Any

import polars as pl
from django.db.models import Count, F, Q

from annotate.models import Judgment, Study
from annotate.services.labelling.records import judgments_of, votes_of
from simcore.judging.agreement import agreement
from simcore.judging.conduct import conduct
from simcore.judging.labels import Records, labelled, standing, valid
from simcore.terms import EASES, SENSES


def dashboard_of(study: Study) -> dict[str, Any]:
    records = votes_of(study)
    pairs = labelled(records)
    labels = {(s, e): n for s, e, n in pairs.group_by("Sense", "Ease").len().rows()}
    wanted = int(pairs["Wanted"].sum())
    splits = standing(pairs)
    return {
        "state": study.state,
        "total": {what: sum(split[what] for split in splits.values()) for what in splits["train"]},
        "pairs": splits,
        "wanted": wanted,
        "given": wanted - int((pairs["Wanted"] - pairs["Judgments"]).clip(0).sum()),
        "labels": {
            sense: {ease or "unknown": labels.get((sense, ease), 0) for ease in (*EASES, None)}
            for sense in reversed(SENSES)
        },
        "annotators": _annotators(study, records),
    }


def _annotators(study: Study, records: Records) -> list[dict[str, Any]]:
    found = conduct(records)
    conducts = found.rows_by_key("Annotator", named=True, unique=True)
    slips = dict(records.judgments.filter("Slip").group_by("Annotator").len().rows())
    checks = (
        Judgment.objects.filter(pair__in=study.pairs.filter(role="check"), slip=None)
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
            "id", "name", "kind", "quota", "done", "revoked", "excluded"
        )
    ]


def agreement_of(study: Study, seed: int = 0) -> dict[str, Any]:
    judgments = valid(judgments_of(study))
    return {**agreement(judgments, seed), "model_labelled": (judgments["Kind"] == "model").any()}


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
