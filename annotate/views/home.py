"""The first page: what a researcher can do next, their jobs, and their work."""

from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from annotate.models import Counts, Gold, Job, Run, Study, Table, Vectors
from annotate.models.sampling import StudyTable
from annotate.services.studies.progress import with_progress
from annotate.views.access import researcher
from annotate.views.next_steps import OwnWork, goals

RECENT = timedelta(days=1)
SHOWN_PROBLEMS = 3


def home(request: HttpRequest) -> HttpResponse:
    user = researcher(request)
    studies = with_progress(Study.visible_to(user)).annotate(
        has_run=Exists(Run.objects.filter(study=OuterRef("pk"))),
        compares_tables=Exists(StudyTable.objects.filter(study=OuterRef("pk"), position__gt=0)),
    )
    work = OwnWork(
        studies=list(studies),
        tables=list(Table.visible_to(user).select_related("counts", "vectors")),
        counts=list(Counts.visible_to(user)),
        vectors=list(Vectors.visible_to(user)),
        has_gold=Gold.visible_to(user).exists(),
    )
    jobs = list(_unfinished_jobs(user))
    active = [job for job in jobs if job.active]
    shown = active + [job for job in jobs if not job.active and _is_news(job)][:SHOWN_PROBLEMS]
    context = {
        "goals": goals(work),
        "work": work,
        "jobs": shown,
        "earlier_jobs": [job for job in jobs if job not in shown],
        "is_busy": bool(active),
    }
    return render(request, "home.html", context)


def _unfinished_jobs(user: User) -> QuerySet[Job]:
    own = Job.objects.filter(owner=user).defer("arguments", "form")
    later = own.filter(title=OuterRef("title"), created__gt=OuterRef("created"))
    return own.exclude(state=Job.State.DONE).annotate(was_tried_again=Exists(later))


def _is_news(job: Any) -> bool:
    """Whether a failure or a waiting preview may still need the researcher's attention."""
    is_recent = job.created > timezone.now() - RECENT
    return is_recent and job.state != Job.State.CANCELLED and not job.was_tried_again
