from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotate.management.base import HeadtailCommand
from annotate.models import Counts, Study, Table
from annotate.services.runs.export_paths import check_destination
from simcore.defaults import THRESHOLD
from simcore.errors import HeadtailError

# What can be exported, and the options that each takes.
OPTIONS = {
    "pairs": (),
    "labels": (),
    "judgments": (),
    "rates": ("run",),
    "predictions": ("run", "threshold", "max_rank"),
    "bundle": ("run", "real_names"),
    "counts": (),
    "table": (),
}


class Command(HeadtailCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("what", choices=OPTIONS)
        add("name", metavar="NAME", help="the study, or the counts or table")
        formats = "tsv, csv, xlsx, jsonl or parquet; tex for rates too; zip for a bundle"
        add("--out", required=True, type=Path, metavar="FILE", help=f"ending in {formats}")
        add("--run", type=int, metavar="N", help="default: the latest")
        add(
            "--threshold",
            type=float,
            help=f"predictions: the least probability to keep ({THRESHOLD})",
        )
        add("--max-rank", type=int, metavar="N", help="predictions: default as sampled")
        add("--real-names", action="store_true", default=None, help="bundle: no pseudonyms")

    def run(self, what: str, name: str, out: Path, **options: Any) -> dict[str, Any]:
        given = {option: value for option, value in options.items() if value is not None}
        if stray := sorted(given.keys() - OPTIONS[what]):
            raise HeadtailError(f"--{stray[0].replace('_', '-')} does not apply to {what}.")
        check_destination(out)
        if what == "predictions":
            from annotate.services.runs import predictions

            done = predictions.save(Study.named(name), out, progress=self.progress, **given)
        elif what == "bundle":
            from annotate.services.runs import bundles

            done = bundles.save(study=Study.named(name), path=out, progress=self.progress, **given)
        else:
            from annotate.services.runs import exports

            stored: dict[str, type[Counts | Table | Study]] = {"counts": Counts, "table": Table}
            done = exports.save(what, stored.get(what, Study).named(name), out, **given)
        return {"out": str(out), **done}
