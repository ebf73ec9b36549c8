"""Starting a study from a table's sample, and importing labels into a new or existing one."""

from typing import Any

from django.http import HttpRequest, HttpResponse

from annotate.forms.studies import ImportLabelsForm, SampleForm
from annotate.models import Job, Study, Table
from annotate.views.access import opens, researcher
from annotate.views.form_pages import form_page, new_work, posted


@opens(Table)
def sample(request: HttpRequest, table: Table) -> HttpResponse:
    form = SampleForm(researcher(request), table, **posted(request))
    start = new_work(request, "Sample", Job.Task.SAMPLE, table=table)
    return form_page(request, "studies/sample.html", form, start, table=table)


def import_labels(request: HttpRequest, study: Study | None = None) -> HttpResponse:
    target: dict[str, Any] = {"name": study.name, "into": study} if study else {"must_be_new": True}
    form = ImportLabelsForm(researcher(request), study, **posted(request))
    start = new_work(request, "Import into", Job.Task.IMPORT_LABELS, preview=True, **target)
    template = "studies/import.html" if study else "studies/new.html"
    return form_page(request, template, form, start, study=study)
