"""The entry editor. Its script asks for entries and sends corrections, and gets JSON back.

A correction carries no form id. It names the record that it replaces, so sending it twice is safe.
"""

from typing import TYPE_CHECKING, Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string

from annotate.forms.refusals import naming_fields
from annotate.models import Correction, Study
from annotate.options.thesaurus import Lists
from annotate.services.thesaurus import corrections
from annotate.views.access import opens, researcher
from annotate.views.form_pages import number_asked
from simcore.errors import HeadtailError, quoted
from simcore.studies.questions import RELATION
from simcore.words import normal

if TYPE_CHECKING:
    from annotate.services.thesaurus.entry import Entry

ORDERS = {"frequency": "Most frequent first", "doubt": "Least certain first"}


def _entry(request: HttpRequest, study: Study) -> "Entry":
    """Without a head, go on where the editor left off, or start the queue that they ask for."""
    from annotate.services.thesaurus.entry import entry_of, first_uncorrected, queue
    from annotate.services.thesaurus.lists import latest_built, stored_thesaurus

    run = latest_built(study)
    if not (thesaurus := run and stored_thesaurus(run)):
        raise HeadtailError(f"{study} has no thesaurus yet. Build it on the Thesaurus page.")
    if not (head := normal(request.GET.get("head", ""))):
        heads = queue(thesaurus, _order(request))
        last = study.corrections.filter(by=researcher(request)).last()
        goes_on = last and "order" not in request.GET and last.head in heads
        head = last.head if last and goes_on else first_uncorrected(study, heads)
    return entry_of(study, thesaurus, head, Lists(), _order(request))


def _order(request: HttpRequest) -> str:
    return "doubt" if request.GET.get("order") == "doubt" else "frequency"


@opens(Study)
def editor(request: HttpRequest, study: Study) -> HttpResponse:
    from annotate.services.thesaurus.lists import latest_built

    if not (run := latest_built(study)):
        return redirect("thesaurus", study.name)
    context = {"study": study, "run": run, "entry": _entry(request, study)}
    choices = {"orders": ORDERS, "order": _order(request), "relations": RELATION.answers}
    return render(request, "thesaurus/editor.html", context | choices)


@opens(Study)
def entry(request: HttpRequest, study: Study) -> JsonResponse:
    """Send an entry as it is now, after acting on any correction that is posted to it."""
    reply: dict[str, Any] = {}
    status = 200
    try:
        shown = _entry(request, study)
    except HeadtailError as error:
        return JsonResponse({"error": naming_fields(str(error))}, status=404)
    if request.method == "POST":
        try:
            if record := _act(request, study, shown):
                reply = {"tail": record.tail, "version": record.pk, "said": _in_words(record)}
        except HeadtailError as error:
            reply = {"error": naming_fields(str(error))}
            status = 409 if isinstance(error, corrections.Conflict) else 400
        shown = _entry(request, study)
    html = render_to_string("thesaurus/entry.html", {"entry": shown})
    return JsonResponse(reply | {"html": html}, status=status)


def _act(request: HttpRequest, study: Study, shown: "Entry") -> Correction | None:
    head, by = shown.head, researcher(request)
    action, tail = request.POST.get("action", ""), request.POST.get("tail", "")
    if head != request.GET.get("head"):
        raise HeadtailError("Name the entry to correct.")
    if action == "undo":
        return corrections.undo(study=study, head=head, by=by)
    if action == "add":
        action, tail = "accept", corrections.typed_word(tail, head)
    elif tail not in [one.word for one in shown.tails]:
        raise HeadtailError(f"Not saved: {quoted(tail)} is no longer in this entry.")
    seen = number_asked(request, "seen")
    return corrections.correct(study=study, head=head, tail=tail, action=action, by=by, seen=seen)


def _in_words(record: Correction) -> str:
    relation = f" ({RELATION.label_of(record.relation).lower()})" if record.relation else ""
    state = f"{quoted(record.tail)} is {record.verdict or 'no longer corrected'}{relation}."
    return f"Undone: {state}" if record.is_undo else f"Saved: {state}"


@opens(Study)
def examples(request: HttpRequest, study: Study) -> HttpResponse:
    """These come apart from the entry, because finding them takes longer in a large corpus."""
    from annotate.services.thesaurus.entry import examples_of

    found = examples_of(study, request.GET.get("head", ""), request.GET.get("tail", ""))
    return render(request, "thesaurus/entry_examples.html", {"examples": found})
