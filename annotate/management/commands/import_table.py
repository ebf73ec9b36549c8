from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotate.management.commands.rank import TableCommand
from annotate.options.tables import ImportTable
from annotate.services import tables
from annotate.services.accounts import first_researcher
from simcore.options import options_of


class Command(TableCommand):
    options = options_of(ImportTable)

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="TABLE")
        parser.add_argument("path", metavar="FILE", type=Path, help="rows of head, tail and score")

    def run(self, **given: Any) -> dict[str, Any]:
        table = tables.import_table(owner=first_researcher(), progress=self.progress, **given)
        return self.summary(table)
