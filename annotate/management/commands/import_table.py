from pathlib import Path
from typing import Any

from annotate.management.arguments import argument
from annotate.management.commands.rank import TableCommand
from annotate.options.tables import ImportTable
from annotate.services import tables
from annotate.services.accounts import first_researcher
from simcore.options import options_of


class Command(TableCommand):
    arguments = [
        argument("name", "TABLE"),
        argument("path", "FILE", Path, help="Rows of head, tail and score."),
    ]
    options = options_of(ImportTable)

    def run(self, **given: Any) -> dict[str, Any]:
        table = tables.import_table(owner=first_researcher(), progress=self.progress, **given)
        return self.summary(table)
