from argparse import ArgumentParser
from typing import Any

from annotate.management.base import HeadtailCommand, columns
from annotate.models import Study
from annotate.services.runs import retrain
from simcore.terms import RATES, SUBSETS


class Command(HeadtailCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", metavar="STUDY")
        parser.add_argument("--seed", type=int, default=0)

    def run(self, study: str, seed: int) -> dict[str, Any]:
        run = retrain(study=Study.named(study), seed=seed, progress=self.progress)
        return {"run": run.number, **run.result}

    def describe(self, result: dict[str, Any]) -> str:
        parts = [
            f"Run {result['run']} recommends {result['recommended']}, by cross-validation on the "
            "training pairs."
        ]
        for subset in SUBSETS:
            rows = [
                (name, *(sets["test"][subset][key] for key in ("n", *RATES)))
                for name, sets in result["models"].items()
            ]
            parts.append(columns([f"Test, {subset}", "n", *RATES.values()], rows))
        for split, counts in result["pairs"].items():
            told = [
                f"{n:,} {what.replace('model_', 'model-').replace('_', ' ')}"
                for what, n in counts.items()
                if n
            ]
            parts.append(f"{split.capitalize()}: {', '.join(told) or 'no pairs'}.")
        return "\n\n".join([*parts, *result["notes"]])
