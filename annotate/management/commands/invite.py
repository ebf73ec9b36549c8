from argparse import ArgumentParser
from typing import Any

from annotate.management.base import HeadtailCommand, columns, link_to
from annotate.models import Study
from annotate.options.studies import Invite
from annotate.services.studies.annotators import invite, still_excluded
from simcore.options import options_of


class Command(HeadtailCommand):
    options = options_of(Invite)

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", metavar="STUDY")
        parser.add_argument("names", metavar="NAME", nargs="+")

    def run(self, study: str, **options: Any) -> dict[str, Any]:
        invited = invite(study=Study.named(study), **options)
        return {
            "path": invited[0].path,
            "invitations": [{"name": who.name, "path": who.path} for who in invited],
            "warning": still_excluded(invited),
        }

    def describe(self, result: dict[str, Any]) -> str:
        return columns(
            ["Annotator", "Link"], [(i["name"], link_to(i["path"])) for i in result["invitations"]]
        )
