"""A researcher's account."""

from typing import Any

from django import forms
from django.contrib.auth.forms import (
    AuthenticationForm,
    PasswordChangeForm,
    SetPasswordForm,
    UsernameField,
)
from django.contrib.auth.models import User

from annotate.forms.fields import Form

_ADVICE = "Use at least 8 characters, and do not use a common password."


class SignInForm(AuthenticationForm):
    username = UsernameField(label="User name", widget=forms.TextInput({"autofocus": True}))
    error_messages = {
        **AuthenticationForm.error_messages,
        "invalid_login": "The name or the password is wrong. Capital letters matter in both.",
    }


class WelcomeForm(SetPasswordForm):
    username = UsernameField(
        label="User name", max_length=150, validators=[User.username_validator]
    )
    field_order = ["username"]

    def __init__(self, user: User, **bound: Any) -> None:
        super().__init__(user, initial={"username": user.username}, **bound)
        self.fields["new_password1"].help_text = _ADVICE
        self.fields["new_password2"].help_text = ""

    def clean_username(self) -> str:
        name = self.cleaned_data["username"]
        if User.objects.filter(username__iexact=name).exclude(pk=self.user.pk).exists():
            raise forms.ValidationError("Another researcher has this name.")
        return name

    def save(self, commit: bool = True) -> Any:
        self.user.username = self.cleaned_data["username"]
        return super().save(commit)


class PasswordForm(PasswordChangeForm):
    def __init__(self, user: User, **options: Any) -> None:
        super().__init__(user, **options)
        del self.fields["old_password"].widget.attrs["autofocus"]
        self.fields["new_password1"].help_text = _ADVICE
        self.fields["new_password2"].help_text = ""


class TokenForm(Form):
    name = forms.CharField(
        max_length=100, help_text="Say what the token is for, such as a script's name."
    )
