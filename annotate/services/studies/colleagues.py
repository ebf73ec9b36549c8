"""Sharing a study with other researchers."""

from collections import defaultdict
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db.models import Q

from annotate.models import Counts, Study, Table
from annotate.services import accounts
from annotate.services.sql import locked_study
from annotate.services.studies import annotators
from simcore.errors import HeadtailError, quoted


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
    """List the colleagues, each with the table and counts that other work lets them see."""
    table: Table | None = study.table
    counts: Counts | None = table.counts if table else None
    sees: dict[int, set[str]] = defaultdict(set)
    through: dict[int, set[str]] = defaultdict(set)
    if table:
        same_source = Q(table=table) | Q(table__counts=counts) if counts else Q(table=table)
        others = Study.objects.filter(same_source).exclude(pk=study.pk)
        for name, source, *users in others.values_list("name", "table", "owner", "colleagues"):
            for user in users:
                through[user].add(f"the study {name}")
                if source == table.pk:
                    sees[user].add(f"the table {table}")
    if counts:
        for name, user in counts.tables.values_list("name", "owner"):
            through[user].add(f"the table {name}")
        for user in through:
            sees[user].add(f"the counts {counts}")

    def keeps(user: User) -> str:
        if not sees[user.pk]:
            return ""
        what, why = (" and ".join(sorted(names[user.pk])) for names in (sees, through))
        return f"Without this study, {user} still sees {what}, through {why}."

    return [Colleague(user, keeps(user)) for user in study.colleagues.order_by("username")]
