"""Making, checking and revoking the API's tokens."""

import hashlib
import logging
import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone

from annotate.limits import MOST_TOKENS
from annotate.models.tokens import Token
from simcore.errors import HeadtailError, quoted

log = logging.getLogger(__name__)
PREFIX = "headtail_"  # It lets the log, and scanners for leaked secrets, recognise a token.


def _digest(secret: str) -> str:
    """A token has 256 random bits, so a fast hash without salt is enough."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def make(*, owner: User, name: str) -> str:
    """Return the new token itself, which can never be shown again."""
    name = name.strip()
    if not 0 < len(name) <= 100 or not name.isprintable():
        raise HeadtailError("A token's name is one line of 1 to 100 characters.")
    if Token.objects.filter(owner=owner).count() >= MOST_TOKENS:
        raise HeadtailError(f"The limit is {MOST_TOKENS} tokens. Revoke one first.")
    secret = PREFIX + secrets.token_urlsafe(32)
    defaults = {"digest": _digest(secret)}
    if not Token.objects.get_or_create(owner=owner, name=name, defaults=defaults)[1]:
        raise HeadtailError(f"There is a token named {quoted(name)} already. Choose another name.")
    log.info("%s made the token %r", owner, name)
    return secret


def revoke(*, owner: User, name: str) -> None:
    if not Token.objects.filter(owner=owner, name=name).delete()[0]:
        raise HeadtailError(f"{owner} has no token named {quoted(name)}.")
    log.info("%s revoked the token %r", owner, name)


def revoke_all(*, owner: User) -> list[str]:
    """Return the names of the tokens that were ended."""
    owned = Token.objects.filter(owner=owner)
    if names := list(owned.values_list("name", flat=True)):
        owned.delete()
        log.info("All the tokens of %s were revoked", owner)
    return names


def _valid(secret: str) -> QuerySet[Token]:
    return Token.objects.filter(digest=_digest(secret), owner__is_active=True)


def is_valid(secret: str) -> bool:
    """Unlike `owner_of`, this never writes, and so never waits."""
    return _valid(secret).exists()


def owner_of(secret: str) -> User | None:
    if not (token := _valid(secret).select_related("owner").first()):
        return None
    # Record the use only now and then, so that a polling script causes few writes.
    if not token.used or timezone.now() - token.used > timedelta(minutes=10):
        Token.objects.filter(pk=token.pk).update(used=timezone.now())
    return token.owner
