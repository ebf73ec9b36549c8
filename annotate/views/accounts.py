"""Signing researchers in and out."""

from django.contrib import auth
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotate.forms.accounts import WelcomeForm
from annotate.services.accounts import owner_of_link
from annotate.views.errors import refusal
from annotate.views.labelling import SEATS
from annotate.views.shared import form_page, posted

BACKEND = "django.contrib.auth.backends.ModelBackend"


@login_not_required
@never_cache
def welcome(request: HttpRequest, purpose: str, user_id: int, token: str) -> HttpResponse:
    """A one-time link from the terminal."""
    user = owner_of_link(purpose, user_id, token)
    if user is None:
        if request.user.pk == user_id:
            return redirect("home")
        cause = "It works once, for three days. `headtail researcher NAME` prints a new one."
        return refusal(request, 404, "This link has been used or has expired", cause)

    def enter(**_: str) -> str:
        auth.login(request, user if purpose == "demo" else form.save(), BACKEND)
        return "home"

    if purpose == "demo":
        return redirect(enter())
    form = WelcomeForm(user, **posted(request))
    return form_page(request, "accounts/welcome.html", form, enter)


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    """An annotator's sign-in in the same browser stays."""
    seats = request.session.get(SEATS)
    auth.logout(request)
    if seats:
        request.session[SEATS] = seats
    return redirect("sign_in")


urlpatterns = [
    path("sign-in/", LoginView.as_view(template_name="accounts/sign_in.html"), name="sign_in"),
    path("sign-out/", sign_out, name="sign_out"),
    path("welcome/<purpose>/<int:user_id>/<token>/", welcome, name="welcome"),
]
