from typing import TYPE_CHECKING, Any

from annotate.management.arguments import argument
from annotate.management.base import HeadtailCommand, columns
from annotate.models import Study
from annotate.options.runs import Retrain
from simcore.options import options_of
from simcore.terms import RATES, SUBSETS

if TYPE_CHECKING:
    from simcore.runs.report import Rate


class Command(HeadtailCommand):
    arguments = [argument("study", "STUDY", Study)]
    options = options_of(Retrain)

    def run(self, study: Study, **given: Any) -> dict[str, Any]:
        from annotate.services.runs.label_changes import result_of
        from annotate.services.runs.training import retrain

        run = retrain(study=study, progress=self.progress, **given)
        return {"run": run.number, **result_of(run), "settings": run.settings}

    def describe(self, result: dict[str, Any]) -> str:
        from simcore.runs.report import changed_since, headline, rate_table
        from simcore.runs.result import RunResult

        typed = RunResult.from_dict(result)
        parts = [
            f"Run {result['run']} recommends {result['recommended']}, by cross-validation on the "
            f"training pairs.\n{headline(typed)}"
        ]
        for table in (rate_table(typed, "test", subset) for subset in SUBSETS):
            rows = [(row.name, *map(_shown, row.rates)) for row in table.rows]
            if table.n:
                parts.append(columns([table.title, *RATES.values()], rows))
        if len(parts) > 1:
            parts.append("Each rate is followed by its 95% Wilson interval and its n.")
        for split, counts in result["pairs"].items():
            told = [
                f"{n:,} {what.replace('model_', 'model-').replace('_', ' ')}"
                for what, n in counts.items()
                if n
            ]
            parts.append(f"{split.capitalize()}: {', '.join(told) or 'no pairs'}.")
        if result["labels_changed"]:
            parts.append(changed_since(result["run"]))
        return "\n\n".join([*parts, *result["notes"]])


def _shown(rate: "Rate") -> str:
    if not rate.interval:
        return "–"
    low, high = (f"{end:.2f}".removeprefix("0") for end in rate.interval)
    return f"{rate.share:.3f} {low}–{high} {rate.n}"
