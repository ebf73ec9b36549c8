"""The first page: a researcher's studies, tables, counts, vectors and jobs."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotate.models import Counts, Job, Study, Table, Vectors
from annotate.services.studies.progress import with_progress
from annotate.views.access import researcher


def home(request: HttpRequest) -> HttpResponse:
    user = researcher(request)
    jobs = list(Job.objects.filter(owner=user).exclude(state=Job.State.DONE)[:10])
    context = {
        "studies": with_progress(Study.visible_to(user)),
        "tables": Table.visible_to(user).select_related("counts", "vectors"),
        "all_counts": Counts.visible_to(user),
        "all_vectors": Vectors.visible_to(user),
        "jobs": jobs,
        "is_busy": any(job.active for job in jobs),
    }
    return render(request, "home.html", context)
