from typing import Any

from annotate.management.arguments import argument
from annotate.management.base import HeadtailCommand, columns, link_to
from annotate.models import Study
from annotate.options.studies import Invite
from annotate.services.studies.annotators import invite, still_excluded
from simcore.options import options_of


class Command(HeadtailCommand):
    arguments = [argument("study", "STUDY", Study), argument("names", "NAME", many=True)]
    options = options_of(Invite)

    def run(self, study: Study, **options: Any) -> dict[str, Any]:
        invited = invite(study=study, **options)
        return {
            "path": invited[0].path,
            "invitations": [{"name": who.name, "path": who.path} for who in invited],
            "warning": still_excluded(invited),
        }

    def describe(self, result: dict[str, Any]) -> str:
        return columns(
            ["Annotator", "Link"], [(i["name"], link_to(i["path"])) for i in result["invitations"]]
        )
