from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotate.management.base import HeadtailCommand, add_encoding, columns
from annotate.models import Gold, Study, Table
from annotate.services.accounts import first_researcher
from annotate.services.evaluation import golds
from simcore.errors import HeadtailError
from simcore.evaluation.sheets import KINDS, Sheet, evaluation_sheet


def laid_out(sheet: Sheet, intervals: bool) -> str:
    rows = (
        [*labels, *(f"{cell.text} {cell.range * intervals}".strip() for cell in cells)]
        for labels, cells in sheet.rows
    )
    return f"{sheet.caption}\n{columns([*sheet.labels, *sheet.columns], rows)}"


class GoldCommand(HeadtailCommand):
    def add_standards(self, parser: ArgumentParser) -> None:
        group = parser.add_argument_group("what to score on")
        for option, metavar, kind, about in (
            ("--associations", "FILE", Path, "the files of one set of association norms"),
            ("--wordnet", "FILE", Path, "WN-LMF or an installed lexicon, and any it borrows from"),
            ("--ratings", "FILE", Path, "rows of two words and a similarity rating"),
            ("--gold", "NAME", str, "a gold standard that has been read before"),
            ("--labels", "STUDY", str, "a study's labels"),
        ):
            group.add_argument(
                option, nargs="+", action="extend", type=kind, metavar=metavar, help=about
            )
        add_encoding(parser)

    def standards(self, options: dict[str, Any]) -> list[golds.Standard]:
        named: list[golds.Standard] = [
            *map(Gold.named, options["gold"] or ()),
            *map(Study.named, options["labels"] or ()),
        ]
        files = [(kind, options[kind]) for kind in ("associations", "wordnet") if options[kind]]
        files += [("ratings", [path]) for path in options["ratings"] or ()]
        read = golds.golds_from(
            owner=first_researcher(),
            files=files,
            encoding=options["encoding"],
            progress=self.progress,
        )
        return list(dict.fromkeys([*read, *named]))


class Command(GoldCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("table", metavar="TABLE")
        self.add_standards(parser)

    def run(self, table: str, **options: Any) -> dict[str, Any]:
        scored = Table.named(table)
        kinds = [kind for kind in ("associations", "wordnet") if options[kind]]
        kinds += [kind for kind in ("ratings", "labels") for _ in options[kind] or ()]
        kinds += [Gold.named(name).kind for name in options["gold"] or ()]
        if not kinds:
            raise HeadtailError(
                "Say what to score on: --associations, --wordnet, --ratings, --gold or --labels."
            )
        if len(set(kinds)) < len(kinds):
            raise HeadtailError(
                f"Give one gold standard of each kind. For more: sweep NAME --tables {scored} …"
            )
        made = golds.evaluate(
            owner=first_researcher(),
            table=scored,
            standards=self.standards(options),
            progress=self.progress,
        )
        results = {one.kind: {"gold": str(one.standard), **one.result} for one in made}
        return {"table": scored.name, **results}

    def describe(self, result: dict[str, Any]) -> str:
        parts = [
            "\n".join(
                [
                    f"{title}: {found['gold']}",
                    *(f"Note: {note}" for note in found["notes"]),
                    laid_out(evaluation_sheet(kind, found), intervals=True),
                ]
            )
            for kind, title in KINDS.items()
            if (found := result.get(kind))
        ]
        return "\n\n".join([*parts, "Brackets hold 95% bootstrap intervals."])
