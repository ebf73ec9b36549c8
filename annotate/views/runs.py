"""Retraining, and reading a run."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from annotate.models import Study
from annotate.services import jobs
from annotate.views.shared import opens, researcher


@require_POST
@opens(Study)
def retrain(request: HttpRequest, study: Study) -> HttpResponse:
    return redirect(
        jobs.start(f"Retrain {study}", "runs.retrain", researcher(request), study=study)
    )


@opens(Study)
def runs(request: HttpRequest, study: Study) -> HttpResponse:
    return render(request, "runs/list.html", {"study": study, "runs": study.runs.defer("labels")})


@opens(Study)
def run(request: HttpRequest, study: Study, number: int) -> HttpResponse:
    from simcore.learning.report import rate_tables, tree_views

    found = get_object_or_404(study.runs.defer("labels"), number=number)
    shown = {"tables": rate_tables(found.result), "trees": tree_views(found.result)}
    return render(request, "runs/run.html", {"study": study, "run": found, **shown})


urlpatterns = [
    path("studies/<name>/retrain/", retrain, name="retrain"),
    path("studies/<name>/runs/", runs, name="runs"),
    path("studies/<name>/runs/<int:number>/", run, name="run"),
]
