from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from annotate.management.base import HeadtailCommand
from annotate.models import Counts, Gold, Table
from annotate.services.keeping.backups import back_up, summary_of
from simcore.errors import HeadtailError


class Command(HeadtailCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="a ZIP archive")
        parser.add_argument("--replace", action="store_true", help="overwrite an existing FILE")

    def run(self, file: Path, replace: bool) -> dict[str, Any]:
        manifest = back_up(path=file, replace=replace, progress=self.progress)
        result = {"file": str(file), "bytes": file.stat().st_size, **summary_of(manifest)}
        stored = (row for model in (Counts, Table, Gold) for row in model.objects.defer("report"))
        if lost := [f"{row.noun} {row}" for row in stored if not row.folder.exists()]:
            raise HeadtailError(
                f"{file} has the whole database, but lacks the files of: {', '.join(lost[:10])}. "
                f"They are not in {settings.HOME}. Is HEADTAIL_HOME the same as the server's?"
            )
        return result

    def describe(self, result: dict[str, Any]) -> str:
        return (
            "Wrote {file}, with studies: {studies:,}, judgments: {judgments:,}, tables: {tables:,}."
            "\nKeep it private: it holds annotators' links and password hashes."
        ).format(**result)
