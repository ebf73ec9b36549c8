"""Starting a study from a table's sample, and importing labels into a new or existing one."""

from typing import Any

from django.http import HttpRequest, HttpResponse

from annotate.forms.studies import ImportLabelsForm, SampleForm
from annotate.models import Job, Study, Table
from annotate.views.access import opens, researcher
from annotate.views.form_pages import form_page, new_work, posted
from simcore.precision.planning import labels_needed

_GAPS_IN_POINTS = (20, 15, 10, 5)
_TABLES_COMPARED = (2, 3, 5)


@opens(Table)
def sample(request: HttpRequest, table: Table) -> HttpResponse:
    ticked = {"others": request.GET.getlist("others")}
    form = SampleForm(researcher(request), table, initial=ticked, **posted(request))
    start = new_work(request, "Sample", Job.Task.SAMPLE, table=table)
    needed = {
        points: [labels_needed(points / 100, tables) for tables in _TABLES_COMPARED]
        for points in _GAPS_IN_POINTS
    }
    context = {"table": table, "tables_compared": _TABLES_COMPARED, "labels_needed": needed}
    return form_page(request, "studies/sample.html", form, start, **context)


def import_labels(request: HttpRequest, study: Study | None = None) -> HttpResponse:
    target: dict[str, Any] = {"name": study.name, "into": study} if study else {"must_be_new": True}
    form = ImportLabelsForm(researcher(request), study, **posted(request))
    start = new_work(request, "Import into", Job.Task.IMPORT_LABELS, preview=True, **target)
    template = "studies/import.html" if study else "studies/new.html"
    return form_page(request, template, form, start, study=study)
