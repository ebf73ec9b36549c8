from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotate.management.base import HeadtailCommand, columns
from annotate.models import Counts
from annotate.services.runs.export_paths import check_destination
from simcore.figures import FORMATS
from simcore.files.streams import writing


class Command(HeadtailCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="COUNTS")
        parser.add_argument(
            "--out", type=Path, metavar="FOLDER", help="Write the plots to this folder."
        )
        parser.add_argument("--format", choices=FORMATS, default="pdf", help="Default: pdf.")

    def run(self, name: str, out: Path | None, format: str) -> dict[str, Any]:
        from simcore.evaluation.distributions import DISTRIBUTIONS, deciles, zipf_plot

        counts, files = Counts.named(name), []
        if out:
            check_destination(out)
            out.mkdir(parents=True, exist_ok=True)
            for distribution in DISTRIBUTIONS:
                files.append(path := out / f"{counts}-{distribution}.{format}")
                with writing(path) as file:
                    file.write(zipf_plot(counts.open(), distribution, format))
        return {"counts": counts.name, **deciles(counts.open()), "files": list(map(str, files))}

    def describe(self, result: dict[str, Any]) -> str:
        from simcore.evaluation.distributions import DISTRIBUTIONS

        cuts = zip(*(result[name]["deciles"] for name in DISTRIBUTIONS), strict=True)
        rows = [
            (f"{10 * k}%", *(cut if cut is None else round(cut) for cut in row))
            for k, row in enumerate(cuts)
        ]
        table = columns(["Quantile", *(title for title, _ in DISTRIBUTIONS.values())], rows)
        return "\n".join([table, *(f"Wrote {file}." for file in result["files"])])
