from argparse import ArgumentParser
from typing import Any

from annotate.management.arguments import argument
from annotate.management.base import HeadtailCommand, columns
from annotate.models import Table
from annotate.models.evaluation import kind_of
from annotate.options.common import Reading
from annotate.options.evaluation import Evaluate
from annotate.services.accounts import first_researcher
from annotate.services.evaluation import golds
from simcore.errors import HeadtailError
from simcore.evaluation.kinds import FILE_KINDS, GOLD_KINDS
from simcore.evaluation.report import INTERVALS_NOTE, Cell, ResultTable, result_table
from simcore.options import options_of


def laid_out(results: ResultTable, intervals: bool) -> str:
    def shown(cell: Cell) -> str:
        return f"{cell.text} {cell.range}".strip() if intervals else cell.text

    rows = ([*labels, *map(shown, cells)] for labels, cells in results.rows)
    return f"{results.caption}\n{columns([*results.labels, *results.columns], rows)}"


def files_in(options: dict[str, Any]) -> list[golds.Files]:
    """Return the files of each gold standard that the options give."""
    found: list[golds.Files] = []
    for kind in FILE_KINDS.values():
        if paths := kind.sources(options[kind.name] or ()):
            found += [(kind, [path]) for path in paths] if kind.one_file else [(kind, paths)]
    return found


class GoldCommand(HeadtailCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        group = parser.add_argument_group("Files to score on")
        for kind in FILE_KINDS.values():
            group.add_argument(
                f"--{kind.name}", nargs="+", action="extend", metavar="FILE", help=kind.files_help
            )

    def standards(self, options: dict[str, Any]) -> list[golds.Standard]:
        named = [*options.get("golds", ()), *options.get("studies", ())]
        read = golds.golds_from(
            owner=first_researcher(),
            files=files_in(options),
            encoding=options.get("encoding"),
            header=options.get("header"),
            progress=self.progress,
        )
        return list(dict.fromkeys([*read, *named]))


class Command(GoldCommand):
    arguments = [argument("table", "TABLE", Table)]
    options = options_of(Evaluate, Reading)

    def run(self, table: Table, **options: Any) -> dict[str, Any]:
        kinds = [kind.name for kind, _ in files_in(options)]
        kinds += map(kind_of, [*options.get("studies", ()), *options.get("golds", ())])
        if not kinds:
            raise HeadtailError(
                "Say what to score on: --associations, --wordnet, --ratings, --gold or --labels."
            )
        if len(set(kinds)) < len(kinds):
            raise HeadtailError(
                f"Give one gold standard of each kind. For more: sweep NAME --tables {table} …"
            )
        made = golds.evaluate(
            owner=first_researcher(),
            table=table,
            standards=self.standards(options),
            part_of_speech=options.get("part_of_speech"),
            progress=self.progress,
        )
        results = {one.kind: {"gold": str(one.standard), **one.result} for one in made}
        return {"table": table.name, **results}

    def describe(self, result: dict[str, Any]) -> str:
        parts = [
            "\n".join(
                [
                    f"{kind.title}: {found['gold']}",
                    *(f"Note: {note}" for note in found["notes"]),
                    laid_out(result_table(name, found), intervals=True),
                ]
            )
            for name, kind in GOLD_KINDS.items()
            if (found := result.get(name))
        ]
        return "\n\n".join([*parts, INTERVALS_NOTE])
