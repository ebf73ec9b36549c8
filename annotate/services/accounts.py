"""Researchers' accounts, and the one-time links that open them."""

from axes.models import AccessAttempt
from axes.utils import reset
from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.core.exceptions import ValidationError
from django.urls import reverse
from django.utils import timezone

from annotate.limits import MOST_FAILED_NAMES
from annotate.models import Annotator
from annotate.services import tokens
from simcore.errors import HeadtailError, quoted

# A link expires when its account signs in or changes its password, or after three days.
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
    if found := User.objects.filter(username__iexact=name).first():
        return found, False
    return User.objects.get_or_create(username=name, defaults={"password": make_password(None)})


def existing_researcher(name: str) -> User:
    if found := User.objects.filter(username__iexact=User.normalize_username(name)).first():
        return found
    known = ", ".join(User.objects.values_list("username", flat=True)[:20]) or "none yet"
    raise HeadtailError(f"No researcher named {quoted(name)}. There are: {known}.")


def is_guessing(address: str | None) -> bool:
    """Whether an address has tried too many names. django-axes limits only tries per name."""
    since = timezone.now() - settings.AXES_COOLOFF_TIME
    failed = AccessAttempt.objects.filter(ip_address=address, attempt_time__gt=since)
    return failed.values("username").distinct().count() >= MOST_FAILED_NAMES


def reopen(user: User) -> str:
    """Let a disabled or locked-out researcher in again. Return the path that sets a password."""
    User.objects.filter(pk=user.pk).update(is_active=True)
    reset(username=user.username)
    return one_time_path(user, "password")


def disable(user: User) -> None:
    """Losing the password also ends the account's sign-ins and links. Its labelling ends too."""
    user.is_active = False
    user.set_unusable_password()
    user.save()
    tokens.revoke_all(owner=user)
    Annotator.objects.filter(researcher=user).update(revoked=True)


def one_time_path(user: User, purpose: str) -> str:
    """A `password` link asks for a new password. A `demo` link signs in at once."""
    return reverse("welcome", args=[purpose, user.pk, _TOKENS[purpose].make_token(user)])


def owner_of_link(purpose: str, user_id: int, token: str) -> User | None:
    user = User.objects.filter(pk=user_id, is_active=True).first()
    return user if purpose in _TOKENS and _TOKENS[purpose].check_token(user, token) else None
