"""What a visitor sees when a request cannot be met."""

import logging
import re
import sys
from collections.abc import Callable, Iterator
from typing import Any

from django.conf import settings
from django.core.exceptions import TooManyFilesSent
from django.db import IntegrityError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string

from annotate.failures import words_for
from annotate.forms.refusals import naming_fields
from annotate.views.languages import catalogue_for, is_annotators_page
from simcore.errors import HeadtailError
from simcore.studies.questions import N_

log = logging.getLogger(__name__)
_FORMS = ("application/x-www-form-urlencoded", "multipart/form-data")
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")  # PostgreSQL rejects NUL and lone surrogates.


def refusal(request: HttpRequest, status: int, title: str, cause: str) -> HttpResponse:
    if is_annotators_page(request):
        return _bare(request, status, title, cause)
    return render(request, "refusal.html", {"title": title, "cause": cause}, status=status)


class RefusalMiddleware:
    """Refuses requests with invalid characters, and turns expected errors into plain pages."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        if response.status_code == 405 and request.method == "GET":
            return _only_a_button(request, response)
        return response

    def process_view(self, request: HttpRequest, *_: Any) -> HttpResponse | None:
        if any(map(_NOT_TEXT.search, _texts(request))):
            cause = N_("The request holds a NUL byte or a broken character. Nothing was changed.")
            return _bare(request, 400, N_("Bad request"), cause)
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, HeadtailError | IntegrityError) and (cause := words_for(error)):
            return refusal(request, 400, N_("That cannot be done"), naming_fields(cause))
        if isinstance(error, OperationalError | OSError | MemoryError):
            return unavailable(request, error)
        return None


def _only_a_button(request: HttpRequest, blank: HttpResponse) -> HttpResponse:
    """Someone who pressed a button while signed out comes to its address after signing in."""
    if request.path.startswith("/api/") or is_annotators_page(request):
        return blank
    cause = "Nothing was changed. Open the page that has the button, and press it again."
    page = refusal(request, 405, "Please press the button again", cause)
    page["Allow"] = blank["Allow"]
    return page


def _texts(request: HttpRequest) -> Iterator[str]:
    yield request.path
    yield request.COOKIES.get(settings.SESSION_COOKIE_NAME, "")
    given = [request.GET] if request.META.get("QUERY_STRING") else []
    if request.content_type in _FORMS:
        given.append(request.POST)
    for fields in given:
        for name, values in fields.lists():
            yield from (name, *values)


def unavailable(request: HttpRequest, error: Exception) -> HttpResponse:
    """The machine is at fault, not the request, so the same request may be sent again."""
    log.error("Cannot answer %r", request.path, exc_info=error)
    cause = words_for(error) or "The database is not answering. Try again in a moment."
    if is_annotators_page(request):
        cause = N_("Try again in a moment.")
    elif isinstance(error, OSError) and error.filename:  # The server's paths are not for visitors.
        cause = cause.replace(f": {error.filename}", "")
    return _bare(request, 503, N_("The server cannot do this now"), cause)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refusal(
        request, 404, "Not found", "There is no such page, or it is not shared with you."
    )


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    cause = N_(
        "Nothing was changed. Go back, reload the page and try again. Headtail needs cookies."
    )
    return refusal(request, 403, N_("The form has expired"), cause)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    cause = (
        "The server cannot read this request. It is broken or too large, or its address is not the "
        "one that the server was given in HEADTAIL_URL."
    )
    if isinstance(exception, TooManyFilesSent):
        most = settings.DATA_UPLOAD_MAX_NUMBER_FILES
        cause = f"An upload can have at most {most:,} files. Join them into fewer files."
    return _bare(request, 400, "Bad request", cause)


def fault(request: HttpRequest) -> HttpResponse:
    if isinstance(error := sys.exception(), OperationalError):  # in reading or saving the session
        return unavailable(request, error)
    return _bare(request, 500, N_("Something went wrong"), N_("The server's log has the details."))


def _bare(request: HttpRequest, status: int, title: str, cause: str) -> HttpResponse:
    """A page that needs neither the session nor the database."""
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": cause}, status=status)
    context = {"title": title, "cause": cause}
    if is_annotators_page(request):
        translated = context | {"catalogue": catalogue_for(request)}
        return HttpResponse(render_to_string("labelling/refusal.html", translated), status=status)
    return HttpResponse(render_to_string("refusal.html", context), status=status)
