"""Agreement, and settling the pairs that annotators disagree on."""

from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from annotate.models import Study
from annotate.services.studies import rulings
from annotate.views.access import opens, researcher
from annotate.views.form_pages import number_asked

KAPPAS_PER_PAGE = 15


@opens(Study)
def agreement(request: HttpRequest, study: Study) -> HttpResponse:
    from annotate.services.studies.advisers import model_rates_of
    from annotate.services.studies.dashboard import agreement_of
    from simcore.runs.report import row_of

    found, question = agreement_of(study), study.question
    columns = question.columns
    answers = found.answer
    context = {
        "study": study,
        "found": found,
        "questions": {column: found[column.lower()] for column in columns},
        "kappas": _kappas(request, [found[column.lower()].cohen for column in columns]),
        "confusions": list(zip(question.answers, answers.confusions, strict=False)),
        "most_confused": max((n for row in answers.confusions for n in row), default=0),
        "model_rates": [row_of(rates.annotator, rates) for rates in model_rates_of(study)],
    }
    if found.with_models:
        with_models = [found.with_models[column.lower()] for column in columns]
        context["model_kappas"] = _kappas(request, with_models)
    return render(request, "studies/agreement.html", context)


def _kappas(request: HttpRequest, columns: list[list[Any]]) -> Page:
    """Put the columns' κ in one row, first for the annotators with the most pairs in common."""
    by_two = [{(k["a"], k["b"]): k["kappa"] for k in kappas} for kappas in columns]
    most_shared = sorted(columns[0], key=lambda k: -k["n"])
    page = Paginator(most_shared, KAPPAS_PER_PAGE).get_page(request.GET.get("page"))
    page.object_list = [k | {"kappas": [by.get((k["a"], k["b"])) for by in by_two]} for k in page]
    return page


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
            rulings.rule(
                pair=ruled,
                answer=request.POST.get("answer", request.POST.get("sense", "")),
                by=user,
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
        and shown.judgments.filter(annotator__excluded=False, revoked=False).select_related(
            "annotator", "slip"
        ),
        "choices": study.question.buttons_without_ease(),
        "waiting": len(disputes),
        "skipped": skipped,
        "rulings": rulings.page_of_rulings(study, request.GET.get("page")),
    }
    return render(request, "studies/adjudicate.html", context)
