"""Making a study, filling it and following it."""

from typing import Any

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Router, Status

from annotate.api import bodies, shapes
from annotate.api.common import queued, study_of, table_of
from annotate.models import Job, Study
from annotate.services.studies import advisers, annotators, dashboard, items
from annotate.services.studies.importing import Imported
from annotate.services.studies.progress import with_progress
from annotate.views.access import researcher, site
from simcore.studies.question_files import as_toml

router = Router(tags=["Studies"])


@router.get("/studies", response=list[shapes.StudyOut])
def list_studies(request: HttpRequest) -> QuerySet[Study]:
    """Your own studies and those shared with you, newest first."""
    return with_progress(Study.visible_to(request.user)).select_related("owner", "table")


@router.get("/studies/{name}", response=shapes.StudyOut)
def read_study(request: HttpRequest, name: str) -> Study:
    """One study, from its running totals. It is cheap enough to poll."""
    return get_object_or_404(list_studies(request), name=name)


@router.post("/studies", response={201: shapes.StudyOut})
def create_study(request: HttpRequest, body: bodies.StudyIn) -> Status:
    """Make a study of the given `pairs`, or an empty one. To draw the pairs, sample a table."""
    study = items.create_study(
        owner=researcher(request),
        name=body.name,
        question=body.asked(),
        pairs=[pair.as_row() for pair in body.pairs],
        **body.values_for(request.user),
    )
    return Status(201, read_study(request, study.name))


@router.post("/tables/{name}/sample", response={202: shapes.JobOut})
def sample_table(request: HttpRequest, name: str, body: bodies.SampleIn) -> Status:
    """Queue the drawing of a new study from this table, and from any `others` to compare with."""
    given = body.values_for(request.user) | {"table": table_of(request, name)}
    given["question"] = SimpleUploadedFile("question.toml", as_toml(body.asked()).encode())
    new = Study.free_name(body.name)
    return queued(request, f"Sample {new}", Job.Task.SAMPLE, owner=request.user, name=new, **given)


@router.post("/studies/{name}/pairs", response=shapes.ImportedOut)
def add_pairs(request: HttpRequest, name: str, body: bodies.PairsIn) -> Imported:
    """Add pairs: all of them, or none if one is wrong. A pair that the study has is skipped."""
    study, rows = study_of(request, name), [pair.as_row() for pair in body.pairs]
    return items.add_items(study=study, what="pairs", items=rows, **body.values_for(request.user))


@router.post("/studies/{name}/judgments", response=shapes.ImportedOut)
def add_judgments(request: HttpRequest, name: str, body: bodies.JudgmentsIn) -> Imported:
    """Add judgments, and any of their pairs that are new: all of them, or none if one is wrong.

    An answer is never overwritten, and it is safe to send the same request again. If a model gave
    the answers, set `kind` to `model`.
    """
    study, given = study_of(request, name), body.values_for(request.user)
    rows = [judgment.as_row() for judgment in body.judgments]
    return items.add_items(study=study, what="judgments", items=rows, **given)


@router.post("/studies/{name}/invitations", response=shapes.InvitedOut)
def invite(request: HttpRequest, name: str, body: bodies.InvitationsIn) -> dict[str, Any]:
    """Give each name a personal link to the labelling page. A known name keeps its link."""
    study = study_of(request, name)
    invited = annotators.invite(study=study, names=body.names, **body.values_for(request.user))
    return {
        "invitations": [
            {"name": who.name, "path": who.path, "url": site(request) + who.path} for who in invited
        ],
        "warning": annotators.still_excluded(invited),
    }


@router.get("/studies/{name}/progress", response=shapes.ProgressOut)
def read_progress(request: HttpRequest, name: str) -> dict[str, Any]:
    """What the dashboard shows."""
    return dashboard.dashboard_of(study_of(request, name)).as_dict()


@router.get("/studies/{name}/agreement", response=shapes.AgreementOut, exclude_unset=True)
def read_agreement(request: HttpRequest, name: str) -> dict[str, Any]:
    """How far the annotators agree, as from `headtail agreement --json`."""
    return advisers.agreement_with_rates(study_of(request, name))
