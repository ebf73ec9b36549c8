from argparse import ArgumentParser, BooleanOptionalAction
from pathlib import Path
from typing import Any

from annotate.management.base import add_encoding
from annotate.management.commands.count import CountsCommand
from annotate.services.accounts import first_researcher
from annotate.services.counts import import_counts


class Command(CountsCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="COUNTS")
        parser.add_argument(
            "path", metavar="FILE", type=Path, help="rows of word, attribute and count"
        )
        add_encoding(parser)
        parser.add_argument(
            "--header", action=BooleanOptionalAction, help="whether the first row is a header"
        )

    def run(self, **options: Any) -> dict[str, Any]:
        return self.summary(
            import_counts(owner=first_researcher(), progress=self.progress, **options)
        )
