"""Sharing a study with other researchers."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db.models import Q
from django.utils.text import get_text_list

from annotate.models import Study, Table
from annotate.services import accounts
from annotate.services.sql import locked_study
from annotate.services.studies import annotators
from simcore.errors import HeadtailError, quoted

# Whoever sees a table also sees its counts or vectors. These fields of a table name the three.
_SOURCES = {"table": "name", "counts": "counts__name", "vectors": "vectors__name"}


class Colleague(NamedTuple):
    user: User
    keeps: str  # what they would still see after being removed, as a sentence, or nothing


def add_colleague(*, study: Study, name: str) -> str | None:
    """Share the study. Return the path that sets the account's password, if it needs one.

    So adding a colleague again replaces a one-time link that was lost.
    """
    user, is_new = accounts.researcher_named(name)
    if user == study.owner:
        return None
    needs_link = is_new or (user in study.colleagues.all() and _is_only_invited(user, study.owner))
    study.colleagues.add(user)
    return accounts.one_time_path(user, "password") if needs_link else None


def _is_only_invited(user: User, by: User) -> bool:
    """Whether the account is unused, and opens nothing but what this one researcher shared.

    Whoever has a link can take the account, so no other account may be given one on the site.
    """
    if user.last_login or user.has_usable_password() or not user.is_active:
        return False
    is_shared_by_others = Study.visible_to(user).exclude(owner=by).exists()
    return not is_shared_by_others and user != accounts.first_researcher()


def remove_colleague(*, study: Study, name: str) -> str:
    """End the colleague's access and their own labelling. Return what they keep, if anything."""
    found = [c for c in colleagues_of(study) if c.user.username.lower() == name.strip().lower()]
    if not found:
        raise HeadtailError(f"{study} is not shared with {quoted(name)}.")
    user, keeps = found[0]
    with locked_study(study.pk):
        study.colleagues.remove(user)
        for own in study.annotators.filter(researcher=user):
            annotators.revoke(annotator=own)
    return keeps


def colleagues_of(study: Study) -> list[Colleague]:
    """List the colleagues, each with those of the study's sources that other work lets them see."""
    tables = Table.objects.filter(Q(studies=study) | Q(draws__study=study))
    related = Table.objects.filter(
        Q(pk__in=tables)
        | Q(counts__in=tables.values("counts"))
        | Q(vectors__in=tables.values("vectors"))
    )
    sources = {name for row in tables.values_list(*_SOURCES.values()) for name in _named(row)}
    sees: dict[int, set[str]] = defaultdict(set)
    through: dict[int, set[str]] = defaultdict(set)
    ways = ("owner", "studies__name", "studies__owner", "studies__colleagues")
    for owner, other, *members, table, counts, vectors in related.values_list(
        *ways, *_SOURCES.values()
    ):
        reasons = [(owner, f"their own table {table}")]
        if other != study.name:
            reasons += [(member, f"the study {other}") for member in members]
        for user, reason in reasons:
            sees[user] |= sources & _named((table, counts, vectors))
            through[user].add(reason)

    def keeps(user: User) -> str:
        if not sees[user.pk]:
            return ""
        what, why = (get_text_list(sorted(names[user.pk]), "and") for names in (sees, through))
        return f"Without this study, {user} still sees {what}, through {why}."

    return [Colleague(user, keeps(user)) for user in study.colleagues.order_by("username")]


def _named(names: Sequence[str | None]) -> set[str]:
    """Put the names of a table, its counts and its vectors into words."""
    return {f"the {noun} {name}" for noun, name in zip(_SOURCES, names, strict=True) if name}
