"""Letting annotators in, and keeping them out."""

from collections.abc import Sequence
from itertools import count

from django.contrib.auth.models import User
from django.utils import timezone

from annotate.limits import MOST_INVITATIONS
from annotate.models import Annotator, Study
from annotate.models.judging import new_secret
from annotate.options.studies import Invite
from annotate.services.labelling.exchange_sql import drop_holds_of
from annotate.services.sql import locked_study
from annotate.services.studies import rulings, stepwise
from simcore.errors import HeadtailError, quoted
from simcore.terms import MOST_WORD_LENGTH
from simcore.words import normal


def invite(*, study: Study, names: Sequence[str], quota: int | None = None) -> list[Annotator]:
    """Return an annotator for each name. A known name gives the existing annotator."""
    names = list(dict.fromkeys(normal(" ".join(name.split())) for name in names))
    fit = all(0 < len(name) <= MOST_WORD_LENGTH for name in names)
    if not 0 < len(names) <= MOST_INVITATIONS or not fit:
        raise HeadtailError(
            f"Give from 1 to {MOST_INVITATIONS:,} names, each of 1 to {MOST_WORD_LENGTH} "
            "characters."
        )
    Invite(quota=quota)  # This checks the limits.
    with locked_study(study.pk):
        by_name = {one.name: one for one in study.annotators.filter(name__in=names)}
        for known in by_name.values():
            _invite_again(known, quota)
        new = [Annotator(study=study, name=n, quota=quota) for n in names if n not in by_name]
        by_name |= {one.name: one for one in Annotator.objects.bulk_create(new)}
    return [by_name[name] for name in names]


def _invite_again(annotator: Annotator, quota: int | None) -> None:
    if annotator.kind == "model" or annotator.researcher_id:
        what = "a researcher, who labels by signing in" if annotator.researcher_id else "a model"
        raise HeadtailError(
            f"In this study, {quoted(annotator.name)} is {what}. Invite the person by another name."
        )
    restore(annotator=annotator)
    if quota:
        annotator.quota = quota
        annotator.save(update_fields=["quota"])


def still_excluded(invited: Sequence[Annotator]) -> str:
    """Return a warning about those of the invited who are excluded, or else nothing."""
    if names := ", ".join(quoted(annotator.name) for annotator in invited if annotator.excluded):
        return f"Still excluded: {names}. They get no pairs until you include them again."
    return ""


def annotator_of(*, study: Study, researcher: User) -> Annotator:
    """Return the annotator that a researcher labels as. It is found by account, not by name."""
    with locked_study(study.pk):
        if own := study.annotators.filter(researcher=researcher).first():
            restore(annotator=own)
            return own
        name = researcher.username
        for number in count(2):
            if not study.annotators.filter(name=name).exists():
                break
            name = f"{researcher.username} ({number})"
        return study.annotators.create(name=name, researcher=researcher)


def restore(*, annotator: Annotator) -> None:
    """Undo a revocation, with new secrets: whoever had the old link must stay out."""
    if annotator.revoked:
        annotator.revoked, annotator.token, annotator.key = False, new_secret(), new_secret()
        annotator.save(update_fields=["revoked", "token", "key"])


def consent(*, annotator: Annotator, text: str) -> None:
    """Record that the annotator agreed to the text that they were shown."""
    unconsented = Annotator.objects.filter(pk=annotator.pk, consented=None)
    unconsented.update(consented=timezone.now(), consented_to=text)


def set_quota(*, annotator: Annotator, quota: int | None) -> None:
    Invite(quota=quota)  # This checks the limits.
    Annotator.objects.filter(pk=annotator.pk).update(quota=quota)


def waive_comprehension_check(*, annotator: Annotator) -> None:
    Annotator.objects.filter(pk=annotator.pk).update(comprehension=Annotator.Comprehension.PASSED)


def revoke(*, annotator: Annotator) -> None:
    """End an invitation. The judgments so far still count, and later ones do not."""
    with locked_study(annotator.study_id):
        Annotator.objects.filter(pk=annotator.pk).update(revoked=True)
        drop_holds_of(annotator.pk)


def exclude(*, annotator: Annotator, by: User, reason: str, excluded: bool = True) -> None:
    """Make an annotator's judgments count for nothing, or count again. Their pairs go to others."""
    if not reason.strip():
        raise HeadtailError("Give a reason. It is kept with the annotator.")
    with stepwise.changing(annotator.study) as steps, steps.commit():
        rulings.record_missing_votes(annotator.study)
        record_exclusion(annotator, excluded=excluded, reason=reason.strip(), by=by)


def record_exclusion(
    annotator: Annotator, *, excluded: bool, reason: str, by: User | None = None
) -> None:
    """Call this inside `Steps.commit`, so that the running totals are recounted."""
    annotator.exclusions.create(by=by, excluded=excluded, reason=reason)
    Annotator.objects.filter(pk=annotator.pk).update(excluded=excluded)
    drop_holds_of(annotator.pk)
