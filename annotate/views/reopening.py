"""Opening a job's form again, with what was typed and uploaded.

A job remembers the form that started it. The form's address with `?job=KEY` shows the form as it
was sent. Sending it again starts a new job, which takes the place of the old one.
"""

from contextlib import suppress
from dataclasses import asdict
from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest
from django.utils.datastructures import MultiValueDict

from annotate.forms.refusals import labels_of, refuse
from annotate.models import Job
from annotate.models.jobs import SentForm
from annotate.services.jobs import queue
from annotate.views.access import researcher

KEEP = "keep_upload"  # the tick boxes, each with the name of a field whose upload is to be reused
NOT_KEPT = "The job's settings and files are no longer kept. It was run again, or discarded."
UPLOAD_NOT_KEPT = "The earlier upload is no longer kept. Please choose the file again."


def job_to_reopen(request: HttpRequest) -> Job | None:
    """Return the job that the address names, if it is the researcher's and came from this page."""
    if "job" not in request.GET or not request.user.is_authenticated:
        return None
    with suppress(Job.DoesNotExist, ValidationError):
        job = Job.objects.get(pk=request.GET["job"], owner=researcher(request), state__in=Job.IDLE)
        if job.sent_form and job.sent_form.path == request.path:
            return job
    if request.method != "POST":
        messages.info(request, NOT_KEPT)
    return None


def reopen(request: HttpRequest, form: Any, job: Job | None) -> None:
    """Give a form what its job has kept. parts/form.html shows what this sets."""
    wanted = request.POST.getlist(KEEP) if form.is_bound else []
    form.kept_uploads = {}
    if job and (sent := job.sent_form):
        form.reopened_job = job
        if request.method != "POST":
            form.is_bound, form.data = True, MultiValueDict(sent.values)
            wanted = list(sent.uploads)
        if sent.uploads:
            form.use_required_attribute = False  # Or the browser would insist on a new file.
        form.files = request.FILES  # The request closes these files when it ends.
        for field in sent.uploads.keys() & form.fields.keys():
            paths = [job.uploads / path for path in sent.uploads[field]]
            if not all(path.is_file() for path in paths):
                continue
            form.kept_uploads[field] = [path.name for path in paths]
            if field in wanted and field not in form.files:
                files = [UploadedFile(p.open("rb"), p.name, size=p.stat().st_size) for p in paths]
                form.files.setlist(field, files)
    for field in set(wanted) & form.fields.keys() - form.files.keys():
        form.errors.pop(field, None)  # That the field is required says less.
        form.add_error(field, UPLOAD_NOT_KEPT)
    if job and request.method != "POST" and (problem := _problem_of(job)):
        refuse(form, problem)


def remember(request: HttpRequest, form: Any, job: Job, replaced: Job | None) -> None:
    """Record the form on the job that it has started, and discard the job that it came from."""
    if form.fields:
        sent = SentForm(
            path=request.path,
            section=request.POST.get("do", ""),
            values={name: form.data.getlist(name) for name in form.fields if name in form.data},
            uploads={
                name: [job.stored_uploads[file] for file in files]
                for name, files in form.files.lists()
                if all(file in job.stored_uploads for file in files)
            },
            labels=labels_of(form),
        )
        Job.objects.filter(pk=job.pk).update(form=asdict(sent))
    if replaced:
        queue.discard(replaced)


def _problem_of(job: Job) -> str:
    # Previews load the numeric libraries, which would slow the start of every command.
    from annotate.services.previews import preview_of

    return preview_of(job).problem if job.state == Job.State.DRAFT else job.message
