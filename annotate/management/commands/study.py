from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.db import transaction

from annotate.management.base import HeadtailCommand, columns, link_to
from annotate.models import Study
from annotate.options.studies import CheckEvery, Comprehension, Crowd, Overlap, StudySettings
from annotate.options.wording import Wording
from annotate.services.labelling.catalogues import LANGUAGES
from annotate.services.studies import colleagues, questions, study_settings
from simcore.options import Options, options_of


class Command(HeadtailCommand):
    options = options_of(StudySettings, Wording)

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.epilog = (
            "A setting that you leave out stays as it is. The defaults are for new studies."
        )
        parser.add_argument("name", metavar="STUDY")

    def run(self, name: str, **given: Any) -> dict[str, Any]:
        from annotate.services.studies.dashboard import dashboard_of

        study = Study.named(name)
        welcome, keeps = None, ""
        if given:
            with transaction.atomic():
                _change(study, given)
                if "share" in given:
                    welcome = colleagues.add_colleague(study=study, name=given["share"])
                if "unshare" in given:
                    keeps = colleagues.remove_colleague(study=study, name=given["unshare"])
        # This recounts in short transactions of its own, so that annotators are not held up.
        if _changes(given, Overlap):
            study_settings.set_overlap(study=study, **_values(study, given, Overlap))
        return {
            "study": study.name,
            "question": study.question.as_dict(),
            "offers_skip": study.offers_skip,
            "language": study.language,
            "crowd_path": study.crowd_path,
            "welcome_path": welcome,
            "warning": keeps,
            **dashboard_of(study),
        }

    def describe(self, result: dict[str, Any]) -> str:
        total = "{labelled:,} of {pairs:,} pairs have a label ({model_labelled:,} model-labelled)."
        parts = [f"{result['study']} is {result['state']}. {total.format(**result['total'])}"]
        flags = ("rushing", "one_key", "excluded", "revoked")
        rows = [
            (
                a["name"],
                a["done"],
                a["median_ms"] and round(a["median_ms"]),
                a["unsure"],
                a["agreement"],
                f"{a['checks_right']}/{a['checks']}",
                ", ".join(f.replace("_", " ") for f in flags if a[f]),
            )
            for a in result["annotators"]
        ]
        if rows:
            parts.append(
                columns(
                    [
                        "Annotator",
                        "Pairs",
                        "Median ms per pair",
                        "Unsure",
                        "Agreement",
                        "Checks right",
                        "",
                    ],
                    rows,
                )
            )
        links = {
            "Crowd link": result["crowd_path"],
            "One-time link for the new account": result["welcome_path"],
        }
        return "\n\n".join(
            parts + [f"{title}: {link_to(path)}" for title, path in links.items() if path]
        )


def _changes(given: dict[str, Any], settings: type[Options]) -> bool:
    return any(option.name in given for option in options_of(settings))


def _values(study: Study, given: dict[str, Any], settings: type[Options]) -> dict[str, Any]:
    """Return the given values of these settings, and the stored ones for the rest."""
    return {o.name: given.get(o.name, getattr(study, o.name)) for o in options_of(settings)}


def _change(study: Study, given: dict[str, Any]) -> None:
    from annotate.services.studies import control_pairs
    from simcore.files.text import read_text

    questions.change_asking(study, given)
    if "state" in given:
        study_settings.set_state(study=study, state=given["state"])
    if "guidelines" in given or "standard_guide" in given:
        text = read_text(given["guidelines"]) if "guidelines" in given else None
        replaces = given["standard_guide"] == "replace" if "standard_guide" in given else None
        study_settings.set_guidelines(study=study, text=text, replaces_standard=replaces)
    if language := given.get("language"):
        if language not in LANGUAGES and Path(language).is_file():
            study_settings.set_catalogue(study=study, path=Path(language))
        else:
            study_settings.set_language(study=study, language=language.lower())
    if "consent" in given:
        study_settings.set_consent(study=study, text=read_text(given["consent"]))
    for role in sorted(given.keys() & {"practice", "check"}):
        control_pairs.import_control_pairs(study=study, role=role, path=given[role])
    if _changes(given, CheckEvery):
        study_settings.set_check_every(study=study, **_values(study, given, CheckEvery))
    if "crowd" in given or _changes(given, Crowd):
        is_open = given["crowd"] == "open" if "crowd" in given else bool(study.crowd_token)
        study_settings.set_crowd(study=study, is_open=is_open, **_values(study, given, Crowd))
    if _changes(given, Comprehension):
        study_settings.set_comprehension_check(study=study, **_values(study, given, Comprehension))
