"""How far studies have come. The home page, the dashboard and the API all count in this way."""

from django.db.models import Exists, Func, IntegerField, OuterRef, Q, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce

from annotate.models import Annotator, Judgment, Pair, Slip, Study
from annotate.services.studies.running_totals import number_of
from simcore.studies.validity import is_withdrawn

GATHERED = ("size", "judged", "judged_by_models", "ready_made", "ready_made_by_models")


def with_progress(studies: QuerySet[Study]) -> QuerySet[Study]:
    """Add these counts to each study, from running totals and small indexes.

    `size` is its number of pairs. `judged` counts its valid judgments, and `judged_by_models`
    those of them that a model made. `ready_made` and `ready_made_by_models` count its imported
    labels in the same way. `has_models` says whether a model made any of these.
    """
    last = Pair.objects.filter(study=OuterRef("pk"), role=Pair.Role.SAMPLE).order_by("-serial")
    ready_made = Pair.objects.filter(given_kind__gt="")
    annotators = Annotator.objects.filter(excluded=False).order_by()
    return studies.annotate(
        size=Coalesce(Subquery(last.values("serial")[:1]), 0),
        judged=_valid_judgments(annotators),
        judged_by_models=_valid_judgments(annotators.filter(kind="model")),
        ready_made=number_of(ready_made, "study"),
        ready_made_by_models=number_of(ready_made.filter(given_kind="model"), "study"),
        has_models=Exists(annotators.filter(study=OuterRef("pk"), kind="model"))
        | Exists(ready_made.filter(study=OuterRef("pk"), given_kind="model")),
    )


def _valid_judgments(annotators: QuerySet[Annotator]) -> Coalesce:
    done = annotators.filter(study=OuterRef("pk")).values("study").annotate(n=Sum("done"))
    # `done` already leaves out what is withdrawn for any reason but a slip.
    not_in_done = is_withdrawn(skipped=Q(answer=""), slip=Q(), revoked=Q(revoked=True))
    done_by_them = Judgment.objects.filter(
        ~not_in_done,
        pk=OuterRef("judgment"),
        annotator__in=annotators,
        annotator__study=OuterRef(OuterRef("pk")),
        pair__role=Pair.Role.SAMPLE,
    )
    # Slips are few. With a join, SQLite would look for one under each of the study's judgments.
    slips = Slip.objects.filter(Exists(done_by_them)).values(
        n=Func("pk", function="COUNT", output_field=IntegerField())
    )
    return Coalesce(Subquery(done.values("n")) - Subquery(slips), 0)
