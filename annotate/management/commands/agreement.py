from typing import Any

from annotate.management.arguments import argument
from annotate.management.base import HeadtailCommand, columns
from annotate.models import Study


class Command(HeadtailCommand):
    arguments = [argument("study", "STUDY", Study)]

    def run(self, study: Study) -> dict[str, Any]:
        from annotate.services.studies.dashboard import agreement_of

        return agreement_of(study).as_dict()

    def describe(self, result: dict[str, Any]) -> str:
        if result["model_labelled"]:
            return f"Among models (these judgments are model-labelled):\n{_among(result)}"
        if "models" not in result:
            return _among(result)
        return (
            f"Among people:\n{_among(result)}\n\n"
            f"Each person with each model:\n{_kappas(result['with_models'])}\n\n"
            f"Among models:\n{_among(result['models'])}"
        )


def _among(result: dict[str, Any]) -> str:
    from simcore.studies.agreement import QUESTIONS

    if not result["sense"]["pairs"]:
        return "No pair has two valid judgments yet, so there is no agreement to measure."
    found = {question: result[question] for question in QUESTIONS}
    rows = [
        (name.title(), q["pairs"], q["alpha"], *(q["alpha_interval"] or [None] * 2), q["fleiss"])
        for name, q in found.items()
    ]
    parts = [
        columns(["", "Pairs", "Krippendorff's α", "95% from", "to", "Fleiss's κ"], rows),
        _kappas({name: q["cohen"] for name, q in found.items()}),
    ]
    if left_out := result["sense"]["cohen_left_out"]:
        parts.append(f"Cohen's κ leaves out the {left_out:,} annotators with the fewest judgments.")
    return "\n\n".join(parts)


def _kappas(by_question: dict[str, list[dict[str, Any]]]) -> str:
    rows = [
        (name.title(), k["a"], k["b"], k["n"], k["kappa"])
        for name, kappas in by_question.items()
        for k in kappas
    ]
    return columns(["", "Annotator", "Annotator", "Pairs", "Cohen's κ"], rows)
