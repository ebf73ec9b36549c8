"""The running totals that say which pairs still want judgments, and how much each annotator did.

The exchange updates them with each answer, at a cost that does not grow with the study. Any other
change that affects them goes through `stepwise.changing`, which ends with `recount`.
"""

from django.db.models import Case, Count, F, FloatField, OuterRef, Q, QuerySet, Subquery, Sum, When
from django.db.models.functions import Cast, Coalesce, Floor
from django.db.models.lookups import LessThan

from annotate.models import Annotator, Hold, Judgment, Pair, Study
from annotate.services import sql
from annotate.services.labelling.exchange_sql import drop_holds_on
from simcore.studies.validity import fills_no_place, is_void

VOID = is_void(
    skipped=Q(answer=""),
    slip=Q(slip__isnull=False),
    excluded=Q(annotator__excluded=True),
    revoked=Q(revoked=True),
)
FILLS_A_PLACE = ~fills_no_place(void=VOID, by_model=Q(annotator__kind="model"))
_GOLDEN_RATIO = 0.6180339887498949


def number_of(query: QuerySet, field: str) -> Coalesce:
    """Count the query's rows whose `field` points to the row of the outer query."""
    counted = (
        query.filter(**{field: OuterRef("pk")}).order_by().values(field).annotate(n=Count("*"))
    )
    return Coalesce(Subquery(counted.values("n")), 0)


def recount(study: Study) -> None:
    """Correct the totals from the overlap and the judgments, while annotators go on answering.

    Finding the wrong totals only reads, and so blocks nobody. Short transactions then mend them.
    """
    wanted = _judgments_wanted(study)
    judged = number_of(Judgment.objects.filter(FILLS_A_PLACE), "pair")
    right = {"wanted": wanted, "missing": wanted - judged}
    wrong = sorted(study.sampled_pairs.exclude(**right).values_list("pk", flat=True))
    for ids in sql.batches(wrong):
        with sql.short_transaction(study.pk):
            pairs = Pair.objects.filter(pk__in=ids)
            before = _open_totals(pairs)
            pairs.update(**right)
            changes = {name: F(name) + n - before[name] for name, n in _open_totals(pairs).items()}
            Study.objects.filter(pk=study.pk).update(**changes)
            needless = Hold.objects.filter(pair__in=pairs, pair__missing__lte=0)
            if filled := list(needless.values_list("pair", flat=True).distinct()):
                drop_holds_on(filled)
    _recount_annotators(study)


def _judgments_wanted(study: Study) -> Case:
    """A share of the pairs gets the study's overlap, and the others get one judgment.

    The fractional parts of multiples of the golden ratio spread evenly from 0 to 1. So any run of
    serials has the right share, and a larger share includes the pairs of a smaller one.
    """
    multiple = Cast("serial", FloatField()) * _GOLDEN_RATIO
    is_in_share = LessThan(multiple - Floor(multiple), float(study.overlap_share))
    return Case(When(is_in_share, then=study.overlap), default=1)


def _open_totals(pairs: QuerySet[Pair]) -> dict[str, int]:
    still_open = pairs.filter(missing__gt=0)
    return still_open.aggregate(open_pairs=Count("*"), open_places=Sum("missing", default=0))


def _recount_annotators(study: Study) -> None:
    judged = Judgment.objects.filter(pair__role=Pair.Role.SAMPLE)
    right = {
        "answers": number_of(Judgment.objects.all(), "annotator"),
        "done": number_of(judged.filter(revoked=False).exclude(answer=""), "annotator"),
        "done_open": number_of(judged.filter(pair__missing__gt=0), "annotator"),
    }
    # An answer that arrives meanwhile moves a total and its right value alike. So adding the
    # difference is safe, where writing the value would not be.
    differences = (value - F(name) for name, value in right.items())
    wrong = [row for row in study.annotators.values_list(*differences, "pk") if any(row[:-1])]
    changes = ", ".join(f"{name} = {name} + %s" for name in right)
    for batch in sql.batches(wrong):
        with sql.short_transaction(study.pk):
            sql.run_each(f"UPDATE {Annotator._meta.db_table} SET {changes} WHERE id = %s", batch)
