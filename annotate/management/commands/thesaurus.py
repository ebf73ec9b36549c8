from collections.abc import Mapping
from typing import Any

from annotate.management.arguments import argument
from annotate.management.base import HeadtailCommand, columns
from annotate.models import Study
from annotate.options.thesaurus import Inspect
from annotate.services.accounts import first_researcher
from simcore.options import options_of


class Command(HeadtailCommand):
    arguments = [argument("study", "STUDY", Study)]
    options = options_of(Inspect)

    def run(self, study: Study, **given: Any) -> dict[str, Any]:
        from annotate.services.runs.training import run_of
        from annotate.services.thesaurus.checks import draw_check, save_as_table
        from annotate.services.thesaurus.lists import thesaurus_of
        from annotate.services.thesaurus.overview import overview_of

        asked, made = Inspect(**given), {}
        run, progress = run_of(study, asked.run), self.progress
        thesaurus = thesaurus_of(run, progress)
        if name := asked.as_table:
            owner = first_researcher()
            table = save_as_table(run=run, lists=asked, owner=owner, name=name, progress=progress)
            made["table"] = table.name
        if asked.check:
            lists = {"run": run.number, "threshold": asked.threshold, "top": asked.top}
            made["check"] = draw_check(
                study=study, owner=first_researcher(), pairs=asked.pairs, progress=progress, **lists
            ).name
        return overview_of(run, thesaurus, asked, study.owner).as_dict() | made

    def describe(self, result: dict[str, Any]) -> str:
        from simcore.runs.report import changed_since

        quality = result["quality"]
        pairs = "test" if quality["split"] == "test" else "held-out training"
        bands = (band.values() for band in result["bands"])
        lines = [
            f"Run {result['run']} keeps {quality['kept']:,} pairs for {result['words']:,} words, "
            f"and {result['without_neighbour']:,} of the words keep no neighbour.",
            columns(["Frequency", "Words", "No neighbour"], map(list, bands)),
            f"On the {pairs} pairs, which go up to rank {result['sampled_rank']}, precision is "
            f"{_share(quality['precision'])} and recall is {_share(quality['recall'])}.",
        ]
        if outside := quality["outside"]:
            lines.append(
                f"{outside:,} of the kept pairs ({outside / quality['kept']:.0%})"
                " lie outside that range. Only a new sample (--check) can tell how good they are."
            )
        lines += [*map(_check_in_words, result["checks"]), *result["notes"]]
        if result["model_labelled"]:
            lines.append("The run was trained on model-labelled pairs.")
        if result["labels_changed"]:
            lines.append(changed_since(result["run"]))
        if "table" in result:
            lines.append(f"Stored the lists as the table {result['table']}.")
        if "check" in result:
            lines.append(f"Next: headtail invite {result['check']} NAME")
        return "\n".join(lines)


def _share(found: Mapping[str, Any]) -> str:
    if not found["interval"]:
        return "unknown"
    return "{share:.2f} ({interval[0]:.2f}–{interval[1]:.2f}, n = {n:,})".format(**found)


def _check_in_words(check: Mapping[str, Any]) -> str:
    kind = "model-labelled sample" if check["model_labelled"] else "sample"
    return (
        f"In the {kind} {check['study']} (threshold {check['threshold']:g}, {check['top']} tails), "
        f"precision is {_share(check['precision'])}, "
        f"and {_share(check['outside'])} outside the range."
    )
