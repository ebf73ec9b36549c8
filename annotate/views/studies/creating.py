"""Starting a study from a table's sample, and importing labels into a new or existing one."""

from typing import Any

from django.http import HttpRequest, HttpResponse

from annotate.forms.studies import ImportLabelsForm, SampleForm
from annotate.models import Job, Study, Table
from annotate.services.jobs import queue
from annotate.views.access import opens, researcher
from annotate.views.form_pages import form_page, posted


@opens(Table)
def sample(request: HttpRequest, table: Table) -> HttpResponse:
    user = researcher(request)

    def start(**values: Any) -> Job:
        return queue.start(
            f"Sample {values['name']}",
            Job.Task.SAMPLE,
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
            Job.Task.IMPORT_LABELS,
            user,
            owner=user,
            **values,
        )

    form = ImportLabelsForm(user, study, **posted(request))
    return form_page(
        request, "studies/import.html" if study else "studies/new.html", form, start, study=study
    )
