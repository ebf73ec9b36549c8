from typing import Any

from annotate.management.arguments import argument
from annotate.management.base import HeadtailCommand, columns
from annotate.models import Table
from simcore.terms import ABSENT, VARIABLES

SHOWN = 30


class Command(HeadtailCommand):
    arguments = [
        argument("table", "TABLE", Table),
        argument("head", "HEAD"),
        argument("tail", "TAIL"),
    ]

    def run(self, table: Table, head: str, tail: str) -> dict[str, Any]:
        opened = table.open()
        self.absent = opened.absent_text
        found = opened.explain(head, tail)
        return {"variables": found.variables, "shared": [s._asdict() for s in found.shared]}

    def describe(self, result: dict[str, Any]) -> str:
        values = [
            (
                name,
                self.absent if name in ("Rank", "Knar") and value == ABSENT else value,
                VARIABLES[name],
            )
            for name, value in result["variables"].items()
        ]
        parts, shared = [columns(["Variable", "Value", "Meaning"], values)], result["shared"]
        if shared:
            titles = ["Shared attribute", "Head", "Tail"]
            if shared[0]["contribution"] is not None:  # An imported table's are unknown.
                titles.append("Contribution")
            rows = [list(row.values())[: len(titles)] for row in shared[:SHOWN]]
            parts.append(columns(titles, rows))
        if len(shared) > SHOWN:
            parts.append(f"… and {len(shared) - SHOWN:,} more; --json lists them all.")
        return "\n\n".join(parts)
