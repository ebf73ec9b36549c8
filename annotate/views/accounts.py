"""Signing researchers in and out, and their passwords and tokens."""

import logging
from typing import Any

from django.contrib import auth, messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotate.forms.accounts import PasswordForm, SignInForm, TokenForm, WelcomeForm
from annotate.models.tokens import Token
from annotate.server.clients import client_of
from annotate.services import tokens
from annotate.services.accounts import is_guessing, owner_of_link
from annotate.views.access import researcher
from annotate.views.errors import refusal
from annotate.views.form_pages import form_page, posted
from annotate.views.labelling.annotator_session import KEYS
from simcore.errors import HeadtailError

BACKEND = "django.contrib.auth.backends.ModelBackend"
log = logging.getLogger(__name__)


class SignIn(LoginView):
    template_name = "accounts/sign_in.html"
    form_class = SignInForm

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if is_guessing(client_of(request)):
            return render(request, "accounts/locked.html", status=429)
        return super().post(request, *args, **kwargs)

    def get_success_url(self) -> str:
        """After a double click on Sign out, `next` is the sign-out address. Go home instead."""
        wanted = super().get_success_url()
        return reverse("home") if wanted == reverse("sign_out") else wanted

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        log.info("%s signed in from %s", form.get_user(), client_of(self.request))
        return super().form_valid(form)

    def form_invalid(self, form: AuthenticationForm) -> HttpResponse:
        # The name is not logged, because people sometimes type their password there.
        log.warning("Failed sign-in from %s", client_of(self.request))
        return super().form_invalid(form)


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

    had_password = user.has_usable_password()

    def enter(**_: str) -> str:
        if purpose == "password":
            form.save()
            if had_password and (revoked := tokens.revoke_all(owner=user)):
                messages.info(
                    request, f"The reset has ended your API tokens: {', '.join(revoked)}."
                )
        auth.login(request, user, BACKEND)
        log.info("%s used a one-time link from %s", user, client_of(request))
        return "home"

    if purpose == "demo":
        return redirect(enter())
    form = WelcomeForm(user, **posted(request))
    return form_page(request, "accounts/welcome.html", form, enter)


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    """Sign the researcher out, but keep any annotator's sign-in in the same browser."""
    keys = request.session.get(KEYS)
    auth.logout(request)
    if keys:
        request.session[KEYS] = keys
    return redirect("sign_in")


@never_cache
def account(request: HttpRequest) -> HttpResponse:
    """A new token is shown in this one response, and never passes through a cookie or session."""
    user, sent, secret = researcher(request), request.POST.get("do"), None
    password = PasswordForm(user, **(posted(request) if sent == "password" else {}))
    token = TokenForm(**(posted(request) if sent == "token" else {}))
    if password.is_valid():
        auth.update_session_auth_hash(request, password.save())
        log.info("%s changed their password", user)
        messages.success(request, "Your password is changed, and other browsers are signed out.")
        if names := ", ".join(Token.objects.filter(owner=user).values_list("name", flat=True)):
            messages.info(
                request,
                f"These API tokens still work: {names}. If someone else may have known your "
                "password, press “Revoke all tokens” below.",
            )
        return redirect("account")
    if sent == "revoke_all":
        tokens.revoke_all(owner=user)
        messages.success(request, "All your tokens are revoked.")
        return redirect("account")
    if sent == "revoke":
        tokens.revoke(owner=user, name=request.POST.get("name", ""))
        messages.success(request, "The token is revoked.")
        return redirect("account")
    if token.is_valid():
        try:
            secret, token = tokens.make(owner=user, **token.cleaned_data), TokenForm()
        except HeadtailError as error:
            token.add_error("name", str(error))
    context = {
        "password_form": password,
        "token_form": token,
        "secret": secret,
        "tokens": Token.objects.filter(owner=user),
    }
    status = 400 if password.errors or token.errors else 200
    return render(request, "accounts/account.html", context, status=status)
