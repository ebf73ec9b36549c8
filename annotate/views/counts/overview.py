"""Counts: from a corpus or a file, and what they hold."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotate.forms.tables import CorpusForm, ImportCountsForm
from annotate.models import Counts, Job, Table
from annotate.services.jobs import queue
from annotate.views.access import opens, researcher
from annotate.views.form_pages import form_page, posted


def count(request: HttpRequest) -> HttpResponse:
    user = researcher(request)

    def start(**values: Any) -> Job:
        return queue.start(f"Count {values['name']}", Job.Task.COUNT, user, owner=user, **values)

    return form_page(request, "counts/count.html", CorpusForm(**posted(request)), start)


def import_counts(request: HttpRequest) -> HttpResponse:
    user = researcher(request)

    def start(**values: Any) -> Job:
        return queue.draft(
            f"Import {values['name']}", Job.Task.IMPORT_COUNTS, user, owner=user, **values
        )

    return form_page(request, "counts/import.html", ImportCountsForm(**posted(request)), start)


@opens(Counts)
def overview(request: HttpRequest, counts: Counts) -> HttpResponse:
    tables = Table.visible_to(request.user).filter(counts=counts)
    return render(request, "counts/overview.html", {"counts": counts, "tables": tables})
