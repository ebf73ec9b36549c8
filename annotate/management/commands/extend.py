from argparse import ArgumentParser
from typing import Any

from annotate.management.base import HeadtailCommand
from annotate.models import Study


class Command(HeadtailCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", metavar="STUDY")
        parser.add_argument("--train", type=int, default=100, help="pairs to add (100)")
        parser.add_argument(
            "--least-sure",
            action="store_true",
            help="take the pairs that the latest run is least sure of, not random ones",
        )

    def run(self, study: str, train: int, least_sure: bool) -> dict[str, Any]:
        if least_sure:
            from annotate.services.runs.predictions import add_least_sure

            message = str(
                add_least_sure(study=Study.named(study), train=train, progress=self.progress)
            )
        else:
            from annotate.services.studies.sampling import extend

            extend(study=Study.named(study), train=train, progress=self.progress)
            message = f"Added {train:,} training pairs to {study}."
        return {"study": study, "added": train, "random": not least_sure, "message": message}
