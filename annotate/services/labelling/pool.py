"""The pool of pairs that still want judgments, and the running totals that describe it.

Call these inside `sql.changing`. `recount` defines the totals; the others keep them up to date
at a cost that does not grow with the study.
"""

from collections.abc import Sequence

from django.db.models import Count, F, OuterRef, Q, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce

from annotate.models import Annotator, Hold, Judgment, Pair, Study
from annotate.services.sql import rows, run_each, slots

VALID = Q(slip=None, annotator__excluded=False)


def _number(query: QuerySet, field: str) -> Coalesce:
    counted = (
        query.filter(**{field: OuterRef("pk")}).order_by().values(field).annotate(n=Count("*"))
    )
    return Coalesce(Subquery(counted.values("n")), 0)


def recount(study: Study) -> None:
    """Work out every running total from the judgments and holds themselves."""
    sampled = study.pairs.filter(role=Pair.Role.SAMPLE)
    missing = F("wanted") - _number(Judgment.objects.filter(VALID), "pair")
    sampled.exclude(missing=missing).update(missing=missing)
    Hold.objects.filter(
        annotator__study=study, pair__role=Pair.Role.SAMPLE, pair__missing__lte=0
    ).delete()
    held = _number(Hold.objects.all(), "pair")
    study.pairs.exclude(held=held).update(held=held)
    judged = Judgment.objects.filter(pair__role=Pair.Role.SAMPLE)
    study.annotators.update(
        answers=_number(Judgment.objects.all(), "annotator"),
        done=_number(judged, "annotator"),
        done_open=_number(judged.filter(pair__missing__gt=0), "annotator"),
    )
    totals = sampled.filter(missing__gt=0).aggregate(
        open_pairs=Count("*"), open_places=Sum("missing", default=0)
    )
    Study.objects.filter(pk=study.pk).update(**totals)
    study.open_pairs, study.open_places = totals["open_pairs"], totals["open_places"]


def shift(study_id: int, missing: dict[int, int], change: int) -> None:
    """Some pairs, with the judgments now `missing`, have gained one (-1) or lost one (+1)."""
    if not missing:
        return
    run_each(
        "UPDATE annotate_pair SET missing = missing + %s WHERE id = %s",
        ((change, p) for p in missing),
    )
    turned = [pair for pair, n in missing.items() if (n > 0) != (n + change > 0)]
    run_each(
        "UPDATE annotate_annotator SET done_open = done_open + %s"
        " WHERE id IN (SELECT annotator_id FROM annotate_judgment WHERE pair_id = %s)",
        ((change, pair) for pair in turned),
    )
    if turned and change < 0:
        # A late answer has filled a pair that someone else was given meanwhile.
        drop_holds(f"pair_id IN ({slots(turned)})", *turned)
    places = sum(max(n + change, 0) - max(n, 0) for n in missing.values())
    run_each(
        "UPDATE annotate_study SET open_pairs = open_pairs + %s, open_places = open_places + %s"
        " WHERE id = %s",
        [(change * len(turned), places, study_id)],
    )


def add_holds(annotator_id: int, pairs: Sequence[int]) -> None:
    run_each(
        "INSERT INTO annotate_hold (annotator_id, pair_id) VALUES (%s, %s)",
        ((annotator_id, p) for p in pairs),
    )
    run_each("UPDATE annotate_pair SET held = held + 1 WHERE id = %s", ((p,) for p in pairs))


def drop_holds(where: str, *values: object) -> None:
    dropped = rows(f"DELETE FROM annotate_hold WHERE {where} RETURNING pair_id", *values)
    run_each("UPDATE annotate_pair SET held = held - 1 WHERE id = %s", dropped)


def release(annotator: Annotator) -> None:
    drop_holds("annotator_id = %s", annotator.pk)
