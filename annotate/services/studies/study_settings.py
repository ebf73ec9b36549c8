"""A study's settings: its state, its overlap, its texts and its quality checks."""

from django.core.exceptions import ValidationError
from django.core.validators import URLValidator

from annotate.limits import MOST_OVERLAP
from annotate.models import Pair, Study
from annotate.models.judging import new_secret
from annotate.services.sql import locked_study, run_each
from annotate.services.studies import running_totals
from simcore.errors import HeadtailError, require_choice


def check_quota(quota: int | None) -> None:
    if quota is not None and not 0 < quota < 2**31:
        raise HeadtailError("A quota is a number of pairs, at least 1.")


def check_overlap(overlap: int, share: float) -> None:
    if not 1 <= overlap <= MOST_OVERLAP or not 0 < share <= 1:
        raise HeadtailError(
            f"The overlap runs from 1 to {MOST_OVERLAP}, and its share is above 0 and at most 1."
        )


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
    import numpy as np

    from annotate.services.studies.pairs import wanted_for

    check_overlap(overlap, overlap_share)
    with locked_study(study.pk):
        change_study(study, overlap=overlap, overlap_share=overlap_share)
        stored = study.pairs.filter(role=Pair.Role.SAMPLE).values_list("id", "serial", "wanted")
        ids, serials, before = np.array(list(stored), np.int64).reshape(-1, 3).T
        wanted = wanted_for(study, serials)
        changes = np.column_stack([wanted, ids])[wanted != before]
        run_each("UPDATE annotate_pair SET wanted = %s WHERE id = %s", changes.tolist())
        running_totals.recount(study)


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
    if not 1 <= check_every <= 10_000:
        raise HeadtailError("A check pair comes once in every 1 to 10,000 pairs.")
    change_study(study, check_every=check_every)


def set_comprehension_check(*, study: Study, pass_mark: int | None, screened_out_code: str) -> None:
    """`pass_mark` is the percentage of practice pairs to get right. None or 0 asks for no check."""
    if not 0 <= (pass_mark or 0) <= 100 or len(screened_out_code) > 100:
        raise HeadtailError("A pass mark is a percentage, and a code has at most 100 characters.")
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
    check_quota(crowd_quota)
    if len(completion_code) > 100 or len(completion_url) > 500:
        raise HeadtailError("A completion code has at most 100 characters, and its address 500.")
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
