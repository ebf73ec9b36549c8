from pathlib import Path
from typing import Any

from annotate.management.arguments import argument
from annotate.management.base import HeadtailCommand, columns
from annotate.models import Study
from annotate.services.precision import stored
from annotate.services.runs.export_paths import check_destination
from simcore.precision import report


class Command(HeadtailCommand):
    arguments = [argument("study", "STUDY", Study)]

    def add_arguments(self, parser: Any) -> None:
        formats = "Also write the result to a .tsv, .csv, .xlsx, .jsonl, .parquet or .tex file."
        parser.add_argument("--out", type=Path, metavar="FILE", help=formats)

    def run(self, study: Study, out: Path | None = None) -> dict[str, Any]:
        from annotate.services.precision.estimating import estimate

        if out:
            check_destination(out)
            stored.check_format(out)
        self.estimate = estimate(study=study, progress=self.progress)
        if out:
            stored.save(self.estimate, out)
        return stored.result_of(self.estimate)

    def describe(self, result: dict[str, Any]) -> str:
        found = self.estimate.report
        parts = [result["summary"], columns(report.HEADER, report.cells_of(found))]
        if len(found.differences) > 1:
            parts.append("\n".join(f"{report.verdict(one)}." for one in found.differences))
        if advice := report.advice(found):
            parts.append("\n".join([*advice, report.STOPPING]))
        return "\n\n".join([*parts, "\n".join([report.pairs_in_words(found.pairs), *found.notes])])
