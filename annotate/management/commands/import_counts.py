from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotate.management.commands.count import CountsCommand
from annotate.options.common import Reading
from annotate.services.accounts import first_researcher
from annotate.services.counts import import_counts
from simcore.options import options_of


class Command(CountsCommand):
    options = options_of(Reading)

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="COUNTS")
        parser.add_argument(
            "path", metavar="FILE", type=Path, help="rows of word, attribute and count"
        )

    def run(self, **options: Any) -> dict[str, Any]:
        return self.summary(
            import_counts(owner=first_researcher(), progress=self.progress, **options)
        )
