"""Running a study: its state, overlap, texts, crowd link, colleagues and rulings."""

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.core.validators import URLValidator

from annotate.limits import MOST_OVERLAP
from annotate.models import Pair, Ruling, Study
from annotate.models.judging import new_secret
from annotate.services import accounts
from annotate.services.labelling import pool
from annotate.services.sql import changing, run_each
from simcore.errors import HeadtailError, require_choice
from simcore.terms import SENSES


def check_overlap(overlap: int, share: float) -> None:
    if not 1 <= overlap <= MOST_OVERLAP or not 0 < share <= 1:
        raise HeadtailError(
            f"The overlap runs from 1 to {MOST_OVERLAP}, and its share is above 0 and at most 1."
        )


def _change(study: Study, **values: object) -> None:
    """Write only these fields: the row also holds running totals that others are changing."""
    for name, value in values.items():
        setattr(study, name, value)
    study.save(update_fields=list(values))


def set_state(*, study: Study, state: str) -> None:
    require_choice("state", state, Study.State.values)
    _change(study, state=state)


def set_overlap(*, study: Study, overlap: int, overlap_share: float) -> None:
    """Judgments past a lowered overlap stay, and still count."""
    import numpy as np

    from annotate.services.labelling.pairs import wanted_for

    check_overlap(overlap, overlap_share)
    with changing(study.pk):
        _change(study, overlap=overlap, overlap_share=overlap_share)
        stored = study.pairs.filter(role=Pair.Role.SAMPLE).values_list("id", "serial", "wanted")
        ids, serials, before = np.array(list(stored), np.int64).reshape(-1, 3).T
        wanted = wanted_for(study, serials)
        changes = np.column_stack([wanted, ids])[wanted != before]
        run_each("UPDATE annotate_pair SET wanted = %s WHERE id = %s", changes.tolist())
        pool.recount(study)


def set_guidelines(*, study: Study, text: str) -> None:
    """Make a new version, if the text differs. Version 1 is the standard guide alone."""
    text = text.replace("\r\n", "\n").strip()
    with changing(study.pk):
        latest = study.guidelines.first()
        if text != (latest.text if latest else ""):
            version = latest.version + 1 if latest else 2
            study.guidelines.create(version=version, text=text)
            _change(study, guidelines_version=version)


def set_consent(*, study: Study, text: str) -> None:
    """Each annotator agrees once, and the text that they agreed to is kept with them."""
    _change(study, consent=text.replace("\r\n", "\n").strip())


def set_check_every(*, study: Study, check_every: int) -> None:
    if not 1 <= check_every <= 10_000:
        raise HeadtailError("A check pair comes once in every 1 to 10,000 pairs.")
    _change(study, check_every=check_every)


def set_crowd(
    *,
    study: Study,
    is_open: bool,
    crowd_quota: int | None,
    completion_code: str,
    completion_url: str,
) -> None:
    """A link that is closed and opened again is a new link."""
    if crowd_quota is not None and not 0 < crowd_quota < 2**31:
        raise HeadtailError("A quota is a number of pairs, at least 1.")
    if len(completion_code) > 100 or len(completion_url) > 500:
        raise HeadtailError("A completion code has at most 100 characters, and its address 500.")
    try:
        if completion_url:
            URLValidator(["http", "https"])(completion_url)
    except ValidationError:
        raise HeadtailError(
            "The completion address must be a whole one that starts with https://."
        ) from None
    _change(
        study,
        crowd_token=(study.crowd_token or new_secret()) if is_open else "",
        crowd_quota=crowd_quota,
        completion_code=completion_code,
        completion_url=completion_url,
    )


def add_colleague(*, study: Study, name: str) -> str | None:
    """Share the study. If that takes a new account, return the path that sets its password."""
    user, is_new = accounts.researcher_named(name)
    if user != study.owner:
        study.colleagues.add(user)
    return accounts.one_time_path(user, "password") if is_new else None


def remove_colleague(*, study: Study, name: str) -> None:
    study.colleagues.remove(*study.colleagues.filter(username=name))


def rule(*, pair: Pair, sense: str, by: User) -> Ruling:
    """Settle a pair's label. No judgment changes, and a later ruling replaces this one."""
    require_choice("Sense", sense, SENSES)
    return pair.rulings.create(sense=sense, by=by)
