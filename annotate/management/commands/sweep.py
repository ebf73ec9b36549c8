from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotate.management.commands.evaluate import GoldCommand, laid_out
from annotate.models import Sweep
from annotate.options.common import Computing, Reading
from annotate.options.evaluation import Evaluate, Grid
from annotate.services.accounts import first_researcher
from annotate.services.evaluation import sweeps
from annotate.services.runs.export_paths import check_destination
from simcore.errors import HeadtailError
from simcore.evaluation import report
from simcore.files.export import format_of, save_frame
from simcore.files.streams import ending, writing
from simcore.options import options_of
from simcore.words import normal

HOW_TO_BUILD = (
    "To build the table of a row, give its settings to `rank`. Leave out those that it lacks.\n"
    "  headtail rank NAME --counts SOURCE --measure M --weight W --min-cell N --min-row-sum N"
)


class Command(GoldCommand):
    options = options_of(Grid, Evaluate, Reading, Computing)

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.epilog = "To resume a sweep or see it again, repeat the command or give just SWEEP."
        parser.add_argument("name", metavar="SWEEP")
        super().add_arguments(parser)
        parser.add_argument(
            "--out",
            nargs="+",
            action="extend",
            type=Path,
            metavar="FILE",
            help="write the results as .tex, or as .csv or another format of tables",
        )

    def run(self, name: str, out: list[Path] | None, **options: Any) -> dict[str, Any]:
        for path in out or ():
            check_destination(path)
            if ending(path) != ".tex":
                format_of(path)
        planned = self.planned(name, options)
        if not planned.finished:
            where = {key: options.get(key) for key in ("threads", "scheduler")}
            inputs = sweeps.inputs_of(planned)
            sweeps.discard_stopped_jobs(planned)
            sweeps.run(sweep=planned, inputs=inputs, progress=self.progress, **where)
        for path in out or ():
            if ending(path) == ".tex":
                with writing(path) as file:
                    file.write(report.sweep_latex(planned.report).encode())
            else:
                save_frame(report.sweep_frame(planned.report), path)
        return {"sweep": planned.name, "recipe": planned.recipe, **planned.report}

    def planned(self, name: str, options: dict[str, Any]) -> Sweep:
        how = [option.name for option in options_of(Reading, Computing)]
        if not any(value for key, value in options.items() if key not in how):
            return Sweep.named(name)
        owner = first_researcher()
        if not (known := Sweep.objects.filter(owner=owner, name=normal(name)).first()):
            Sweep.free_name(name, owner)
        grid: dict[str, Any] = {key: options.get(key, ()) for key in sweeps.GRID_OPTIONS}
        grid["part_of_speech"] = options.get("part_of_speech")
        inputs = [*options.get("counts", ()), *options.get("tables", ())]
        sweeps.recipe_of(owner, inputs, **grid)  # Check the grid before the slow files are read.
        inputs += self.standards(options)
        if not known:
            return sweeps.plan(owner=owner, name=name, inputs=inputs, **grid)
        if known.recipe != sweeps.recipe_of(owner, inputs, **grid):
            raise HeadtailError(
                f"The sweep {known} exists, with other settings or other gold standards. Choose a "
                f"new name, or resume that one with just: sweep {known}"
            )
        return known

    def describe(self, result: dict[str, Any]) -> str:
        parts = []
        for gold in result["golds"]:
            parts += [f"Note on {gold}, {note}" for note in report.sweep_notes(result, gold)]
            parts += [
                f"{gold}: {results.title}. {laid_out(results, results.has_room_for_intervals)}"
                for results in report.sweep_result_tables(result, gold)
            ]
        parts.append(report.INTERVALS_NOTE)
        if "counts" in result["recipe"]:
            parts.append(HOW_TO_BUILD)
        return "\n\n".join(parts)
