"""Tables: ranked here or imported, and what they hold."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotate.forms.tables import ImportTableForm, RankForm
from annotate.models import Counts, Job, Study, Table
from annotate.views.access import opens, researcher
from annotate.views.form_pages import form_page, new_work, posted


@opens(Counts)
def rank(request: HttpRequest, counts: Counts) -> HttpResponse:
    """A row of a sweep leads here, with its settings in the address."""
    form = RankForm(initial=request.GET.dict(), **posted(request))
    start = new_work(request, "Build", Job.Task.RANK, counts=counts)
    return form_page(request, "counts/rank.html", form, start, counts=counts)


def import_table(request: HttpRequest) -> HttpResponse:
    form = ImportTableForm(user=researcher(request), **posted(request))
    start = new_work(request, "Import", Job.Task.IMPORT_TABLE, preview=True)
    return form_page(request, "tables/import.html", form, start)


@opens(Table)
def overview(request: HttpRequest, table: Table) -> HttpResponse:
    from simcore.tables.overview import example_lists

    context = {
        "table": table,
        "studies": Study.visible_to(request.user).filter(table=table),
        "examples": example_lists(table.open()).items(),
    }
    return render(request, "tables/overview.html", context)
