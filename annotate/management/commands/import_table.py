from pathlib import Path

from annotate.management.arguments import argument
from annotate.management.commands.rank import TableCommand
from annotate.options.tables import ImportTable
from annotate.services import tables
from simcore.options import options_of


class Command(TableCommand):
    arguments = [
        argument("name", "TABLE"),
        argument("path", "FILE", Path, help="Rows of head, tail and score."),
    ]
    options = options_of(ImportTable)
    service = tables.import_table
