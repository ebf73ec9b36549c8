"""A study's settings: its state, overlap, texts, quality checks and crowd link.

Making an instance of an options class, such as `Overlap`, checks the values against their limits.
"""

from pathlib import Path

from django.core.exceptions import ValidationError
from django.core.validators import URLValidator

from annotate.models import Guidelines, Pair, Study
from annotate.models.judging import new_secret
from annotate.options.studies import CheckEvery, Comprehension, Crowd, Overlap
from annotate.services.labelling.catalogues import LANGUAGES
from annotate.services.sql import locked_study
from annotate.services.studies import stepwise
from simcore.errors import HeadtailError, quoted, require_choice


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


def set_guidelines(
    *, study: Study, text: str | None = None, replaces_standard: bool | None = None
) -> None:
    """Make a new version, if anything differs. Version 1 is the standard guide alone.

    What is left out stays as it is.
    """
    with locked_study(study.pk):
        latest = study.guidelines.first() or Guidelines(version=1)
        text = latest.text if text is None else text.replace("\r\n", "\n").strip()
        if replaces_standard is None:
            replaces_standard = latest.replaces_standard and bool(text)
        if replaces_standard and not text:
            raise HeadtailError("To replace the standard guide, write guidelines of your own.")
        if (text, replaces_standard) != (latest.text, latest.replaces_standard):
            version = latest.version + 1
            study.guidelines.create(version=version, text=text, replaces_standard=replaces_standard)
            change_study(study, guidelines_version=version)


def set_language(*, study: Study, language: str) -> None:
    """Use a shipped catalogue, in place of any that was uploaded."""
    if language not in LANGUAGES:
        raise HeadtailError(
            f"The language must be one of {', '.join(LANGUAGES)}, or a PO file that exists, "
            f"not {quoted(language)}."
        )
    change_study(study, language=language, translations={})


def set_catalogue(*, study: Study, path: Path) -> str:
    """Use the researcher's own catalogue for this study, and say how complete it is."""
    from annotate.services.labelling.catalogue_files import keys_of, read_catalogue

    catalogue = read_catalogue(path, study.question)
    change_study(study, language=catalogue.language, translations=catalogue.uploaded)
    return (
        f"The catalogue translates {len(catalogue.uploaded)} of the study's "
        f"{len(keys_of(study.question))} texts. Entries that are empty, or marked as fuzzy "
        "(unsure), are not used."
    )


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
            "The completion address must be a whole web address that starts with https://."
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
