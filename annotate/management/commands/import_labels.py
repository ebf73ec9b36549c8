from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotate.management.base import HeadtailCommand
from annotate.options.studies import ImportLabels
from annotate.services.accounts import first_researcher
from simcore.options import options_of


class Command(HeadtailCommand):
    options = options_of(ImportLabels)

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="STUDY", help="created if it is new")
        parser.add_argument(
            "path", metavar="FILE", type=Path, help="labels, judgments, a list of pairs or a bundle"
        )

    def run(self, **given: Any) -> dict[str, Any]:
        from annotate.services.studies.importing import import_labels

        done = import_labels(owner=first_researcher(), progress=self.progress, **given)
        return vars(done) | {"study": done.study.name, "message": str(done)}
