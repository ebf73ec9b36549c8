"""A study's settings: its state, overlap, texts, quality checks and crowd link.

Making an instance of an options class, such as `Overlap`, checks the values against their limits.
"""

from django.core.exceptions import ValidationError
from django.core.validators import URLValidator

from annotate.models import Pair, Study
from annotate.models.judging import new_secret
from annotate.options.studies import CheckEvery, Comprehension, Crowd, Overlap
from annotate.services.sql import locked_study
from annotate.services.studies import stepwise
from simcore.errors import HeadtailError, require_choice


def change_study(study: Study, **values: object) -> None:
    """Write only these fields: the row also holds running totals that others are changing."""
    for name, value in values.items():
        setattr(study, name, value)
    study.save(update_fields=list(values))


def set_state(*, study: Study, state: str) -> None:
    require_choice("state", state, Study.State.values)
    change_study(study, state=state)


def set_overlap(*, study: Study, overlap: int, overlap_share: float) -> None:
    """Judgments past a lowered overlap stay, and still count."""
    Overlap(overlap=overlap, overlap_share=overlap_share)
    with stepwise.changing(study) as steps, steps.commit():
        change_study(study, overlap=overlap, overlap_share=overlap_share)


def set_guidelines(*, study: Study, text: str) -> None:
    """Make a new version, if the text differs. Version 1 is the standard guide alone."""
    text = text.replace("\r\n", "\n").strip()
    with locked_study(study.pk):
        latest = study.guidelines.first()
        if text != (latest.text if latest else ""):
            version = latest.version + 1 if latest else 2
            study.guidelines.create(version=version, text=text)
            change_study(study, guidelines_version=version)


def set_consent(*, study: Study, text: str) -> None:
    """Each annotator agrees once, and the text that they agreed to is kept with them."""
    change_study(study, consent=text.replace("\r\n", "\n").strip())


def set_check_every(*, study: Study, check_every: int) -> None:
    CheckEvery(check_every=check_every)
    change_study(study, check_every=check_every)


def set_comprehension_check(*, study: Study, pass_mark: int | None, screened_out_code: str) -> None:
    """`pass_mark` is the percentage of practice pairs to get right. None or 0 asks for no check."""
    Comprehension(pass_mark=pass_mark, screened_out_code=screened_out_code)
    if pass_mark and not study.pairs.filter(role=Pair.Role.PRACTICE, retired=False).exists():
        raise HeadtailError("A comprehension check needs practice pairs. Add those first.")
    change_study(study, pass_mark=pass_mark or None, screened_out_code=screened_out_code)


def set_crowd(
    *,
    study: Study,
    is_open: bool,
    crowd_quota: int | None,
    completion_code: str,
    completion_url: str,
) -> None:
    """A link that is closed and opened again is a new link.

    A new quota also holds for those who have joined, unless they were given one of their own.
    """
    Crowd(crowd_quota=crowd_quota, completion_code=completion_code, completion_url=completion_url)
    try:
        if completion_url:
            URLValidator(["http", "https"])(completion_url)
    except ValidationError:
        raise HeadtailError(
            "The completion address must be a whole one that starts with https://."
        ) from None
    with locked_study(study.pk):
        study.refresh_from_db(fields=["crowd_quota", "crowd_token"])
        at_work = study.annotators.filter(from_crowd=True, completed=None)
        at_work.filter(quota=study.crowd_quota).update(quota=crowd_quota)
        change_study(
            study,
            crowd_token=(study.crowd_token or new_secret()) if is_open else "",
            crowd_quota=crowd_quota,
            completion_code=completion_code,
            completion_url=completion_url,
        )
