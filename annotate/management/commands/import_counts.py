from pathlib import Path

from annotate.management.arguments import argument
from annotate.management.commands.count import CountsCommand
from annotate.options.common import Reading
from annotate.services.counts import import_counts
from simcore.options import options_of


class Command(CountsCommand):
    arguments = [
        argument("name", "COUNTS"),
        argument("path", "FILE", Path, help="Rows of word, attribute and count."),
    ]
    options = options_of(Reading)
    service = import_counts
