from argparse import ArgumentParser
from typing import Any

from annotate.management.base import HeadtailCommand, columns
from annotate.models import Table


class Command(HeadtailCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("table", metavar="TABLE")
        parser.add_argument(
            "word", metavar="WORD", help="put -- before a word that starts with a hyphen"
        )

    def run(self, table: str, word: str) -> dict[str, Any]:
        return {
            "head": word,
            "tails": [n._asdict() for n in Table.named(table).open().neighbours(word)],
        }

    def describe(self, result: dict[str, Any]) -> str:
        rows = [(n["rank"], n["tail"], n["score"]) for n in result["tails"]]
        return (
            columns(["Rank", "Tail", "Score"], rows) if rows else f"{result['head']} has no tails."
        )
