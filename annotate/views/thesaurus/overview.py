"""The Thesaurus page: building the lists, saying how good they are, and drawing a check."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from annotate.forms.thesaurus import ListsForm
from annotate.models import Job, Run, Study
from annotate.options.thesaurus import Check, Lists
from annotate.services.jobs import queue
from annotate.views.access import opens, researcher
from annotate.views.form_pages import number_asked


def _run_asked(request: HttpRequest, study: Study) -> Run | None:
    runs = study.runs.light()
    if not (number := number_asked(request, "run")):
        return runs.first()
    if run := runs.filter(number=number).first():
        return run
    raise Http404


def _lists_form(request: HttpRequest) -> ListsForm:
    return ListsForm({"threshold": Lists.threshold, "top": Lists.top, **request.GET.dict()})


@opens(Study)
def thesaurus(request: HttpRequest, study: Study) -> HttpResponse:
    from annotate.services.thesaurus.lists import latest_built, stored_thesaurus
    from annotate.services.thesaurus.overview import example_entries, overview_of

    run, form = _run_asked(request, study), _lists_form(request)
    context: dict[str, Any] = {"study": study, "run": run, "built": latest_built(study)}
    if not (run and (stored := stored_thesaurus(run))):
        return render(request, "thesaurus/unbuilt.html", context)
    lists = Lists(**form.cleaned_data) if form.is_valid() else Lists()
    context |= {
        "form": form,
        "overview": overview_of(run, stored, lists, researcher(request)),
        "examples": example_entries(stored, lists).items(),
        "check_size": Check.pairs,
    }
    return render(request, "thesaurus/overview.html", context, status=400 if form.errors else 200)


@require_POST
@opens(Study)
def build(request: HttpRequest, study: Study) -> HttpResponse:
    from annotate.services.thesaurus.lists import start

    if not (run := _run_asked(request, study)):
        return redirect("thesaurus", study.name)
    return redirect(start(run, researcher(request)))


@require_POST
@opens(Study)
def check(request: HttpRequest, study: Study) -> HttpResponse:
    run, form, user = _run_asked(request, study), _lists_form(request), researcher(request)
    if not (run and form.is_valid()):
        messages.error(
            request, "No sample was drawn. Train a model, and build its thesaurus first."
        )
        return redirect("thesaurus", study.name)
    title = f"Draw a sample from the thesaurus of {study}"
    values = {"study": study, "owner": user, "run": run.number, **form.cleaned_data}
    return redirect(queue.start(title, Job.Task.CHECK_THESAURUS, user, **values))
