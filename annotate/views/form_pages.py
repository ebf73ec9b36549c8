"""Showing a page with one form or several, and acting on the form that is sent."""

import hashlib
from collections.abc import Callable
from typing import Any, NamedTuple

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotate.forms.refusals import naming_fields, refuse
from annotate.models import Job
from annotate.services.jobs import queue
from annotate.views.access import researcher
from annotate.views.reopening import job_to_reopen, remember, reopen
from simcore.errors import HeadtailError


def posted(request: HttpRequest) -> dict[str, Any]:
    """The arguments that bind a form, if one was sent."""
    return {"data": request.POST, "files": request.FILES} if request.method == "POST" else {}


def form_page(
    request: HttpRequest,
    template: str,
    form: forms.BaseForm,
    act: Callable[..., Any],
    **context: Any,
) -> HttpResponse:
    """Show a form. If it is valid, pass its values to `act`, and go to what that returns."""
    earlier = job_to_reopen(request)
    reopen(request, form, earlier)
    done = _submit(request, form, act, earlier)
    if request.method == "POST" and form.is_valid():
        return redirect(done)
    status = 400 if request.method == "POST" and form.errors else 200
    return render(request, template, {"form": form, **context}, status=status)


def _submit(
    request: HttpRequest, form: forms.BaseForm, act: Callable[..., Any], earlier: Job | None
) -> Any:
    """Act on a form that was sent and is valid. If `act` refuses, the form gets the error."""
    if request.method != "POST" or not form.is_valid():
        return None
    try:
        done = act(**form.cleaned_data)
    except HeadtailError as error:
        refuse(form, str(error))
        return None
    if isinstance(done, Job):
        remember(request, form, done, earlier)
    return done


def new_work(
    request: HttpRequest, verb: str, task: Job.Task, preview: bool = False, **given: Any
) -> Callable[..., Job]:
    """Return an `act` that queues a job to make the work which the form's `name` names.

    With `preview`, the job waits until the researcher has seen how its file is read.
    """

    def act(**values: Any) -> Job:
        user, values = researcher(request), values | given
        add = queue.draft if preview else queue.start
        return add(f"{verb} {values['name']}", task, user, owner=user, **values)

    return act


def number_asked(request: HttpRequest, name: str) -> int:
    """Return a whole number from the query string, or 0 if it is missing or malformed."""
    text = request.GET.get(name, "")
    return int(text) if text.isdecimal() and len(text) < 10 else 0


class Section(NamedTuple):
    """One of several forms on a page. `act` takes its values, and may return what to say.

    `initial` holds the stored values. A form that was opened before they changed is refused.
    """

    form: Callable[..., forms.Form]
    act: Callable[..., Any]
    initial: dict[str, Any] | None = None


def sections_page(
    request: HttpRequest, template: str, sections: dict[str, Section], **context: Any
) -> HttpResponse:
    """Show several forms, and handle the one whose name the pressed button gives as `do`."""
    shown, sent = {}, request.POST.get("do")
    job = job_to_reopen(request)
    for name, section in sections.items():
        bound = posted(request) if name == sent else {}
        shown[name] = form = section.form(initial=section.initial, auto_id=f"{name}_%s", **bound)
        earlier = job if job and job.sent_form and job.sent_form.section == name else None
        if sent in (name, None):
            reopen(request, form, earlier)
        _refuse_if_stale(form)
        done = _submit(request, form, section.act, earlier)
        if name == sent and form.is_valid():
            if isinstance(done, Job):
                return redirect(done)
            messages.success(request, naming_fields(str(done or "Saved.")))
            return redirect(request.path)
    return render(request, template, {"forms": shown, **context}, status=400 if sent else 200)


def _refuse_if_stale(form: Any) -> None:
    """Refuse a form whose stored values have changed since it was shown.

    parts/form.html sends `version` back with the form. It shows `conflicts` above the typed values,
    with the new version, so that the researcher can save again after seeing both.
    """
    stored = [form[name].initial for name in form.initial if name in form.fields]
    form.version = hashlib.sha256(repr(stored).encode()).hexdigest()[:16]
    if form.data.get("version", form.version) == form.version:
        return
    form.conflicts = [form[name] for name in form.changed_data if name in form.initial]
    if form.conflicts:
        form.add_error(
            None,
            "Not saved: this was changed in another tab, or by someone else, after you opened the "
            "page. Compare the two versions below. Saving again replaces the stored one.",
        )
