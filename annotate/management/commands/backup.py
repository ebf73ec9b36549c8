from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotate.management.base import HeadtailCommand
from annotate.services.maintenance.backups import back_up, summary_of


class Command(HeadtailCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="The ZIP archive to write.")
        parser.add_argument("--replace", action="store_true", help="Overwrite FILE if it exists.")

    def run(self, file: Path, replace: bool) -> dict[str, Any]:
        manifest = back_up(path=file, replace=replace, progress=self.progress)
        return {"file": str(file), "bytes": file.stat().st_size, **summary_of(manifest)}

    def describe(self, result: dict[str, Any]) -> str:
        return (
            "Wrote {file}. Studies: {studies:,}. Judgments: {judgments:,}. Tables: {tables:,}.\n"
            "Keep the file private, because it holds annotators' links and password hashes."
        ).format(**result)
