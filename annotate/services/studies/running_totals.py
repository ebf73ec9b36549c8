"""The pool of pairs that still want judgments, and the running totals that describe it.

`recount` defines the totals. The exchange keeps them up to date, at a cost that does not grow
with the study. Call these functions inside `sql.locked_study`.
"""

from django.db.models import Count, Expression, F, OuterRef, Q, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce

from annotate.models import Annotator, Hold, Judgment, Pair, Study, UnfinishedImport
from annotate.services.labelling.exchange_sql import drop_holds_of
from simcore.studies.validity import fills_no_place, is_void

VOID = is_void(
    slip=Q(slip__isnull=False), excluded=Q(annotator__excluded=True), revoked=Q(revoked=True)
)
FILLS_A_PLACE = ~fills_no_place(void=VOID, by_model=Q(annotator__kind="model"))


def number_of(query: QuerySet, field: str) -> Coalesce:
    """Count the query's rows whose `field` points to the row of the outer query."""
    counted = (
        query.filter(**{field: OuterRef("pk")}).order_by().values(field).annotate(n=Count("*"))
    )
    return Coalesce(Subquery(counted.values("n")), 0)


def true_missing() -> Expression:
    """What `Pair.missing` should be."""
    return F("wanted") - number_of(Judgment.objects.filter(FILLS_A_PLACE), "pair")


def true_totals() -> dict[str, Expression]:
    """What an annotator's running totals should be."""
    judged = Judgment.objects.filter(pair__role=Pair.Role.SAMPLE)
    return {
        "answers": number_of(Judgment.objects.all(), "annotator"),
        "done": number_of(judged.filter(revoked=False), "annotator"),
        "done_open": number_of(judged.filter(pair__missing__gt=0), "annotator"),
    }


def recount(study: Study) -> None:
    """Work out every running total from the judgments and holds themselves."""
    UnfinishedImport.refuse_for(study)  # Its half-stored pairs must not be dealt out.
    sampled = study.pairs.filter(role=Pair.Role.SAMPLE)
    sampled.exclude(missing=true_missing()).update(missing=true_missing())
    Hold.objects.filter(
        annotator__study=study, pair__role=Pair.Role.SAMPLE, pair__missing__lte=0
    ).delete()
    held = number_of(Hold.objects.filter(reserved=True), "pair")
    study.pairs.exclude(held=held).update(held=held)
    study.annotators.update(**true_totals())
    totals = sampled.filter(missing__gt=0).aggregate(
        open_pairs=Count("*"), open_places=Sum("missing", default=0)
    )
    Study.objects.filter(pk=study.pk).update(**totals)
    study.open_pairs, study.open_places = totals["open_pairs"], totals["open_places"]


def release(annotator: Annotator) -> None:
    drop_holds_of(annotator.pk)
