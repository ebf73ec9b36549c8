from argparse import ArgumentParser
from typing import Any

from annotate.management.base import HeadtailCommand
from annotate.models import Study
from annotate.services.accounts import first_researcher
from annotate.services.studies import annotators
from simcore.errors import HeadtailError, quoted
from simcore.words import normal


class Command(HeadtailCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", metavar="STUDY")
        parser.add_argument("name", metavar="NAME")
        action = parser.add_mutually_exclusive_group(required=True)
        action.add_argument(
            "--revoke",
            action="store_true",
            help="Stop the link from working. The judgments so far still count.",
        )
        action.add_argument(
            "--exclude",
            metavar="REASON",
            help="Leave this annotator's judgments out of the labels.",
        )
        action.add_argument("--include", metavar="REASON", help="Count their judgments again.")

    def run(
        self, study: str, name: str, revoke: bool, exclude: str | None, include: str | None
    ) -> dict[str, Any]:
        if not (who := Study.named(study).annotators.filter(name=normal(name)).first()):
            raise HeadtailError(f"{study} has no annotator {quoted(name)}.")
        if revoke:
            annotators.revoke(annotator=who)
        else:
            reason = exclude or include or ""
            annotators.exclude(
                annotator=who, by=first_researcher(), reason=reason, excluded=include is None
            )
        who.refresh_from_db()
        done = "Revoked the link of" if revoke else "Excluded" if who.excluded else "Included"
        return {
            "name": who.name,
            "revoked": who.revoked,
            "excluded": who.excluded,
            "message": f"{done} {who}.",
        }
