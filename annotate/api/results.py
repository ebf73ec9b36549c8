"""Runs, precision and the thesaurus, and the jobs that make them."""

from typing import Any
from uuid import UUID

from django.http import FileResponse, HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Query, Router, Status

from annotate.api import bodies, shapes
from annotate.api.common import FILE, queued, study_of
from annotate.models import Job, PrecisionEstimate, Run, Study
from annotate.options.thesaurus import Lists
from annotate.services.jobs import queue
from annotate.services.precision import stored as estimates
from annotate.services.runs.label_changes import outdated_runs, result_of
from annotate.services.runs.training import run_of
from annotate.services.thesaurus import lists
from annotate.services.thesaurus.entry import entry_of
from annotate.services.thesaurus.overview import overview_of
from annotate.views import precision
from annotate.views.access import researcher
from simcore.errors import HeadtailError, require_choice
from simcore.files.export import FORMATS
from simcore.thesaurus.lists import Thesaurus
from simcore.words import normal

router = Router()


@router.post("/studies/{name}/retrain", response={202: shapes.JobOut}, tags=["Retraining"])
def retrain(request: HttpRequest, name: str, options: bodies.RetrainIn | None = None) -> Status:
    """Queue a retraining. Follow the job's `url` until it is done, then fetch its `run`."""
    study, given = study_of(request, name), (options or bodies.RetrainIn()).values_for(request.user)
    return queued(request, f"Retrain {study}", Job.Task.RETRAIN, study=study, **given)


@router.get("/jobs/{uuid:key}", response=shapes.JobOut, tags=["Jobs"])
def read_job(request: HttpRequest, key: UUID) -> Job:
    """How far one of your jobs has come."""
    return get_object_or_404(Job, pk=key, owner=request.user)


@router.post("/jobs/{uuid:key}/cancel", response=shapes.JobOut, tags=["Jobs"])
def cancel_job(request: HttpRequest, key: UUID) -> Job:
    """Stop a job that is waiting or running."""
    queue.cancel(read_job(request, key))
    return read_job(request, key)


@router.get("/studies/{name}/runs", response=list[shapes.RunBrief], tags=["Retraining"])
def list_runs(request: HttpRequest, name: str) -> list[shapes.RunBrief]:
    """A study's runs, newest first."""
    study = study_of(request, name)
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
    return _shown(get_object_or_404(study_of(request, name).runs.light(), number=number))


@router.get("/studies/{name}/runs/latest", response=shapes.RunOut, tags=["Retraining"])
def read_latest_run(request: HttpRequest, name: str) -> dict[str, Any]:
    """The newest run's models and rates."""
    return _shown(get_object_or_404(study_of(request, name).runs.light()[:1]))


def _shown(run: Run) -> dict[str, Any]:
    return {**result_of(run), "run": run.number, "created": run.created, "settings": run.settings}


@router.post("/studies/{name}/precision", response={202: shapes.JobOut}, tags=["Precision"])
def estimate_precision(request: HttpRequest, name: str) -> Status:
    """Queue an estimate from today's labels. Once the job is done, GET this address."""
    return Status(202, estimates.start(study_of(request, name), researcher(request)))


@router.get("/studies/{name}/precision", response=shapes.PrecisionOut, tags=["Precision"])
def read_precision(request: HttpRequest, name: str) -> dict[str, Any]:
    """The latest estimate, as from `headtail precision --json`."""
    estimate = _estimate(request, name)
    return {**estimates.result_of(estimate), "created": estimate.created}


@router.get("/studies/{name}/precision.{ending}", tags=["Precision"], openapi_extra=FILE)
def export_precision(request: HttpRequest, name: str, ending: str) -> FileResponse:
    """The latest estimate as `tsv`, `csv`, `xlsx`, `jsonl`, `parquet` or `tex`."""
    estimate = _estimate(request, name)
    require_choice("format", ending, [*FORMATS, "tex"])
    return precision.file_of(estimate, ending)


def _estimate(request: HttpRequest, name: str) -> PrecisionEstimate:
    if estimate := PrecisionEstimate.objects.filter(study=study_of(request, name)).first():
        return estimate
    raise HeadtailError(f"{name} has no estimate yet. POST to /api/studies/{name}/precision.")


@router.post("/studies/{name}/thesaurus", response={202: shapes.JobOut}, tags=["Thesaurus"])
def build_thesaurus(
    request: HttpRequest, name: str, options: bodies.BuildIn | None = None
) -> Status:
    """Queue the building of a run's thesaurus. Once the job is done, GET this address."""
    study = study_of(request, name)
    run = run_of(study, (options or bodies.BuildIn()).run)
    return Status(202, lists.start(run, researcher(request)))


@router.get("/studies/{name}/thesaurus", response=shapes.ThesaurusOut, tags=["Thesaurus"])
def read_thesaurus(
    request: HttpRequest, name: str, options: Query[bodies.ListsIn]
) -> dict[str, Any]:
    """How good the thesaurus is, as from `headtail thesaurus --json`."""
    asked = Lists(**options.values_for(request.user))
    run, thesaurus = _built(study_of(request, name), asked.run)
    return overview_of(run, thesaurus, asked, researcher(request)).as_dict()


@router.get("/studies/{name}/thesaurus/entry", response=shapes.EntryOut, tags=["Thesaurus"])
def read_entry(request: HttpRequest, name: str, options: Query[bodies.EntryIn]) -> dict[str, Any]:
    """A word's entry as the editor shows it, with corrections. Exports have the `kept` tails."""
    study, asked = study_of(request, name), Lists(**options.values_for(request.user))
    run, thesaurus = _built(study, asked.run)
    entry = entry_of(study, thesaurus, normal(options.word), asked)
    about = {"run": run.number, "model_labelled": bool(run.model_labelled)}
    return {"head": entry.head, "tails": entry.tails, **about}


def _built(study: Study, number: int | None) -> tuple[Run, Thesaurus]:
    """Without a number, take the latest run that has a thesaurus."""
    run = run_of(study, number) if number else lists.latest_built(study)
    if run and (thesaurus := lists.stored_thesaurus(run)):
        return run, thesaurus
    which = f"Run {number} of {study}" if number else study
    raise HeadtailError(f"{which} has no thesaurus yet. POST to /api/studies/{study}/thesaurus.")
