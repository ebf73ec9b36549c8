from argparse import ArgumentParser
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from annotate.management.base import HeadtailCommand
from annotate.models import Counts, Study, Table, Vectors
from annotate.options.exports import EXPORTS
from annotate.services.runs.export_paths import check_destination
from simcore.errors import HeadtailError
from simcore.options import options_of


class Command(HeadtailCommand):
    options = options_of(*EXPORTS.values())

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("what", choices=EXPORTS)
        add("name", metavar="NAME", help="The name of the study, counts, vectors or table.")
        formats = (
            "The ending chooses the format: .tsv, .csv, .xlsx, .jsonl or .parquet. Rates can also "
            "be .tex, and a thesaurus .ttl (SKOS) or .txt (Solr). A bundle is .zip, and vectors "
            "are .vec."
        )
        add("--out", required=True, type=Path, metavar="FILE", help=formats)

    def run(self, what: str, name: str, out: Path, **given: Any) -> dict[str, Any]:
        applicable = [option.name for option in options_of(EXPORTS[what])]
        for option in self.options:
            if option.name in given and option.name not in applicable:
                raise HeadtailError(f"--{option.command_flag} does not apply to {what}.")
        check_destination(out)
        done: Mapping[str, Any]
        if what == "predictions":
            from annotate.services.runs import predictions

            done = predictions.save(Study.named(name), out, progress=self.progress, **given)
        elif what == "thesaurus":
            from annotate.services.thesaurus.exports import save

            done = save(Study.named(name), out, self.progress, **given)
        elif what == "bundle":
            from annotate.services.runs import bundles

            done = bundles.save(study=Study.named(name), path=out, progress=self.progress, **given)
        elif what == "vectors":
            from annotate.services import vectors

            done = vectors.export(Vectors.named(name), out)
        else:
            from annotate.services.runs import exports

            stored: dict[str, type[Counts | Table | Study]] = {"counts": Counts, "table": Table}
            done = exports.save(what, stored.get(what, Study).named(name), out, **given)
        return {"out": str(out), **done}
