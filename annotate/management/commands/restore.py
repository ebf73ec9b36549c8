from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotate.management.base import HeadtailCommand
from annotate.services.maintenance.backups import summary_of
from annotate.services.maintenance.restoring import restore


class Command(HeadtailCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "file", type=Path, metavar="FILE", help="An archive that `backup` wrote."
        )

    def prepare(self, options: dict[str, Any]) -> None:
        """The archive decides which schema comes first."""

    def run(self, file: Path) -> dict[str, Any]:
        return summary_of(restore(path=file, progress=self.progress))

    def describe(self, result: dict[str, Any]) -> str:
        return (
            "Restored the backup of {created}. Studies: {studies:,}. Judgments: "
            "{judgments:,}. Tables: {tables:,}.\nPasswords, tokens and annotators' links are as "
            "they were."
        ).format(**result)
