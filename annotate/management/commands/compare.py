from argparse import ArgumentParser
from itertools import zip_longest
from typing import Any

import simcore
from annotate.management.base import HeadtailCommand, columns
from annotate.models import Table


class Command(HeadtailCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("tables", metavar="TABLE", nargs="+")
        parser.add_argument("--word", help="show this word's lists side by side")
        parser.add_argument("--top", type=int, default=20, metavar="N", help="tails to take (20)")

    def run(self, tables: list[str], word: str | None, top: int) -> dict[str, Any]:
        return {**simcore.compare({name: Table.named(name).open() for name in tables}, word, top)}

    def describe(self, result: dict[str, Any]) -> str:
        parts, lists = [], result["lists"]
        if lists:
            tails = (
                [entry["tail"] + (" *" if entry["also_in"] else "") for entry in own["tails"]]
                or ["(no list)"]
                for own in lists.values()
            )
            rows = [(rank, *row) for rank, row in enumerate(zip_longest(*tails, fillvalue=""), 1)]
            parts.append(f"{columns(['Rank', *lists], rows)}\n* also on another of these lists")
        if result["overlaps"]:
            header = ["Tables", "Heads of both", "Mean overlap"]
            if lists:
                header.append("Common tails")
            rows = [
                (" and ".join(one["tables"]), one["heads"], one["mean"], one["common"])
                for one in result["overlaps"]
            ]
            parts.append(columns(header, [row[: len(header)] for row in rows]))
        return "\n\n".join(parts) or "Name a second table, or give --word."
