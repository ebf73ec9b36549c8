from typing import Any

from annotate.management.arguments import argument
from annotate.management.base import HeadtailCommand
from annotate.models import Study
from annotate.options.advisers import Ask
from simcore.errors import quoted
from simcore.options import options_of


class Command(HeadtailCommand):
    arguments = [argument("study", "STUDY", Study)]
    options = options_of(Ask)

    def run(self, study: Study, **options: Any) -> dict[str, Any]:
        from annotate.services.studies.advisers import ask

        asked = ask(study=study, progress=self.progress, **options)
        if not asked.earlier:
            return asked.as_dict()
        warning = (
            f"This model was asked before, with other settings or wording, under the name "
            f"{', '.join(map(quoted, asked.earlier))}. Each name counts as a separate annotator, "
            "and votes on the pairs that no person has judged. Exclude any that should not vote."
        )
        return asked.as_dict() | {"warning": warning}

    def describe(self, result: dict[str, Any]) -> str:
        remaining = f"Pairs still without its answer: {result['remaining']:,}."
        if not result["answered"] and not result["unreadable"]:
            return f"There was no pair to ask the model about. {remaining}"
        lines = [f"Answers stored as “{result['annotator']}”: {result['answered']:,}."]
        if result["unreadable"]:
            lines.append(
                f"Unreadable replies: {result['unreadable']:,}. "
                f"The first was {quoted(result['first_unreadable'])}."
            )
        lines.append(remaining)
        if result["answered"]:
            lines.append("Where no person has judged a pair, its label is now model-labelled.")
        return "\n".join(lines)
