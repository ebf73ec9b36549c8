"""Who is asking, which work they may open, and the address by which others reach the site."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

from django.conf import settings
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.models import User
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404

from annotate.models.work import Work

View = Callable[..., HttpResponseBase]


class ResearchersOnly(LoginRequiredMiddleware):
    """Require a signed-in researcher for every view that is not marked `login_not_required`.

    Django's own class reads the session even for marked views, which would slow the exchange.
    """

    def process_view(
        self, request: HttpRequest, view_func: Any, *rest: Any, **more: Any
    ) -> HttpResponseBase | None:
        if not getattr(view_func, "login_required", True):
            return None
        return super().process_view(request, view_func, *rest, **more)


def researcher(request: HttpRequest) -> User:
    return cast(User, request.user)


def opens(model: type[Work]) -> Callable[[View], View]:
    """Turn the address's `name` into the researcher's own or shared work. Else answer 404."""

    def decorate(view: View) -> View:
        @wraps(view)
        def opened(request: HttpRequest, name: str, **rest: Any) -> HttpResponseBase:
            return view(
                request, get_object_or_404(model.visible_to(request.user), name=name), **rest
            )

        return opened

    return decorate


def site(request: HttpRequest) -> str:
    """What goes in front of a path in a link that is to be sent to someone."""
    return settings.PUBLIC_URL or f"{request.scheme}://{request.get_host()}"
