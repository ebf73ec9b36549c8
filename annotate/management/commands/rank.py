from argparse import ArgumentParser, RawDescriptionHelpFormatter
from typing import Any

from annotate.management.base import StoringCommand
from annotate.options.common import Computing
from annotate.options.tables import Rank, measure_choices, weight_choices
from annotate.services import tables
from simcore.options import options_of


class TableCommand(StoringCommand):
    def describe(self, result: dict[str, Any]) -> str:
        better = "Smaller" if result["recipe"]["smaller_is_better"] else "Larger"
        sizes = "{table}: {words:,} words, {pairs:,} pairs. Lists not full: {short_lists:,}."
        how_ranked = result.get("how_ranked", f"{better} scores are more similar.")
        missing = " Words without a vector: {missing:,}." if result.get("missing") else ""
        return f"{(sizes + missing).format(**result)} {how_ranked}"


class Command(TableCommand):
    options = options_of(Rank, Computing)
    service = tables.rank

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.formatter_class = RawDescriptionHelpFormatter
        measures = "".join(f"  {name:<13}{use}\n" for name, use in measure_choices().items())
        parser.epilog = f"measures:\n{measures}\nweights: {', '.join(weight_choices())}"
        parser.add_argument("name", metavar="TABLE")
