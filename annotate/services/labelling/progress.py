"""How far studies have come, from their running totals."""

from django.db.models import Exists, OuterRef, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce

from annotate.models import Annotator, Pair, Study


def with_progress(studies: QuerySet[Study]) -> QuerySet[Study]:
    """Add `size` in pairs, `judged` in judgments, and whether a model is among the annotators."""
    last = Pair.objects.filter(study=OuterRef("pk"), role=Pair.Role.SAMPLE).order_by("-serial")
    annotators = Annotator.objects.filter(study=OuterRef("pk"), excluded=False).order_by()
    judged = annotators.values("study").annotate(n=Sum("done")).values("n")
    return studies.annotate(
        size=Coalesce(Subquery(last.values("serial")[:1]), 0),
        judged=Coalesce(Subquery(judged), 0),
        has_models=Exists(annotators.filter(kind="model")),
    )
