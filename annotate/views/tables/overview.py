"""Tables: ranked here or imported, and what they hold."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotate.forms.tables import ImportTableForm, RankForm
from annotate.models import Counts, Job, Study, Table
from annotate.services.jobs import queue
from annotate.views.access import opens, researcher
from annotate.views.form_pages import form_page, posted


@opens(Counts)
def rank(request: HttpRequest, counts: Counts) -> HttpResponse:
    user = researcher(request)

    def start(**values: Any) -> Job:
        return queue.start(
            f"Rank {values['name']}",
            Job.Task.RANK,
            user,
            owner=user,
            counts=counts,
            **values,
        )

    return form_page(request, "counts/rank.html", RankForm(**posted(request)), start, counts=counts)


def import_table(request: HttpRequest) -> HttpResponse:
    user = researcher(request)

    def start(**values: Any) -> Job:
        return queue.draft(
            f"Import {values['name']}", Job.Task.IMPORT_TABLE, user, owner=user, **values
        )

    return form_page(request, "tables/import.html", ImportTableForm(user, **posted(request)), start)


@opens(Table)
def overview(request: HttpRequest, table: Table) -> HttpResponse:
    from simcore.tables.overview import example_lists

    context = {
        "table": table,
        "studies": Study.visible_to(request.user).filter(table=table),
        "examples": example_lists(table.open()).items(),
    }
    return render(request, "tables/overview.html", context)
