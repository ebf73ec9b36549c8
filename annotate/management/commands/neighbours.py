from typing import Any

from annotate.management.arguments import argument
from annotate.management.base import HeadtailCommand, columns
from annotate.models import Table


class Command(HeadtailCommand):
    arguments = [
        argument("table", "TABLE", Table),
        argument("word", "WORD", help="Put -- before a word that starts with a hyphen."),
    ]

    def run(self, table: Table, word: str) -> dict[str, Any]:
        return {"head": word, "tails": [n._asdict() for n in table.open().neighbours(word)]}

    def describe(self, result: dict[str, Any]) -> str:
        rows = [(n["rank"], n["tail"], n["score"]) for n in result["tails"]]
        return (
            columns(["Rank", "Tail", "Score"], rows) if rows else f"{result['head']} has no tails."
        )
