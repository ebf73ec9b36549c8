"""Following a job."""

from datetime import timedelta
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from annotate.failures import disk_has_room
from annotate.forms.refusals import naming_fields
from annotate.models import Job
from annotate.services.jobs import queue
from annotate.views.access import researcher
from annotate.views.errors import refusal

_GONE = (
    "You have no job at this address. It may have been discarded, or replaced by a newer job. "
    "Your jobs are listed on the home page."
)
_HEADER_CHOICES = {"True": True, "False": False}


def job(request: HttpRequest, key: UUID) -> HttpResponse:
    # Previews load the numeric libraries, which would slow the start of every command.
    from annotate.services.previews import preview_of, set_header

    if not (found := Job.objects.filter(pk=key, owner=researcher(request)).first()):
        return refusal(request, 404, "Not found", _GONE)
    if request.method == "POST":
        if "discard" in request.POST:
            queue.discard(found)
            # A job that another tab has started is not discarded, and its page shows that.
            return redirect(found if found.active else "home")
        # The form repeats what its page showed, in case another tab has changed that since.
        if "header" in request.POST:
            set_header(found, _HEADER_CHOICES.get(request.POST["header"]))
        if "preview" not in request.POST:
            (queue.cancel if "cancel" in request.POST else queue.queue)(found)
        return redirect(found)
    labels = found.sent_form.labels if found.sent_form else None
    if found.state == Job.State.DONE:
        # Polling requests get no message, since showing a message removes it.
        if found.message and "X-Live" not in request.headers:
            messages.success(request, naming_fields(found.message, labels))
        return redirect(found.result)
    preview = preview_of(found) if found.state == Job.State.DRAFT else None
    context = {
        "job": found,
        "preview": preview,
        # Many jobs take only a second or two, so the page of a new job asks more often.
        "refresh_ms": 100 if timezone.now() - found.created < timedelta(seconds=3) else 300,
        "problem": naming_fields(preview.problem if preview else found.message, labels),
        # On a full disk, the database cannot even record that the job has failed.
        "is_full": found.active and not disk_has_room(),
    }
    return render(request, "jobs/job.html", context)
