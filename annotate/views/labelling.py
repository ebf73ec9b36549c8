"""All that an annotator can reach: their link, the labelling page, and its one endpoint."""

import json
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_POST

from annotate.limits import MOST_BATCH, MOST_HELD
from annotate.models import Annotator, Study
from annotate.services.labelling import annotators
from annotate.services.labelling.exchange import exchange, study_id_of
from annotate.views.errors import refusal

SEATS = "annotators"  # in the session: a key for each study, beside any researcher's sign-in
# Prolific's name comes first; the others are Mechanical Turk's and a plain one.
PARTICIPANT = ("prolific_pid", "workerid", "participant")


def seat(request: HttpRequest, annotator: Annotator) -> HttpResponse:
    """Sign the annotator in, and lead them to the page."""
    if not request.user.is_authenticated:
        request.session.cycle_key()
    request.session[SEATS] = request.session.get(SEATS, {}) | {
        str(annotator.study_id): annotator.key
    }
    return redirect("label", annotator.study.name)


def _dead_link(request: HttpRequest) -> HttpResponse:
    cause = "It may be incomplete, or it has been withdrawn. Ask the researcher for a new one."
    return refusal(request, 404, "This link does not work", cause)


@login_not_required
@never_cache
def join(request: HttpRequest, token: str) -> HttpResponse:
    annotator = Annotator.objects.filter(token=token, revoked=False).select_related("study").first()
    return seat(request, annotator) if annotator else _dead_link(request)


@login_not_required
@never_cache
def crowd(request: HttpRequest, token: str) -> HttpResponse:
    if not (study := Study.objects.filter(crowd_token=token).first()):
        return _dead_link(request)
    given = {name.lower(): value.strip() for name, value in request.GET.dict().items()}
    participant = next((given[name] for name in PARTICIPANT if given.get(name)), "")
    # A platform's preview leaves its placeholder, such as {{%PROLIFIC_PID%}}, unfilled.
    if not participant or participant.startswith(("{", "$")):
        return render(request, "labelling/participant.html")
    try:
        return seat(request, annotators.join_crowd(study=study, participant=participant))
    except annotators.TooManySignUps as error:
        return refusal(request, 429, "The study is busy", str(error))


@login_not_required
@never_cache
@ensure_csrf_cookie
def label(request: HttpRequest, name: str) -> HttpResponse:
    keys = request.session.get(SEATS, {}).values()
    annotator = (
        Annotator.objects.filter(study__name=name, key__in=keys).select_related("study").first()
    )
    if annotator is None:
        return render(request, "labelling/signed_out.html", status=403)
    study = annotator.study
    if study.consent and not annotator.consented:
        if request.method == "POST":
            annotators.consent(annotator=annotator)
            return redirect("label", name)
        return render(request, "labelling/consent.html", {"study": study})
    context = {"study": study, "annotator": annotator, "guidelines": study.guidelines.first()}
    return render(request, "labelling/label.html", context)


@login_not_required
@require_POST
def exchange_view(request: HttpRequest, name: str) -> HttpResponse:
    try:
        key, asked = _parsed(request.body)
    except ValueError as error:
        return JsonResponse({"error": str(error)}, status=400)
    study_id = study_id_of(name)
    key = key or request.session.get(SEATS, {}).get(str(study_id))
    if study_id and key and (reply := exchange(study_id=study_id, key=key, **asked)):
        return JsonResponse(reply, headers={"Cache-Control": "no-store"})
    reason = "You are not an annotator of this study. Open your invitation link."
    pairs = (item.get("pair") for item in asked["judgments"] if isinstance(item, dict))
    refused = [{"pair": pair, "reason": reason} for pair in pairs if type(pair) is int]
    return JsonResponse({"error": reason, "saved": [], "refused": refused}, status=403)


def _parsed(body: bytes) -> tuple[str | None, dict[str, Any]]:
    try:
        given = json.loads(body)
    except (ValueError, RecursionError):
        given = None
    if not isinstance(given, dict):
        raise ValueError("The request must be one JSON object.")
    asked: dict[str, Any] = {
        name: [] if given.get(name) is None else given[name] for name in ("judgments", "slips")
    }
    for name, items in asked.items():
        if not isinstance(items, list) or len(items) > MOST_BATCH:
            raise ValueError(
                f"`{name}` must be a list, within the limit of {MOST_BATCH:,} a request."
            )
    key, want = given.get("as"), given.get("want")
    if want is not None and (type(want) is not int or want < 0):
        raise ValueError("`want` must be a whole number, at least 0.")
    if key is not None and not (isinstance(key, str) and key.isprintable() and key):
        raise ValueError("`as` must be an annotator's key.")
    return key, {**asked, "want": want and min(want, MOST_HELD)}


urlpatterns = [
    path("studies/<name>/exchange/", exchange_view, name="exchange"),
    path("studies/<name>/label/", label, name="label"),
    path("join/<slug:token>/", join, name="join"),
    path("crowd/<slug:token>/", crowd, name="crowd"),
]
