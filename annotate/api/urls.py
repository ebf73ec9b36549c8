"""The API's addresses, who may call them, and how a refusal is answered."""

from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.urls import path
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, ValidationError
from ninja.security import HttpBearer

from annotate.api.operations import router
from annotate.services import tokens
from simcore.errors import HeadtailError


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
api.add_router("", router)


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
    return _refusal(400, str(error))


@api.exception_handler(ValidationError)
def _malformed(request: HttpRequest, error: ValidationError) -> HttpResponse:
    return _refusal(422, " ".join(f"{e['loc'][-1]}: {e['msg']}." for e in error.errors))


urlpatterns = [path("api/", api.urls)]
