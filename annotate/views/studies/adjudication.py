"""Agreement, and settling the pairs that annotators disagree on."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from annotate.models import Study
from annotate.services.studies import rulings
from annotate.views.access import opens, researcher
from annotate.views.form_pages import number_asked

SHOWN_KAPPAS = 100
RULINGS_A_PAGE = 50


@opens(Study)
def agreement(request: HttpRequest, study: Study) -> HttpResponse:
    from annotate.services.studies.dashboard import agreement_of

    found = agreement_of(study)
    context = {
        "study": study,
        "found": found,
        "questions": {"Sense": found["sense"], "Ease": found["ease"]},
        "kappas": _kappas(found["sense"]["cohen"], found["ease"]["cohen"]),
    }
    if with_models := found.get("with_models"):
        context["model_kappas"] = _kappas(with_models["sense"], with_models["ease"])
    return render(request, "studies/agreement.html", context)


def _kappas(sense: list[dict[str, Any]], ease: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Put both questions' κ in one row, for the annotators with the most pairs in common."""
    on_ease = {(k["a"], k["b"]): k["kappa"] for k in ease}
    most_shared = sorted(sense, key=lambda k: -k["n"])[:SHOWN_KAPPAS]
    return [k | {"ease": on_ease.get((k["a"], k["b"]))} for k in most_shared]


@opens(Study)
def adjudicate(request: HttpRequest, study: Study, pair: int | None = None) -> HttpResponse:
    """Show the next disputed pair, or one that was ruled on, to rule again."""
    from annotate.services.studies.dashboard import disputes_of

    sampled, skipped = study.pairs.filter(role="sample"), number_asked(request, "skipped")
    if request.method == "POST":
        ruled, user = get_object_or_404(sampled, pk=pair), researcher(request)
        if "withdraw" in request.POST:
            rulings.withdraw(pair=ruled, by=user)
        else:
            rulings.rule(pair=ruled, sense=request.POST.get("sense", ""), by=user)
        return redirect(f"{reverse('adjudicate', args=[study.name])}?skipped={skipped}")
    disputes = disputes_of(study)["pair"]
    if pair is None and skipped < len(disputes):
        pair = disputes[skipped]
    shown = get_object_or_404(sampled, pk=pair) if pair is not None else None
    context = {
        "study": study,
        "pair": shown,
        "judgments": shown
        and shown.judgments.filter(annotator__excluded=False, revoked=False).select_related(
            "annotator", "slip"
        ),
        "waiting": len(disputes),
        "skipped": skipped,
        "rulings": Paginator(rulings.rulings_of(study), RULINGS_A_PAGE).get_page(
            request.GET.get("page")
        ),
    }
    return render(request, "studies/adjudicate.html", context)
