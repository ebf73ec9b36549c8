from typing import Any

from annotate.management.arguments import argument
from annotate.management.base import HeadtailCommand, columns
from annotate.models import Study
from simcore.terms import RATES


class Command(HeadtailCommand):
    arguments = [argument("study", "STUDY", Study)]

    def run(self, study: Study) -> dict[str, Any]:
        from annotate.services.studies.advisers import agreement_with_rates

        return agreement_with_rates(study)

    def describe(self, result: dict[str, Any]) -> str:
        if "model_rates" not in result:
            return _agreement(result)
        rows = [(r["annotator"], r["n"], *map(r.get, RATES)) for r in result["model_rates"]]
        rates = columns(["Model", "Pairs", *RATES.values()], rows)
        return f"{_agreement(result)}\n\nEach model's rates against people's labels:\n{rates}"


def _agreement(result: dict[str, Any]) -> str:
    if result["model_labelled"]:
        return f"Among models (these judgments are model-labelled):\n{_among(result)}"
    if "models" not in result:
        return _among(result)
    return (
        f"Among people:\n{_among(result)}\n\n"
        f"Each person with each model:\n{_kappas(_distinct(result['with_models']))}\n\n"
        f"Among models:\n{_among(result['models'])}"
    )


def _among(result: dict[str, Any]) -> str:
    answer = result["answer"]
    if not answer["pairs"]:
        return "No pair has two valid judgments yet, so there is no agreement to measure."
    found = _distinct({name: result[name] for name in ("answer", "sense", "ease")})
    rows = [
        (
            name,
            q["level"],
            q["pairs"],
            q["alpha"],
            *(q["alpha_interval"] or [None] * 2),
            q["fleiss"],
        )
        for name, q in found.items()
        if q["pairs"]
    ]
    confusions = zip(answer["answers"], answer["confusions"], strict=True)
    parts = [
        columns(
            ["", "Level", "Pairs", "Krippendorff's α", "95% interval from", "to", "Fleiss's κ"],
            rows,
        ),
        columns(
            ["Two answers to one pair", *answer["answers"]], [(v, *row) for v, row in confusions]
        ),
        _kappas({name: q["cohen"] for name, q in found.items()}),
    ]
    if left_out := answer["cohen_left_out"]:
        parts.append(f"Cohen's κ leaves out the {left_out:,} annotators with the fewest judgments.")
    return "\n\n".join(parts)


def _distinct(by_column: dict[str, Any]) -> dict[str, Any]:
    """Leave out the answer where it is Sense itself."""
    repeats = by_column["answer"] == by_column["sense"]
    return {
        name.title(): found for name, found in by_column.items() if name != "answer" or not repeats
    }


def _kappas(by_column: dict[str, list[dict[str, Any]]]) -> str:
    every = [(name, k) for name, kappas in by_column.items() for k in kappas]
    shown = {"a": "Annotator", "b": "Annotator", "n": "Pairs", "kappa": "Cohen's κ"}
    if any("weighted_kappa" in k for _, k in every):
        shown["weighted_kappa"] = "Weighted κ"
    return columns(["", *shown.values()], [(name, *map(k.get, shown)) for name, k in every])
