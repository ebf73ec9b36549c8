from argparse import ArgumentParser
from typing import Any

from annotate.management.base import HeadtailCommand, columns, link_to
from annotate.models import Study
from annotate.services.studies.annotators import invite, still_excluded


class Command(HeadtailCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", metavar="STUDY")
        parser.add_argument("names", metavar="NAME", nargs="+")
        parser.add_argument("--quota", type=int, metavar="N", help="most pairs for each of them")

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
