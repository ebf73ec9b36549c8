"""A study's dashboard: what to do next, and how far the labelling has come."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotate.models import Study
from annotate.views.access import opens

ANNOTATORS_PER_PAGE = 25


@opens(Study)
def dashboard(request: HttpRequest, study: Study) -> HttpResponse:
    from annotate.services.studies.dashboard import summarise
    from annotate.services.studies.next_step import next_step
    from annotate.services.studies.records import votes_of
    from simcore.studies.labels import labelled

    records = votes_of(study)
    pairs = labelled(records)
    board, step = summarise(study, records, pairs), next_step(study, pairs)
    flagged_first = sorted(board.annotators, key=lambda one: not one.needs_a_look)
    context = {
        "study": study,
        "board": board,
        "step": step,
        "step_address": step.address_in(study),
        "annotators": Paginator(flagged_first, ANNOTATORS_PER_PAGE).get_page(
            request.GET.get("page")
        ),
    }
    return render(request, "studies/dashboard.html", context)
