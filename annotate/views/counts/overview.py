"""Counts: from a corpus or a file, and what they hold."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotate.forms.tables import CorpusForm, ImportCountsForm
from annotate.models import Counts, Job, Table
from annotate.views.access import opens
from annotate.views.form_pages import form_page, new_work, posted


def count(request: HttpRequest) -> HttpResponse:
    start = new_work(request, "Count", Job.Task.COUNT)
    return form_page(request, "counts/count.html", CorpusForm(**posted(request)), start)


def import_counts(request: HttpRequest) -> HttpResponse:
    start = new_work(request, "Import", Job.Task.IMPORT_COUNTS, preview=True)
    return form_page(request, "counts/import.html", ImportCountsForm(**posted(request)), start)


@opens(Counts)
def overview(request: HttpRequest, counts: Counts) -> HttpResponse:
    tables = Table.visible_to(request.user).filter(counts=counts)
    return render(request, "counts/overview.html", {"counts": counts, "tables": tables})
