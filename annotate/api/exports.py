"""Taking a study's data away."""

from typing import Any

from django.http import FileResponse, HttpRequest
from django.http.response import HttpResponseBase
from ninja import Router, Status

from annotate.api import bodies, shapes
from annotate.api.common import FILE, queued, study_of
from annotate.models import Job
from annotate.services.runs import export_jobs
from annotate.services.runs.training import run_of
from annotate.views.runs.exports import download, prepared_file
from simcore.errors import require_choice
from simcore.files.export import FORMATS

router = Router(tags=["Exports"])


@router.get("/studies/{name}/export/{what}.{ending}", openapi_extra=FILE)
def export_study(
    request: HttpRequest, name: str, what: str, ending: str, run: int | None = None
) -> FileResponse:
    """The `pairs`, `labels`, `judgments` or `rates` that `headtail export` writes, as `tsv`, `csv`,
    `xlsx`, `jsonl` or `parquet`, and rates as `tex` too. `run` is by default the latest run."""
    study = study_of(request, name)
    require_choice("export", what, ("pairs", "labels", "judgments", "rates"))
    require_choice("format", ending, [*FORMATS, "tex"] if what == "rates" else FORMATS)
    return download(study, what, ending, run)


@router.post("/studies/{name}/export/predictions", response={202: shapes.JobOut})
def export_predictions(
    request: HttpRequest, name: str, options: bodies.PredictionsIn | None = None
) -> Status:
    """Queue the predictions for the study's whole table. The file then appears under `ready`."""
    return _export(request, name, "predictions", options or bodies.PredictionsIn())


@router.post("/studies/{name}/export/thesaurus", response={202: shapes.JobOut})
def export_thesaurus(
    request: HttpRequest, name: str, options: bodies.ThesaurusIn | None = None
) -> Status:
    """Queue the corrected thesaurus: a table, unless `format` is skos or solr. See `ready`."""
    return _export(request, name, "thesaurus", options or bodies.ThesaurusIn())


@router.post("/studies/{name}/export/bundle", response={202: shapes.JobOut})
def export_bundle(
    request: HttpRequest, name: str, options: bodies.BundleIn | None = None
) -> Status:
    """Queue the study's bundle. The file then appears under `ready`."""
    return _export(request, name, "bundle", options or bodies.BundleIn())


def _export(request: HttpRequest, name: str, what: str, options: bodies.Body) -> Status:
    study, given = study_of(request, name), options.values_for(request.user)
    if "run" in given:
        given["run"] = run_of(study, given["run"]).number  # Refuse at once if there is no such run.
    task = Job.Task(f"export_{what}")
    return queued(request, f"Export the {what} of {study}", task, study=study, **given)


@router.get("/studies/{name}/export/ready", response=list[shapes.FileOut])
def list_ready(request: HttpRequest, name: str) -> list[dict[str, Any]]:
    """The latest predictions, thesauri and bundles, newest first."""
    here = request.path.removesuffix("/")
    return [
        {"name": f.path.name, "made": f.made, "bytes": f.size, "url": f"{here}/{f.path.name}"}
        for f in export_jobs.files_of(study_of(request, name))
    ]


@router.get("/studies/{name}/export/ready/{file}", openapi_extra=FILE)
def fetch_ready(request: HttpRequest, name: str, file: str) -> HttpResponseBase:
    """One of those files."""
    return prepared_file(request, name, file=file)
