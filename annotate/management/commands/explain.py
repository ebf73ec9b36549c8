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
        self.table = table.open()
        found = self.table.explain(head, tail)
        return {"variables": found.variables, "shared": [s._asdict() for s in found.shared]}

    def describe(self, result: dict[str, Any]) -> str:
        from simcore.counts.context_names import context_names  # It loads NumPy.

        values = [
            (
                name,
                self.table.absent_text if name in ("Rank", "Knar") and value == ABSENT else value,
                VARIABLES[name],
            )
            for name, value in result["variables"].items()
        ]
        parts, shared = [columns(["Variable", "Value", "Meaning"], values)], result["shared"]
        if shared and self.table.counts:
            name_of = context_names(self.table.counts).of
            titles = ["Shared context", "Head's count", "Tail's count"]
            if shared[0]["contribution"] is not None:  # An imported table's are unknown.
                titles.append("Contribution")
            rows = [
                (str(name_of(row["attribute"])), *list(row.values())[1 : len(titles)])
                for row in shared[:SHOWN]
            ]
            parts.append(columns(titles, rows))
        if len(shared) > SHOWN:
            parts.append(f"… and {len(shared) - SHOWN:,} more; --json lists them all.")
        return "\n\n".join(parts)
