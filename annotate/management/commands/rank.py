from argparse import ArgumentParser, RawDescriptionHelpFormatter
from typing import Any

from annotate.management.base import HeadtailCommand
from annotate.models import Counts, Table
from annotate.services import tables
from annotate.services.accounts import first_researcher
from simcore.tables.measures import MEASURES
from simcore.tables.weights import WEIGHTS


class TableCommand(HeadtailCommand):
    def summary(self, table: Table) -> dict[str, Any]:
        return {"table": table.name, **table.report, "recipe": table.recipe}

    def describe(self, result: dict[str, Any]) -> str:
        better = "Smaller" if result["recipe"]["smaller_is_better"] else "Larger"
        sizes = "{table}: {words:,} words, {pairs:,} pairs, {short_lists:,} short lists."
        how_ranked = result.get("how_ranked", f"{better} scores are more similar.")
        return f"{sizes.format(**result)} {how_ranked}"


class Command(TableCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.formatter_class = RawDescriptionHelpFormatter
        parser.epilog = "measures:\n" + "\n".join(
            f"  {m.name:<13}{m.good_for}" for m in MEASURES.values()
        )
        parser.add_argument("name", metavar="TABLE")
        parser.add_argument("--counts", required=True)
        parser.add_argument(
            "--measure", choices=MEASURES, default="radius", metavar="M", help="default: radius"
        )
        parser.add_argument(
            "--weight",
            choices=WEIGHTS,
            help="default: frequency for probability measures, else ppmi",
        )
        parser.add_argument(
            "--top", type=int, default=100, metavar="N", help="length of a list (100)"
        )
        parser.add_argument("--threads", type=int, metavar="N")
        parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")

    def run(self, counts: str, **options: Any) -> dict[str, Any]:
        table = tables.rank(
            owner=first_researcher(), counts=Counts.named(counts), progress=self.progress, **options
        )
        return self.summary(table)
