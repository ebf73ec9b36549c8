"""What a script can do. A docstring here is the operation's text in the OpenAPI description."""

from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.http import FileResponse, HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import Router, Status

from annotate.api import bodies, shapes
from annotate.models import Counts, Job, PrecisionEstimate, Run, Study, Table
from annotate.services.jobs import queue
from annotate.services.precision import stored as estimates
from annotate.services.runs import export_jobs
from annotate.services.runs.label_changes import outdated_runs, result_of
from annotate.services.studies import advisers, dashboard
from annotate.services.studies.progress import with_progress
from annotate.views import precision
from annotate.views.access import researcher
from annotate.views.runs.exports import download, prepared_file
from simcore.errors import HeadtailError, require_choice
from simcore.files.export import FORMATS

router = Router()
_FILE = {"responses": {200: {"description": "A file", "content": {"*/*": {}}}}}


def _study(request: HttpRequest, name: str) -> Study:
    return get_object_or_404(Study.visible_to(request.user), name=name)


def _studies(request: HttpRequest) -> QuerySet[Study]:
    return with_progress(Study.visible_to(request.user)).select_related("owner", "table")


def _queued(
    request: HttpRequest, title: str, task: Job.Task, study: Study, options: dict
) -> Status:
    return Status(202, queue.start(title, task, researcher(request), study=study, **options))


@router.get("/studies", response=list[shapes.StudyOut], tags=["Studies"])
def list_studies(request: HttpRequest) -> QuerySet[Study]:
    """Your own studies and those shared with you, newest first."""
    return _studies(request)


@router.get("/studies/{name}", response=shapes.StudyOut, tags=["Studies"])
def read_study(request: HttpRequest, name: str) -> Study:
    """One study, from its running totals. It is cheap enough to poll."""
    return get_object_or_404(_studies(request), name=name)


@router.get("/studies/{name}/progress", response=shapes.ProgressOut, tags=["Studies"])
def read_progress(request: HttpRequest, name: str) -> dict[str, Any]:
    """What the dashboard shows."""
    return dashboard.dashboard_of(_study(request, name)).as_dict()


@router.get(
    "/studies/{name}/agreement", response=shapes.AgreementOut, tags=["Studies"], exclude_unset=True
)
def read_agreement(request: HttpRequest, name: str) -> dict[str, Any]:
    """How far the annotators agree, as from `headtail agreement --json`."""
    return advisers.agreement_with_rates(_study(request, name))


@router.post("/studies/{name}/retrain", response={202: shapes.JobOut}, tags=["Retraining"])
def retrain(request: HttpRequest, name: str, options: bodies.RetrainIn | None = None) -> Status:
    """Queue a retraining. Follow the job's `url` until it is done, then fetch its `run`."""
    study, given = _study(request, name), (options or bodies.RetrainIn()).values_for(request.user)
    return _queued(request, f"Retrain {study}", Job.Task.RETRAIN, study, given)


@router.get("/jobs/{uuid:key}", response=shapes.JobOut, tags=["Retraining"])
def read_job(request: HttpRequest, key: UUID) -> Job:
    """How far one of your jobs has come."""
    return get_object_or_404(Job, pk=key, owner=request.user)


@router.post("/jobs/{uuid:key}/cancel", response=shapes.JobOut, tags=["Retraining"])
def cancel_job(request: HttpRequest, key: UUID) -> Job:
    """Stop a job that is waiting or running."""
    queue.cancel(read_job(request, key))
    return read_job(request, key)


@router.get("/studies/{name}/runs", response=list[shapes.RunBrief], tags=["Retraining"])
def list_runs(request: HttpRequest, name: str) -> list[shapes.RunBrief]:
    """A study's runs, newest first."""
    study = _study(request, name)
    runs = list(study.runs.light())
    outdated = outdated_runs(study, runs)
    return [
        shapes.RunBrief(
            run=run.number,
            created=run.created,
            recommended=run.result["recommended"],
            labels_changed=run.number in outdated,
        )
        for run in runs
    ]


@router.get("/studies/{name}/runs/{int:number}", response=shapes.RunOut, tags=["Retraining"])
def read_run(request: HttpRequest, name: str, number: int) -> dict[str, Any]:
    """A run's models and rates, as from `headtail retrain --json`."""
    return _shown(get_object_or_404(_study(request, name).runs.light(), number=number))


@router.get("/studies/{name}/runs/latest", response=shapes.RunOut, tags=["Retraining"])
def read_latest_run(request: HttpRequest, name: str) -> dict[str, Any]:
    """The newest run's models and rates."""
    return _shown(get_object_or_404(_study(request, name).runs.light()[:1]))


def _shown(run: Run) -> dict[str, Any]:
    return {**result_of(run), "run": run.number, "created": run.created, "settings": run.settings}


@router.post("/studies/{name}/precision", response={202: shapes.JobOut}, tags=["Precision"])
def estimate_precision(request: HttpRequest, name: str) -> Status:
    """Queue an estimate from today's labels. Once the job is done, GET this address."""
    return Status(202, estimates.start(_study(request, name), researcher(request)))


@router.get("/studies/{name}/precision", response=shapes.PrecisionOut, tags=["Precision"])
def read_precision(request: HttpRequest, name: str) -> dict[str, Any]:
    """The latest estimate, as from `headtail precision --json`."""
    estimate = _estimate(request, name)
    return {**estimates.result_of(estimate), "created": estimate.created}


@router.get("/studies/{name}/precision.{ending}", tags=["Precision"], openapi_extra=_FILE)
def export_precision(request: HttpRequest, name: str, ending: str) -> FileResponse:
    """The latest estimate as `tsv`, `csv`, `xlsx`, `jsonl`, `parquet` or `tex`."""
    estimate = _estimate(request, name)
    require_choice("format", ending, [*FORMATS, "tex"])
    return precision.file_of(estimate, ending)


def _estimate(request: HttpRequest, name: str) -> PrecisionEstimate:
    if estimate := PrecisionEstimate.objects.filter(study=_study(request, name)).first():
        return estimate
    raise HeadtailError(f"{name} has no estimate yet. POST to /api/studies/{name}/precision.")


@router.get("/studies/{name}/export/{what}.{ending}", tags=["Exports"], openapi_extra=_FILE)
def export_study(
    request: HttpRequest, name: str, what: str, ending: str, run: int | None = None
) -> FileResponse:
    """The `pairs`, `labels`, `judgments` or `rates` that `headtail export` writes, as `tsv`, `csv`,
    `xlsx`, `jsonl` or `parquet`, and rates as `tex` too. `run` is by default the latest run."""
    study = _study(request, name)
    require_choice("export", what, ("pairs", "labels", "judgments", "rates"))
    require_choice("format", ending, [*FORMATS, "tex"] if what == "rates" else FORMATS)
    return download(study, what, ending, run)


@router.post("/studies/{name}/export/predictions", response={202: shapes.JobOut}, tags=["Exports"])
def export_predictions(
    request: HttpRequest, name: str, options: bodies.PredictionsIn | None = None
) -> Status:
    """Queue the predictions for the study's whole table. The file then appears under `ready`."""
    from annotate.services.runs.training import run_of

    study = _study(request, name)
    given = (options or bodies.PredictionsIn()).values_for(request.user)
    given["run"] = run_of(study, given["run"]).number  # Refuse at once if there is no such run.
    return _queued(
        request, f"Export the predictions of {study}", Job.Task.EXPORT_PREDICTIONS, study, given
    )


@router.post("/studies/{name}/export/thesaurus", response={202: shapes.JobOut}, tags=["Exports"])
def export_thesaurus(
    request: HttpRequest, name: str, options: bodies.ThesaurusIn | None = None
) -> Status:
    """Queue the corrected thesaurus: a table, unless `format` is skos or solr. See `ready`."""
    from annotate.services.runs.training import run_of

    study = _study(request, name)
    given = (options or bodies.ThesaurusIn()).values_for(request.user)
    given["run"] = run_of(study, given["run"]).number
    title = f"Export the thesaurus of {study}"
    return _queued(request, title, Job.Task.EXPORT_THESAURUS, study, given)


@router.post("/studies/{name}/export/bundle", response={202: shapes.JobOut}, tags=["Exports"])
def export_bundle(
    request: HttpRequest, name: str, options: bodies.BundleIn | None = None
) -> Status:
    """Queue the study's bundle. The file then appears under `ready`."""
    study, given = _study(request, name), (options or bodies.BundleIn()).values_for(request.user)
    return _queued(request, f"Export the bundle of {study}", Job.Task.EXPORT_BUNDLE, study, given)


@router.get("/studies/{name}/export/ready", response=list[shapes.FileOut], tags=["Exports"])
def list_ready(request: HttpRequest, name: str) -> list[dict[str, Any]]:
    """The latest predictions and bundles, newest first."""
    here = request.path.removesuffix("/")
    return [
        {"name": f.path.name, "made": f.made, "bytes": f.size, "url": f"{here}/{f.path.name}"}
        for f in export_jobs.files_of(_study(request, name))
    ]


@router.get("/studies/{name}/export/ready/{file}", tags=["Exports"], openapi_extra=_FILE)
def fetch_ready(request: HttpRequest, name: str, file: str) -> HttpResponseBase:
    """One of those files."""
    return prepared_file(request, name, file=file)


@router.get("/tables", response=list[shapes.StoredOut], tags=["Exports"])
def list_tables(request: HttpRequest) -> QuerySet[Table]:
    """Your own tables, and those of studies shared with you."""
    return Table.visible_to(request.user).select_related("owner")


@router.get("/tables/{name}/export.{ending}", tags=["Exports"], openapi_extra=_FILE)
def export_table(request: HttpRequest, name: str, ending: str) -> FileResponse:
    """Every head with its tails and their scores."""
    table = get_object_or_404(list_tables(request), name=name)
    require_choice("format", ending, FORMATS)
    return download(table, "table", ending)


@router.get("/counts", response=list[shapes.StoredOut], tags=["Exports"])
def list_counts(request: HttpRequest) -> QuerySet[Counts]:
    """Your own counts, and those behind the tables that you can see."""
    return Counts.visible_to(request.user).select_related("owner")


@router.get("/counts/{name}/export.{ending}", tags=["Exports"], openapi_extra=_FILE)
def export_counts(request: HttpRequest, name: str, ending: str) -> FileResponse:
    """Rows of word, attribute and count."""
    counts = get_object_or_404(list_counts(request), name=name)
    require_choice("format", ending, FORMATS)
    return download(counts, "counts", ending)
