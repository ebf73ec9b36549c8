"""The API's addresses, who may call them, and how a refusal is answered."""

from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.http.request import RawPostDataException
from django.urls import path
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, ValidationError
from ninja.security import HttpBearer

from annotate.api import exports, results, studies, tables
from annotate.api.bodies import naming_fields
from annotate.services import tokens
from simcore.errors import SHOWN_PROBLEMS, HeadtailError


class Token(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        if owner := tokens.owner_of(token):
            request.user = owner
        return owner


_ABOUT = """Make a token on [your account page](/account/), and send it with each request as the
header `Authorization: Bearer TOKEN`. It opens your own and shared work.

A refusal gives its cause in `detail`. The status is 400 if it cannot be done, 401 without a valid
token, 404 if it is not found or not yours, and 422 if the request is malformed."""

api = NinjaAPI(title="Headtail", version="1", description=_ABOUT, auth=Token(), openapi_url=None)
for topic in (studies, results, exports, tables):
    api.add_router("", topic.router)


def _refusal(status: int, detail: str, **headers: str) -> HttpResponse:
    return JsonResponse({"detail": detail}, status=status, headers=headers)


@api.exception_handler(AuthenticationError)
def _no_token(request: HttpRequest, error: Exception) -> HttpResponse:
    detail = "Send a valid token, as the header `Authorization: Bearer TOKEN`."
    return _refusal(401, detail, **{"WWW-Authenticate": "Bearer"})


@api.exception_handler(Http404)
def _not_found(request: HttpRequest, error: Exception) -> HttpResponse:
    return _refusal(404, "There is no such thing, or it is not shared with you.")


@api.exception_handler(HeadtailError)
def _cannot(request: HttpRequest, error: Exception) -> HttpResponse:
    return _refusal(400, naming_fields(str(error)))


@api.exception_handler(ValidationError)
def _malformed(request: HttpRequest, error: ValidationError) -> HttpResponse:
    problems = (f"{_field_at(e['loc'])}: {e['msg']}." for e in error.errors[:SHOWN_PROBLEMS])
    return _refusal(422, " ".join(problems))


def _field_at(place: tuple[str | int, ...]) -> str:
    """Name a field as in judgments[2].head. A place in a body starts with the parameter's name."""
    steps = place[2:] if place[0] == "body" else place[-1:]
    path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps)
    return path.removeprefix(".") or "The body"


@api.exception_handler(RawPostDataException)
def _a_form(request: HttpRequest, error: Exception) -> HttpResponse:
    return _refusal(415, "Send the body as JSON, not as a multipart form.")


urlpatterns = [path("api/", api.urls)]
