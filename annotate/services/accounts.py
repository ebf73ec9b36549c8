"""Researchers' accounts, and the one-time links that open them."""

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.core.exceptions import ValidationError
from django.urls import reverse

from simcore.errors import HeadtailError, quoted

# A link dies when its account signs in or changes its password, or after three days.
_TOKENS = {purpose: PasswordResetTokenGenerator() for purpose in ("password", "demo")}
for _purpose, _generator in _TOKENS.items():
    _generator.key_salt = f"headtail.{_purpose}"


def first_researcher() -> User:
    """Return the owner of what commands make. It has no password until its link is used."""
    return User.objects.order_by("id").first() or researcher_named("researcher")[0]


def researcher_named(name: str) -> tuple[User, bool]:
    """Return the account, and whether it is new."""
    name = User.normalize_username(name.strip())
    try:
        User._meta.get_field("username").clean(name, None)
    except ValidationError:
        raise HeadtailError(
            f"{quoted(name)} cannot be a user name. Use letters, digits and @.+-_ only."
        ) from None
    return User.objects.get_or_create(username=name, defaults={"password": make_password(None)})


def one_time_path(user: User, purpose: str) -> str:
    """A `password` link asks for a new password. A `demo` link signs in at once."""
    return reverse("welcome", args=[purpose, user.pk, _TOKENS[purpose].make_token(user)])


def owner_of_link(purpose: str, user_id: int, token: str) -> User | None:
    user = User.objects.filter(pk=user_id, is_active=True).first()
    return user if purpose in _TOKENS and _TOKENS[purpose].check_token(user, token) else None
