"""All that an annotator can reach: their link, the labelling page, and its one endpoint."""

import json
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.core import signing
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_POST

from annotate.limits import MOST_BATCH, MOST_HELD
from annotate.models import Annotator
from annotate.services.labelling import crowd, exchange_sql
from annotate.services.labelling.exchange import exchange
from annotate.services.labelling.recording import is_pair_id
from annotate.services.studies import annotators
from annotate.views.errors import refusal
from annotate.views.labelling import annotator_session
from annotate.views.languages import catalogue_for, use_language_of
from simcore.errors import HeadtailError
from simcore.studies.questions import N_

# Prolific's name comes first; the others are Mechanical Turk's and a plain one.
PARTICIPANT = ("prolific_pid", "workerid", "participant")
_QUICK_JSON = {"check_circular": False, "separators": (",", ":")}


def _dead_link(request: HttpRequest) -> HttpResponse:
    cause = N_("It may be incomplete, or it has been withdrawn. Ask the researcher for a new one.")
    return refusal(request, 404, N_("This link does not work"), cause)


def _page_of(annotator: Annotator) -> str:
    return f"{reverse('label', args=[annotator.study.name])}?annotator={annotator.pk}"


@login_not_required
@never_cache
def join(request: HttpRequest, token: str) -> HttpResponse:
    annotator = Annotator.objects.filter(token=token).select_related("study").first()
    if annotator:
        use_language_of(request, annotator.study)
    if annotator is None or annotator.revoked:
        return _dead_link(request)
    if annotator.researcher_id not in (None, request.user.pk):
        return redirect(annotator.study)  # which asks the researcher to sign in
    return annotator_session.sign_in(request, annotator)


@login_not_required
@never_cache
def join_crowd(request: HttpRequest, token: str) -> HttpResponse:
    if not (study := crowd.study_of_link(token)):
        return _dead_link(request)
    use_language_of(request, study)
    given = {name.lower(): value.strip() for name, value in request.GET.dict().items()}
    participant = next((given[name] for name in PARTICIPANT if given.get(name)), "")
    known = annotator_session.annotators_in(request, study.name)
    in_browser = next((annotator for annotator in known if annotator.from_crowd), None)

    def ask_for_id(problem: str = "") -> HttpResponse:
        context = {"problem": problem, "resume": in_browser and _page_of(in_browser)}
        return render(request, "labelling/participant.html", context)

    if not participant:
        return ask_for_id()
    try:
        joined = crowd.join(
            study=study, token=token, participant=participant, in_browser=in_browser
        )
    except (crowd.BadParticipantId, crowd.BrowserIsTaken) as error:
        return ask_for_id(str(error))
    except crowd.StudyIsFull:
        return render(
            request, "labelling/full.html", status=200 if token == study.crowd_token else 404
        )
    except crowd.TooManySignUps as error:
        return refusal(request, 429, N_("The study is busy"), str(error))
    return annotator_session.sign_in(request, joined)


@login_not_required
@never_cache
@ensure_csrf_cookie
def label(request: HttpRequest, name: str) -> HttpResponse:
    if (annotator := annotator_session.annotator_of_tab(request, name)) is None:
        return render(request, "labelling/signed_out.html", status=403)
    study = annotator.study
    use_language_of(request, study)
    context = {"study": study, "annotator": annotator, "address": _page_of(annotator)}
    if request.method == "POST":
        if study.consent:
            annotators.consent(annotator=annotator, text=_consent_shown(request, study.consent))
        return redirect(_page_of(annotator))
    if study.consent and not (annotator.consented or annotator.revoked or annotator.completed):
        if annotator.from_crowd and not annotator.started and crowd.is_full(study):
            return render(request, "labelling/full.html")
        context["shown"] = signing.dumps(study.consent, salt="consent", compress=True)
        return render(request, "labelling/consent.html", context)
    # An answer that Shift makes unsure shares the button of the sure one.
    buttons = [button for button in study.question.buttons() if not button.shift]
    shown = {"question": study.question, "buttons": buttons, "guidelines": study.guidelines.first()}
    return render(request, "labelling/label.html", context | shown)


def _consent_shown(request: HttpRequest, current: str) -> str:
    """The form brings back the text that it showed, since the study's may have changed since."""
    if "shown" not in request.POST:
        return current
    try:
        return signing.loads(request.POST["shown"], salt="consent")
    except signing.BadSignature:
        raise HeadtailError(N_("The consent form was damaged. Reload it and try again.")) from None


@login_not_required
@require_POST
def exchange_view(request: HttpRequest, name: str) -> HttpResponse:
    try:
        key, asked = _parsed(request.body)
    except ValueError as error:
        return JsonResponse({"error": str(error)}, status=400)
    key = key or annotator_session.latest_key(request, exchange_sql.find_study(name))
    if key and (owner := exchange_sql.find_key(key)) and owner.study_name == name:
        if owner.researcher_id and owner.researcher_id != request.user.pk:
            # The answers are not refused, so that they wait in the browser for the next sign-in.
            return _turned_away(request, "signed_out", N_("Sign in again to go on labelling."), [])
        if reply := exchange(study_id=owner.study_id, key=key, **asked):
            return JsonResponse(
                reply, json_dumps_params=_QUICK_JSON, headers={"Cache-Control": "no-store"}
            )
    if annotator_session.was_deleted(request, key):
        reason = N_("The study has been deleted.")
        return _turned_away(request, "deleted", reason, asked["judgments"])
    reason = N_("You are not an annotator of this study. Open your invitation link.")
    return _turned_away(request, "stranger", reason, asked["judgments"])


def _turned_away(
    request: HttpRequest, ended: str, reason: str, judgments: list[Any]
) -> HttpResponse:
    reason = catalogue_for(request).gettext(reason)
    pairs = (item.get("pair") for item in judgments if isinstance(item, dict))
    refused = [{"pair": pair, "reason": reason} for pair in pairs if type(pair) is int]
    reply = {"error": reason, "ended": ended, "saved": [], "refused": refused}
    return JsonResponse(reply, status=403)


def _parsed(body: bytes) -> tuple[str | None, dict[str, Any]]:
    try:
        given = json.loads(body)
    except (ValueError, RecursionError):
        given = None
    if not isinstance(given, dict):
        raise ValueError("The request must be one JSON object.")
    asked: dict[str, Any] = {
        name: [] if given.get(name) is None else given[name]
        for name in ("judgments", "slips", "has_examples")
    }
    for name, items in asked.items():
        if not isinstance(items, list) or len(items) > MOST_BATCH:
            raise ValueError(
                f"`{name}` must be a list, within the limit of {MOST_BATCH:,} a request."
            )
    key, want, showing = given.get("as"), given.get("want"), given.get("showing")
    if want is not None and (type(want) is not int or want < 0):
        raise ValueError("`want` must be a whole number, at least 0.")
    if showing is not None and not is_pair_id(showing):
        raise ValueError("`showing` must be the number of a pair.")
    if key is not None and not (isinstance(key, str) and key.isprintable() and key):
        raise ValueError("`as` must be an annotator's key.")
    return key, {**asked, "want": want and min(want, MOST_HELD), "showing": showing}
