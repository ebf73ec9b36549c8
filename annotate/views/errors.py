"""What a visitor sees when a request cannot be met."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin

from simcore.errors import cause_of


def refusal(request: HttpRequest, status: int, title: str, cause: str) -> HttpResponse:
    return render(request, "refusal.html", {"title": title, "cause": cause}, status=status)


class RefusalMiddleware(MiddlewareMixin):
    """Shows a service's refusal in its own words."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        cause = cause_of(error)
        return refusal(request, 400, "That cannot be done", cause) if cause else None


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refusal(
        request, 404, "Not found", "There is no such page, or it is not shared with you."
    )


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    cause = "Nothing was changed. Go back, reload the page and try again. Headtail needs cookies."
    return refusal(request, 403, "The form has expired", cause)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    cause = "The request is malformed or too large, or names a host other than HEADTAIL_URL."
    return _bare(400, "Bad request", cause)


def fault(request: HttpRequest) -> HttpResponse:
    return _bare(500, "Something went wrong", "The server's log has the details.")


def _bare(status: int, title: str, cause: str) -> HttpResponse:
    """A page that needs neither the session nor the database."""
    return HttpResponse(
        render_to_string("refusal.html", {"title": title, "cause": cause}), status=status
    )
