"""Taking data away."""

import io
from functools import partial
from typing import Any

from django.http import FileResponse, Http404, HttpRequest, HttpResponse

from annotate.forms.exports import ThesaurusExportForm
from annotate.forms.runs import BundleForm, PredictionsForm
from annotate.models import Counts, Job, Study, Table
from annotate.services.jobs import queue
from annotate.services.runs import export_jobs
from annotate.services.runs.label_changes import labels_changed
from annotate.views.access import opens, researcher
from annotate.views.files import frame_file
from annotate.views.form_pages import Section, sections_page


def download(
    source: Counts | Table | Study, what: str, ending: str, run: int | None = None
) -> FileResponse:
    from annotate.services.runs.exports import rates_latex, rows_of
    from annotate.services.runs.training import run_of

    if (what, ending) == ("rates", "tex") and isinstance(source, Study):
        file = io.BytesIO(rates_latex(run_of(source, run)))
        return FileResponse(file, as_attachment=True, filename=f"{source}-rates.tex")
    with rows_of(what, source, run) as rows:
        return frame_file(rows, f"{source}-{what}", ending)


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
    if what not in ("pairs", "labels", "judgments", "rates"):
        raise Http404
    return download(study, what, ending, number)


@opens(Study)
def exports(request: HttpRequest, study: Study) -> HttpResponse:
    run = study.runs.light().first()

    def start(task: Job.Task, what: str, **values: Any) -> Job:
        title, user = f"Export the {what} of {study}", researcher(request)
        return queue.start(title, task, user, study=study, **values)

    sections = {"bundle": Section(BundleForm, partial(start, Job.Task.EXPORT_BUNDLE, "bundle"))}
    if run and study.table_id:
        act = partial(start, Job.Task.EXPORT_PREDICTIONS, "predictions", run=run.number)
        sections["predictions"] = Section(PredictionsForm, act, {"max_rank": run.max_rank})
    if run:
        act = partial(start, Job.Task.EXPORT_THESAURUS, "thesaurus", run=run.number)
        sections["thesaurus"] = Section(ThesaurusExportForm, act)
    outdated, files = run and labels_changed(run), export_jobs.files_of(study)
    context = {"study": study, "run": run, "labels_changed": outdated, "files": files}
    return sections_page(request, "runs/exports.html", sections, **context)


@opens(Study)
def prepared_file(request: HttpRequest, study: Study, file: str) -> FileResponse:
    for found in export_jobs.files_of(study):
        if found.path.name == file:
            name = f"{study}-{file}"
            return FileResponse(found.path.open("rb"), as_attachment=True, filename=name)
    raise Http404
