"""As `pool.recount`, but in short transactions, between which annotators go on answering."""

from django.db.models import Count, F, QuerySet, Sum

from annotate.models import Annotator, Hold, Pair, Study
from annotate.services import sql
from annotate.services.labelling.exchange_sql import drop_holds_on
from annotate.services.studies import running_totals


def correct_totals(study: Study) -> None:
    """Find what is wrong by reading, which stops nobody, and write only that."""
    sampled = study.pairs.filter(role=Pair.Role.SAMPLE)
    wrong = sorted(
        sampled.exclude(missing=running_totals.true_missing()).values_list("pk", flat=True)
    )
    for start in range(0, len(wrong), sql.STEP):
        with sql.short_transaction(study.pk):
            _correct_pairs(study, Pair.objects.filter(pk__in=wrong[start : start + sql.STEP]))
    _correct_annotators(study)


def _correct_pairs(study: Study, pairs: QuerySet[Pair]) -> None:
    def open_totals() -> dict[str, int]:
        return pairs.filter(missing__gt=0).aggregate(
            open_pairs=Count("*"), open_places=Sum("missing", default=0)
        )

    before = open_totals()
    pairs.update(missing=running_totals.true_missing())
    changes = {name: F(name) + total - before[name] for name, total in open_totals().items()}
    Study.objects.filter(pk=study.pk).update(**changes)
    needless = Hold.objects.filter(pair__in=pairs, pair__missing__lte=0)
    if filled := list(needless.values_list("pair", flat=True).distinct()):
        drop_holds_on(filled)


def _correct_annotators(study: Study) -> None:
    """An answer changes a total and its true value alike, so a difference once read stays right."""
    totals = running_totals.true_totals()
    errors = (true - F(name) for name, true in totals.items())
    wrong = [row for row in study.annotators.values_list(*errors, "pk") if any(row[:-1])]
    changes = ", ".join(f"{name} = {name} + %s" for name in totals)
    for start in range(0, len(wrong), sql.STEP):
        with sql.short_transaction(study.pk):
            sql.run_each(
                f"UPDATE {Annotator._meta.db_table} SET {changes} WHERE id = %s",
                wrong[start : start + sql.STEP],
            )
