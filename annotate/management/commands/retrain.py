from pathlib import Path
from typing import TYPE_CHECKING, Any

from annotate.management.arguments import argument
from annotate.management.base import HeadtailCommand, columns
from annotate.models import Gold, Study
from annotate.options.runs import Retrain
from annotate.services.accounts import first_researcher
from simcore.evaluation.kinds import FILE_KINDS
from simcore.options import Option, options_of
from simcore.progress import Progress
from simcore.terms import RATES
from simcore.words import normal

if TYPE_CHECKING:
    from simcore.runs.rates import Share
    from simcore.runs.report import Rate


class Command(HeadtailCommand):
    arguments = [argument("study", "STUDY", Study)]
    options = [
        Option(
            name="wordnet",
            help="A wordnet to learn from: a stored gold standard's name, or a WN-LMF file.",
            metavar="FILE_OR_GOLD",
        ),
        *options_of(Retrain, without=["wordnet"]),
    ]

    def run(self, study: Study, wordnet: str | None = None, **given: Any) -> dict[str, Any]:
        from annotate.services.runs.label_changes import result_of
        from annotate.services.runs.training import retrain

        if wordnet is not None:
            given["wordnet"] = _wordnet(wordnet, self.progress)
        run = retrain(study=study, progress=self.progress, **given)
        return {"run": run.number, **result_of(run), "settings": run.settings}

    def describe(self, result: dict[str, Any]) -> str:
        from simcore.runs.report import changed_since, coverage, headline, rate_tables, trial_rows
        from simcore.runs.result import RunResult

        typed = RunResult.from_dict(result)
        parts = [
            f"Run {result['run']} recommends {result['recommended']}, by cross-validation on the "
            f"training pairs.\n{headline(typed)}"
        ]
        tables = rate_tables(typed)
        for table in tables["test"] + tables.get("not_in_wordnet", []):
            rows = [(row.name, *map(_shown, row.rates)) for row in table.rows]
            if table.n:
                parts.append(columns([table.title, *RATES.values()], rows))
        if trials := trial_rows(typed):
            titles = [typed.trial_model, "Cross-validated", "Test, all", "Test, sure", "McNemar p"]
            tried = [
                (t.name, f"{t.cv:.3f}", *map(_shown, t.rates), f"{t.test.p:.3f}" if t.test else "")
                for t in trials
            ]
            parts += [columns(titles, tried), "\n".join(coverage(typed))]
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


def _wordnet(given: str, progress: Progress) -> Gold:
    """Find a stored wordnet by name. A file is stored first, as `evaluate` would store it."""
    from annotate.services.evaluation.golds import golds_from

    if not Path(given).is_file() and Gold.objects.filter(name=normal(Path(given).name)).exists():
        return Gold.named(given)
    kind = FILE_KINDS["wordnet"]
    files = [(kind, kind.sources([given]))]
    return golds_from(owner=first_researcher(), files=files, progress=progress)[0]


def _shown(rate: "Rate | Share") -> str:
    if not rate.interval:
        return "–"
    low, high = (f"{end:.2f}".removeprefix("0") for end in rate.interval)
    return f"{rate.share:.3f} {low}–{high} {rate.n}"
