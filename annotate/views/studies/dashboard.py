"""A study's dashboard: how far the labelling has come."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotate.models import Study
from annotate.views.access import opens


@opens(Study)
def dashboard(request: HttpRequest, study: Study) -> HttpResponse:
    from annotate.services.studies.dashboard import dashboard_of

    return render(request, "studies/dashboard.html", {"study": study, "board": dashboard_of(study)})
