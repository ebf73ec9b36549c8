"""A crowd participant's way from arrival to code.

    arriving ─→ turned away    No pairs are left, or the link is closed. This comes before consent.
       └→ consent → practice ─→ screened out    They failed the comprehension check twice.
                       └→ labelling → completed

A participant has *completed* once there is no work left for them: their quota is met, the pairs
have run out, or the study is closed. That is recorded, and is final. From then on they get no more
pairs, and every visit shows their code, whatever happens to the study or to its link.
"""

import re
from datetime import timedelta
from typing import Any

from django.db.models import Q
from django.utils import timezone

from annotate.limits import MOST_CROWD_SIGN_UPS
from annotate.models import Annotator, Study
from annotate.services.labelling.catalogues import catalogue_of
from annotate.services.labelling.states import AnnotatorState
from annotate.services.labelling.working_copy import WorkingCopy
from annotate.services.sql import locked_study
from simcore.errors import HeadtailError, quoted
from simcore.words import normal

# The prefix keeps a participant from taking an invited annotator's place by giving their name.
PREFIX = "crowd:"
_WELL_FORMED = re.compile(r"[a-z0-9]([a-z0-9._@+-]{0,98}[a-z0-9])?", re.IGNORECASE | re.ASCII)
# What arrives when a platform, or a survey in between, has failed to fill in the id.
_PLACEHOLDER = re.compile(
    r"[{$%\[<#].*|undefined|null|none|nil|nan|n/?a"
    r"|(prolific|worker|participant|assignment)[_-]?(p?id)?(_not_available)?",
    re.IGNORECASE,
)


class BadParticipantId(HeadtailError):
    """The id is missing or malformed."""


class StudyIsFull(HeadtailError):
    """No pairs are left, or the link is closed."""


class TooManySignUps(HeadtailError):
    """Too many have joined in the last minute."""


class BrowserIsTaken(HeadtailError):
    """This browser has already joined under another id."""


def study_of_link(token: str) -> Study | None:
    """Return the study of a crowd link that is open, or that was open when someone joined."""
    came_by_it = Annotator.objects.filter(crowd_token=token).values("study")[:1]
    return Study.objects.filter(Q(crowd_token=token) | Q(pk__in=came_by_it)).first()


def is_full(study: Study) -> bool:
    return study.state == Study.State.CLOSED or not study.open_pairs


def join(
    *, study: Study, token: str, participant: str, in_browser: Annotator | None = None
) -> Annotator:
    """Return the annotator of a platform's participant id. A known id resumes that person.

    `in_browser` is the participant of this study who has used the same browser, if any has.
    """
    gettext = catalogue_of(study).gettext
    if _PLACEHOLDER.fullmatch(participant):
        raise BadParticipantId(
            gettext("The link came without your participant id. Please type it here.")
        )
    name = PREFIX + normal(participant)
    with locked_study(study.pk):
        study.refresh_from_db()
        namesakes = study.annotators.filter(name__iexact=name)
        known = namesakes.filter(name=name).first() or namesakes.first()
        if not known and not _WELL_FORMED.fullmatch(participant):
            raise BadParticipantId(
                gettext(
                    "{id} is not a participant id. An id is letters and digits, "
                    "without spaces. Please copy it from the platform again.",
                    id=quoted(participant),
                )
            )
        if in_browser and known != in_browser:
            raise BrowserIsTaken(
                gettext(
                    "This browser has joined the study as {id}. "
                    "Each person can take part only once.",
                    id=in_browser.name.removeprefix(PREFIX),
                )
            )
        if known:
            has_link = token in (known.crowd_token, study.crowd_token)
            if not (known.from_crowd and has_link) or (known.revoked and not known.completed):
                raise HeadtailError(gettext("This participant id cannot take part in the study."))
            return known
        if is_full(study) or token != study.crowd_token:
            raise StudyIsFull
        recent = study.annotators.filter(
            from_crowd=True, created__gt=timezone.now() - timedelta(minutes=1)
        )
        if recent.count() >= MOST_CROWD_SIGN_UPS:
            raise TooManySignUps(
                gettext(
                    "At most {count} can join in a minute. Try again shortly.",
                    count=MOST_CROWD_SIGN_UPS,
                )
            )
        return study.annotators.create(
            name=name, from_crowd=True, crowd_token=token, quota=study.crowd_quota
        )


def ending_of(copy: WorkingCopy, who: AnnotatorState) -> dict[str, Any]:
    """Return what an exchange tells someone who has no work left, and record a completion."""
    if who.revoked and not who.completed:
        return {"ended": "revoked"}
    if who.comprehension == "failed":
        code = who.study.screened_out_code if who.from_crowd else ""
        return {"ended": "screened_out", "screened_out_code": code}
    if not who.from_crowd:
        return {}
    if not who.completed:
        copy.update(who, completed=copy.now, earned_code=who.study.completion_code)
    ending: dict[str, Any] = {"ended": "completed"}
    if (code := who.earned_code or who.study.completion_code) or who.study.completion_url:
        ending["completion"] = {"code": code, "url": who.study.completion_url}
    return ending
