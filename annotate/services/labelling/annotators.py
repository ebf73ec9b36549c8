"""Letting annotators in, and keeping them out."""

from collections.abc import Sequence
from datetime import timedelta

from django.contrib.auth.models import User
from django.utils import timezone

from annotate.limits import MOST_CROWD_SIGN_UPS, MOST_INVITATIONS
from annotate.models import Annotator, Study
from annotate.models.judging import new_secret
from annotate.services.labelling import pool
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
            f"Give from 1 to {MOST_INVITATIONS:,} names, each of 1 to {MOST_WORD_LENGTH} "
            "characters."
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
    restore(annotator=annotator)
    annotator.quota = quota or annotator.quota
    annotator.save(update_fields=["quota"])
    return annotator


def restore(*, annotator: Annotator) -> None:
    """Undo a revocation, with new secrets: whoever had the old link must stay out."""
    if annotator.revoked:
        annotator.revoked, annotator.token, annotator.key = False, new_secret(), new_secret()
        annotator.save(update_fields=["revoked", "token", "key"])


class TooManySignUps(HeadtailError):
    pass


def join_crowd(*, study: Study, participant: str) -> Annotator:
    """Return the annotator of a crowd platform's participant id. A known id resumes that person."""
    if len(participant) > 100 or not participant.isprintable():
        raise HeadtailError("A participant id is at most 100 ordinary characters.")
    # The prefix keeps a participant from taking an invited annotator's place by their name.
    name = f"crowd:{normal(participant)}"
    with changing(study.pk):
        if known := study.annotators.filter(name=name).first():
            if known.revoked or not known.from_crowd:
                raise HeadtailError("This participant id cannot take part in the study.")
            return known
        if study.state == Study.State.CLOSED:
            raise HeadtailError("The study is closed, and takes no new participants.")
        recent = study.annotators.filter(
            from_crowd=True, created__gt=timezone.now() - timedelta(minutes=1)
        )
        if recent.count() >= MOST_CROWD_SIGN_UPS:
            raise TooManySignUps(
                f"At most {MOST_CROWD_SIGN_UPS} can join in a minute. Try again shortly."
            )
        return study.annotators.create(name=name, from_crowd=True, quota=study.crowd_quota)


def consent(*, annotator: Annotator) -> None:
    annotator.consented, annotator.consented_to = timezone.now(), annotator.study.consent
    annotator.save(update_fields=["consented", "consented_to"])


def set_quota(*, annotator: Annotator, quota: int | None) -> None:
    with changing(annotator.study_id):
        Annotator.objects.filter(pk=annotator.pk).update(quota=quota)
        pool.release(annotator)


def revoke(*, annotator: Annotator) -> None:
    """End an invitation. The annotator's judgments still count."""
    with changing(annotator.study_id):
        Annotator.objects.filter(pk=annotator.pk).update(revoked=True)
        pool.release(annotator)


def exclude(*, annotator: Annotator, by: User, reason: str, excluded: bool = True) -> None:
    """Make an annotator's judgments count for nothing, or count again. Their pairs go to others."""
    if not reason.strip():
        raise HeadtailError("Give a reason. It stays on record.")
    with changing(annotator.study_id):
        annotator.exclusions.create(by=by, excluded=excluded, reason=reason.strip())
        Annotator.objects.filter(pk=annotator.pk).update(excluded=excluded)
        pool.release(annotator)
        pool.recount(annotator.study)
