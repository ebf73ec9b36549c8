from argparse import ArgumentParser
from typing import Any

from annotate.management.base import HeadtailCommand, columns
from annotate.models import Study
from annotate.services.labelling.watching import agreement_of


class Command(HeadtailCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", metavar="STUDY")

    def run(self, study: str) -> dict[str, Any]:
        return agreement_of(Study.named(study))

    def describe(self, result: dict[str, Any]) -> str:
        if not result["sense"]["pairs"]:
            return "No pair has two valid judgments yet, so there is no agreement to measure."
        found = {"Sense": result["sense"], "Ease": result["ease"]}
        rows = [
            (name, q["pairs"], q["alpha"], *(q["alpha_interval"] or [None] * 2), q["fleiss"])
            for name, q in found.items()
        ]
        kappas = [
            (name, k["a"], k["b"], k["n"], k["kappa"])
            for name, q in found.items()
            for k in q["cohen"]
        ]
        parts = [
            columns(["", "Pairs", "Krippendorff's α", "95% from", "to", "Fleiss's κ"], rows),
            columns(["", "Annotator", "Annotator", "Pairs", "Cohen's κ"], kappas),
        ]
        return "\n\n".join(
            parts + ["These judgments include model-labelled ones."] * result["model_labelled"]
        )
