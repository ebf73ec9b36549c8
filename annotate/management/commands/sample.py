from argparse import ArgumentParser
from typing import Any

from annotate.management.base import HeadtailCommand
from annotate.models import Table
from annotate.services.accounts import first_researcher
from annotate.services.studies.sampling import sample
from simcore.defaults import MAX_RANK
from simcore.terms import NAME_RULES


class Command(HeadtailCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="STUDY")
        parser.add_argument("--table", required=True)
        parser.add_argument("--train", type=int, default=400, help="pairs to train on (400)")
        parser.add_argument("--test", type=int, default=100, help="pairs to test on (100)")
        parser.add_argument(
            "--max-rank", type=int, default=MAX_RANK, help=f"highest Rank to draw from ({MAX_RANK})"
        )
        parser.add_argument(
            "--overlap", type=int, default=1, help="annotators a pair (1, which gives no agreement)"
        )
        parser.add_argument(
            "--overlap-share",
            type=float,
            default=1,
            help="share of the pairs that get the overlap (1)",
        )
        parser.add_argument(
            "--names", choices=NAME_RULES, default="auto", help="which words to leave out as names"
        )
        parser.add_argument("--seed", type=int, default=0)

    def run(self, table: str, **options: Any) -> dict[str, Any]:
        source = Table.named(table)
        study = sample(owner=first_researcher(), table=source, progress=self.progress, **options)
        sizes = {split: options[split] for split in ("train", "test")}
        return {
            "study": study.name,
            "pairs": sum(sizes.values()),
            **sizes,
            "warning": source.report["warning"],
        }

    def describe(self, result: dict[str, Any]) -> str:
        sizes = "{study}: {train:,} pairs to train on and {test:,} to test on.".format(**result)
        return f"{sizes} Next: headtail invite {result['study']} NAME"
