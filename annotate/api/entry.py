"""The way into the API. django-ninja and pydantic take long to load, so they wait until now."""

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import Resolver404, path, re_path, resolve
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt

from annotate.views.form_pages import site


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
    from annotate.api.reference import description

    return JsonResponse(description())


@login_not_required
def docs(request: HttpRequest) -> HttpResponse:
    from annotate.api.reference import reference

    return render(request, "api.html", {"site": site(request), **reference()})


urlpatterns = [
    path("api/docs", docs, name="api_docs"),
    path("api/openapi.json", openapi, name="api_schema"),
    re_path("^api/", api, name="api"),
]
