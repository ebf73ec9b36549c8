from argparse import ArgumentParser
from typing import Any

from annotate.management.base import HeadtailCommand
from annotate.models import Study
from annotate.services.sampling import extend


class Command(HeadtailCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", metavar="STUDY")
        parser.add_argument("--train", type=int, default=100, help="pairs to add (100)")

    def run(self, study: str, train: int) -> dict[str, Any]:
        extend(study=Study.named(study), train=train, progress=self.progress)
        return {
            "study": study,
            "added": train,
            "message": f"Added {train:,} training pairs to {study}.",
        }
