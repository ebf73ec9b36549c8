from argparse import ArgumentParser, BooleanOptionalAction
from pathlib import Path
from typing import Any

from annotate.management.base import add_encoding
from annotate.management.commands.rank import TableCommand
from annotate.models import Counts
from annotate.services import tables
from annotate.services.accounts import first_researcher


class Command(TableCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="TABLE")
        parser.add_argument("path", metavar="FILE", type=Path, help="rows of head, tail and score")
        parser.add_argument("--counts", help="counts for the variables beyond Sim, Rank and Knar")
        parser.add_argument(
            "--better", choices=["larger", "smaller"], help="default: as the file shows"
        )
        parser.add_argument("--top", type=int, metavar="N", help="most tails to keep for a head")
        parser.add_argument(
            "--header", action=BooleanOptionalAction, help="whether the first row names the columns"
        )
        add_encoding(parser)

    def run(self, counts: str | None, **options: Any) -> dict[str, Any]:
        known = Counts.named(counts) if counts else None
        return self.summary(
            tables.import_table(
                owner=first_researcher(), counts=known, progress=self.progress, **options
            )
        )
