from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotate.management.base import HeadtailCommand
from annotate.models import Counts, Study, Table
from annotate.services.exports import frame_of
from simcore.files.export import format_of, save_frame


class Command(HeadtailCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("what", choices=["labels", "judgments", "rates", "counts", "table"])
        parser.add_argument("name", metavar="NAME", help="the study, or the counts or table")
        parser.add_argument(
            "--out", required=True, type=Path, metavar="FILE", help="its ending names the format"
        )
        parser.add_argument("--run", type=int, metavar="N", help="default: the latest")

    def run(self, what: str, name: str, out: Path, run: int | None) -> dict[str, Any]:
        format_of(out)
        source = (
            Counts.named(name)
            if what == "counts"
            else Table.named(name)
            if what == "table"
            else Study.named(name)
        )
        frame = frame_of(what, source, run)
        save_frame(frame, out)
        return {
            "out": str(out),
            "rows": len(frame),
            "message": f"Wrote {len(frame):,} rows to {out}.",
        }
