"""The way into the API. django-ninja and pydantic take long to load, so they wait until now."""

import json

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import Resolver404, resolve, reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt

from annotate.server import content_policy


@login_not_required
@csrf_exempt  # Only a token opens it, never a cookie.
@never_cache
def api(request: HttpRequest) -> HttpResponse:
    if request.path_info == "/api/":
        return redirect("api_docs")
    try:
        found = resolve(request.path_info.removesuffix("/"), "annotate.api.urls")
    except Resolver404:
        return JsonResponse({"detail": "There is no such address. See /api/docs."}, status=404)
    response = found.func(request, **found.kwargs)
    if response.status_code == 405:
        allowed = {"Allow": response["Allow"]}
        return JsonResponse({"detail": f"Use {allowed['Allow']}."}, status=405, headers=allowed)
    return response


@login_not_required
def openapi(request: HttpRequest) -> HttpResponse:
    from annotate.api.urls import api

    return JsonResponse(api.get_openapi_schema(path_prefix="/api/"))


@login_not_required
def docs(request: HttpRequest) -> HttpResponse:
    """Show django-ninja's own page. Our settings make it load its files from this server."""
    settings = {"url": reverse("api_schema"), "deepLinking": True, "validatorUrl": None}
    context = {"api": {"title": "Headtail's API"}, "swagger_settings": json.dumps(settings)}
    page = render(request, "ninja/swagger.html", context)
    page[content_policy.HEADER] = content_policy.POLICY_WITH_INLINE_IMAGES  # for its icons
    return page
