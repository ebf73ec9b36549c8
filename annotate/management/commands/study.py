from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.db import transaction

from annotate.management.base import HeadtailCommand, columns, link_to
from annotate.models import Study
from annotate.services.studies import colleagues, control_pairs, study_settings
from annotate.services.studies.dashboard import dashboard_of
from simcore.files.streams import decoded

_CROWD = ("crowd_quota", "completion_code", "completion_url")


class Command(HeadtailCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="STUDY")
        parser.add_argument("--state", choices=Study.State.values)
        parser.add_argument("--overlap", type=int, metavar="K", help="annotators a pair")
        parser.add_argument(
            "--overlap-share", type=float, metavar="SHARE", help="of the pairs that get it"
        )
        parser.add_argument(
            "--guidelines", type=Path, metavar="FILE", help="text to add to the guide"
        )
        parser.add_argument("--consent", type=Path, metavar="FILE", help="text to agree to first")
        parser.add_argument(
            "--practice", type=Path, metavar="FILE", help="Head, Tail, Sense, Feedback"
        )
        parser.add_argument("--check", type=Path, metavar="FILE", help="Head, Tail, Sense")
        parser.add_argument(
            "--check-every", type=int, metavar="N", help="pairs for each check pair (10)"
        )
        parser.add_argument(
            "--crowd", choices=["open", "closed"], help="the link that anyone can join by"
        )
        parser.add_argument(
            "--crowd-quota", type=int, metavar="N", help="most pairs for a participant"
        )
        parser.add_argument("--completion-code", metavar="CODE")
        parser.add_argument("--completion-url", metavar="URL")
        parser.add_argument(
            "--pass-mark",
            type=int,
            metavar="PERCENT",
            help="of the practice pairs to get right, in two tries (0 for no check)",
        )
        parser.add_argument("--screened-out-code", metavar="CODE", help="for those who fail twice")
        parser.add_argument("--share", metavar="RESEARCHER", help="add a colleague")
        parser.add_argument("--unshare", metavar="RESEARCHER")

    def run(self, name: str, **options: Any) -> dict[str, Any]:
        study = Study.named(name)
        given = {option: value for option, value in options.items() if value is not None}
        welcome, keeps = None, ""
        if given:
            with transaction.atomic():
                _change(study, given)
                if "share" in given:
                    welcome = colleagues.add_colleague(study=study, name=given["share"])
                if "unshare" in given:
                    keeps = colleagues.remove_colleague(study=study, name=given["unshare"])
        return {
            "study": study.name,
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
                    ["Annotator", "Pairs", "Median ms", "Unsure", "Agreement", "Checks", ""], rows
                )
            )
        links = {
            "Crowd link": result["crowd_path"],
            "One-time link for the new account": result["welcome_path"],
        }
        return "\n\n".join(
            parts + [f"{title}: {link_to(path)}" for title, path in links.items() if path]
        )


def _change(study: Study, given: dict[str, Any]) -> None:
    def values(*names: str) -> dict[str, Any]:
        return {name: given.get(name, getattr(study, name)) for name in names}

    if "state" in given:
        study_settings.set_state(study=study, **values("state"))
    if given.keys() & {"overlap", "overlap_share"}:
        study_settings.set_overlap(study=study, **values("overlap", "overlap_share"))
    if "guidelines" in given:
        study_settings.set_guidelines(study=study, text=decoded(given["guidelines"])[0])
    if "consent" in given:
        study_settings.set_consent(study=study, text=decoded(given["consent"])[0])
    for role in sorted(given.keys() & {"practice", "check"}):
        control_pairs.import_control_pairs(study=study, role=role, path=given[role])
    if "check_every" in given:
        study_settings.set_check_every(study=study, **values("check_every"))
    if given.keys() & {"crowd", *_CROWD}:
        is_open = given["crowd"] == "open" if "crowd" in given else bool(study.crowd_token)
        study_settings.set_crowd(study=study, is_open=is_open, **values(*_CROWD))
    if given.keys() & {"pass_mark", "screened_out_code"}:
        study_settings.set_comprehension_check(
            study=study, **values("pass_mark", "screened_out_code")
        )
