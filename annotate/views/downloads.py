"""Taking data away."""

from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from annotate.models import Counts, Study, Table
from annotate.views.files import frame_file
from annotate.views.shared import opens


def download(
    source: Counts | Table | Study, what: str, ending: str, run: int | None = None
) -> FileResponse:
    from annotate.services.exports import frame_of

    return frame_file(frame_of(what, source, run), f"{source}-{what}", ending)


@opens(Counts)
def counts_file(request: HttpRequest, counts: Counts, ending: str) -> FileResponse:
    return download(counts, "counts", ending)


@opens(Table)
def table_file(request: HttpRequest, table: Table, ending: str) -> FileResponse:
    return download(table, "table", ending)


@opens(Study)
def study_file(
    request: HttpRequest, study: Study, what: str, ending: str, number: int | None = None
) -> FileResponse:
    if what not in ("labels", "judgments", "rates"):
        raise Http404
    return download(study, what, ending, number)


@opens(Study)
def exports(request: HttpRequest, study: Study) -> HttpResponse:
    return render(
        request, "studies/export.html", {"study": study, "run": study.runs.only("number").first()}
    )


urlpatterns = [
    path("counts/<name>/export.<ending>", counts_file, name="counts_file"),
    path("tables/<name>/export.<ending>", table_file, name="table_file"),
    path("studies/<name>/export/", exports, name="exports"),
    path("studies/<name>/export/<what>.<ending>", study_file, name="study_file"),
    path(
        "studies/<name>/runs/<int:number>/rates.<ending>",
        study_file,
        {"what": "rates"},
        "rates_file",
    ),
]
