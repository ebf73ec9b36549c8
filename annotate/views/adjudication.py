"""Agreement, and settling the pairs that annotators disagree on."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse

from annotate.models import Ruling, Study
from annotate.services.labelling import studies
from annotate.views.shared import opens, researcher

SHOWN_KAPPAS = 100


@opens(Study)
def agreement(request: HttpRequest, study: Study) -> HttpResponse:
    from annotate.services.labelling.watching import agreement_of

    found = agreement_of(study)
    ease = {(k["a"], k["b"]): k["kappa"] for k in found["ease"]["cohen"]}
    most_shared = sorted(found["sense"]["cohen"], key=lambda k: -k["n"])[:SHOWN_KAPPAS]
    context = {
        "study": study,
        "found": found,
        "questions": {"Sense": found["sense"], "Ease": found["ease"]},
        "kappas": [k | {"ease": ease.get((k["a"], k["b"]))} for k in most_shared],
    }
    return render(request, "studies/agreement.html", context)


def _skipped(request: HttpRequest) -> int:
    given = request.GET.get("skipped", "")
    return int(given) if given.isdecimal() and len(given) < 10 else 0


@opens(Study)
def adjudicate(request: HttpRequest, study: Study, pair: int | None = None) -> HttpResponse:
    """Show the next disputed pair, or one that was ruled on, to rule again."""
    from annotate.services.labelling.watching import disputes_of

    sampled, skipped = study.pairs.filter(role="sample"), _skipped(request)
    if request.method == "POST":
        studies.rule(
            pair=get_object_or_404(sampled, pk=pair),
            sense=request.POST.get("sense", ""),
            by=researcher(request),
        )
        return redirect(f"{reverse('adjudicate', args=[study.name])}?skipped={skipped}")
    disputes = disputes_of(study)["pair"]
    if pair is None and skipped < len(disputes):
        pair = disputes[skipped]
    shown = get_object_or_404(sampled, pk=pair) if pair is not None else None
    context = {
        "study": study,
        "pair": shown,
        "judgments": shown
        and shown.judgments.filter(annotator__excluded=False).select_related("annotator", "slip"),
        "waiting": len(disputes),
        "skipped": skipped,
        "rulings": Ruling.objects.filter(pair__study=study)
        .select_related("pair", "by")
        .order_by("-id")[:10],
    }
    return render(request, "studies/adjudicate.html", context)


urlpatterns = [
    path("studies/<name>/agreement/", agreement, name="agreement"),
    path("studies/<name>/adjudicate/", adjudicate, name="adjudicate"),
    path("studies/<name>/adjudicate/<int:pair>/", adjudicate, name="rule"),
]
