from argparse import ArgumentParser, BooleanOptionalAction
from pathlib import Path
from typing import Any

from annotate.management.base import HeadtailCommand, add_encoding
from annotate.models import Table
from annotate.services.accounts import first_researcher
from annotate.services.studies.importing import import_labels
from simcore.terms import ANNOTATOR_KINDS


class Command(HeadtailCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="STUDY", help="created if it is new")
        parser.add_argument(
            "path", metavar="FILE", type=Path, help="labels, judgments, a list of pairs or a bundle"
        )
        parser.add_argument("--table", help="the table to take the pairs' variables from")
        parser.add_argument(
            "--kind",
            choices=ANNOTATOR_KINDS,
            help="who labelled, where the file does not say (imported)",
        )
        parser.add_argument("--seed", type=int, default=0, help="for drawing a missing Split")
        parser.add_argument(
            "--header", action=BooleanOptionalAction, help="whether the first row names the columns"
        )
        add_encoding(parser)

    def run(self, table: str | None, **options: Any) -> dict[str, Any]:
        source = Table.named(table) if table else None
        done = import_labels(
            owner=first_researcher(), table=source, progress=self.progress, **options
        )
        return vars(done) | {"study": done.study.name, "message": str(done)}
