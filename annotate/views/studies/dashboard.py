"""Starting a study, and watching it."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from annotate.forms.studies import ImportLabelsForm, SampleForm
from annotate.models import Job, Study, Table
from annotate.services.jobs import queue
from annotate.views.form_pages import form_page, opens, posted, researcher


@opens(Table)
def sample(request: HttpRequest, table: Table) -> HttpResponse:
    user = researcher(request)

    def start(**values: Any) -> Job:
        return queue.start(
            f"Sample {values['name']}",
            "studies.sampling.sample",
            user,
            owner=user,
            table=table,
            **values,
        )

    return form_page(
        request, "studies/sample.html", SampleForm(**posted(request)), start, table=table
    )


def import_labels(request: HttpRequest, study: Study | None = None) -> HttpResponse:
    user = researcher(request)

    def start(**values: Any) -> Job:
        values |= {"name": study.name, "into": study} if study else {"must_be_new": True}
        return queue.draft(
            f"Import into {values['name']}",
            "studies.importing.import_labels",
            user,
            owner=user,
            **values,
        )

    form = ImportLabelsForm(user, study, **posted(request))
    return form_page(
        request, "studies/import.html" if study else "studies/new.html", form, start, study=study
    )


@opens(Study)
def dashboard(request: HttpRequest, study: Study) -> HttpResponse:
    from annotate.services.studies.dashboard import dashboard_of

    return render(request, "studies/dashboard.html", {"study": study, "board": dashboard_of(study)})


urlpatterns = [
    path("new/study/", import_labels, name="import_study"),
    path("tables/<name>/sample/", sample, name="sample"),
    path("studies/<name>/", dashboard, name="study"),
    path("studies/<name>/import/", opens(Study)(import_labels), name="import_labels"),
]
