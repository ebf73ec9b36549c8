from argparse import ArgumentParser
from typing import Any

from annotate.management.base import HeadtailCommand
from annotate.models import Study
from annotate.options.studies import Extend
from simcore.options import options_of


class Command(HeadtailCommand):
    options = options_of(Extend)

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", metavar="STUDY")

    def run(self, study: str, **given: Any) -> dict[str, Any]:
        asked = Extend(**given)
        train, least_sure = asked.train, asked.least_sure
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
