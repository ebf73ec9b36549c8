"""Letting annotators in, and keeping them out."""

from collections.abc import Sequence

from annotate.limits import MOST_INVITATIONS
from annotate.models import Annotator, Study
from annotate.models.judging import new_secret
from annotate.services.sql import changing
from simcore.errors import HeadtailError, quoted
from simcore.terms import MOST_WORD_LENGTH
from simcore.words import normal


def invite(*, study: Study, names: Sequence[str], quota: int | None = None) -> list[Annotator]:
    """Return an annotator for each name. A known name resumes that person."""
    names = list(dict.fromkeys(normal(" ".join(name.split())) for name in names))
    if not 0 < len(names) <= MOST_INVITATIONS or not all(
        0 < len(n) <= MOST_WORD_LENGTH for n in names
    ):
        raise HeadtailError(
            f"Give from 1 to {MOST_INVITATIONS:,} names, each of 1 to {MOST_WORD_LENGTH} characters."
        )
    if quota is not None and not 0 < quota < 2**31:
        raise HeadtailError("A quota is a number of pairs, at least 1.")
    with changing(study.pk):
        return [_invite(study, name, quota) for name in names]


def _invite(study: Study, name: str, quota: int | None) -> Annotator:
    annotator, _ = Annotator.objects.get_or_create(study=study, name=name)
    if annotator.kind == "model":
        raise HeadtailError(
            f"{quoted(name)} is a model in this study. Invite the person by another name."
        )
    if annotator.revoked:
        annotator.revoked, annotator.token = False, new_secret()
    annotator.quota = quota or annotator.quota
    annotator.save(update_fields=["revoked", "token", "quota"])
    return annotator
