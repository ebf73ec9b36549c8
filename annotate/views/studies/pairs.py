"""A study's pairs, with their judgments and labels."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotate.forms.pair_search import PairSearchForm
from annotate.models import Study
from annotate.views.access import opens

PAIRS_PER_PAGE = 25


@opens(Study)
def pairs(request: HttpRequest, study: Study) -> HttpResponse:
    from annotate.services.studies.pair_search import search_pairs

    form = PairSearchForm(study.question, request.GET)
    found: Any = search_pairs(study, **form.cleaned_data) if form.is_valid() else []
    page = Paginator(found, PAIRS_PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "studies/pairs.html", {"study": study, "form": form, "page": page})
