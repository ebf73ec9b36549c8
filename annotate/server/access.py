"""Every view needs a signed-in researcher, unless it is marked `login_not_required`."""

from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest
from django.http.response import HttpResponseBase


class ResearchersOnly(LoginRequiredMiddleware):
    """Django's own reads the session first. The exchange and the health check can do without."""

    def process_view(
        self, request: HttpRequest, view_func: Any, *rest: Any, **more: Any
    ) -> HttpResponseBase | None:
        if not getattr(view_func, "login_required", True):
            return None
        return super().process_view(request, view_func, *rest, **more)
