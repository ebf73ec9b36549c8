from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotate.management.commands.evaluate import GoldCommand, laid_out
from annotate.models import Counts, Sweep, Table
from annotate.services.accounts import first_researcher
from annotate.services.evaluation import sweeps
from annotate.services.runs.export_paths import check_destination
from simcore.errors import HeadtailError
from simcore.evaluation import report
from simcore.evaluation.grid import DEFAULT_MEASURES, DEFAULT_WEIGHTS
from simcore.files.export import format_of, save_frame
from simcore.files.streams import ending, writing
from simcore.threads import thread_count
from simcore.words import normal


class Command(GoldCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.epilog = "To resume a sweep or see it again, repeat the command or give just SWEEP."
        parser.add_argument("name", metavar="SWEEP")
        group = parser.add_argument_group("the grid")
        for option, metavar, about in (
            ("--counts", "COUNTS", "counts to rank"),
            ("--tables", "TABLE", "tables to score as they are"),
            ("--measures", "M", f"default: {' '.join(DEFAULT_MEASURES)}"),
            ("--weights", "W", f"default: {' '.join(DEFAULT_WEIGHTS)}"),
            ("--min-cells", "N", "smallest counts of a cell; default: as counted"),
            ("--min-row-sums", "N", "smallest sums of a word's counts; default: as counted"),
        ):
            kind = int if metavar == "N" else str
            group.add_argument(
                option, nargs="+", action="extend", type=kind, metavar=metavar, help=about
            )
        self.add_standards(parser)
        parser.add_argument(
            "--out",
            nargs="+",
            action="extend",
            type=Path,
            metavar="FILE",
            help="write the results as .tex, or as .csv or another format of tables",
        )
        parser.add_argument("--threads", type=int, metavar="N")
        parser.add_argument("--scheduler", metavar="ADDRESS", help="rank on this Dask cluster")

    def run(self, name: str, out: list[Path] | None, **options: Any) -> dict[str, Any]:
        for path in out or ():
            check_destination(path)
            if ending(path) != ".tex":
                format_of(path)
        thread_count(options["threads"])
        planned = self.planned(name, options)
        if not planned.finished:
            where = {key: options[key] for key in ("threads", "scheduler")}
            inputs = sweeps.inputs_of(planned)
            sweeps.run(sweep=planned, inputs=inputs, progress=self.progress, **where)
        for path in out or ():
            if ending(path) == ".tex":
                with writing(path) as file:
                    file.write(report.sweep_latex(planned.report).encode())
            else:
                save_frame(report.sweep_frame(planned.report), path)
        return {"sweep": planned.name, "recipe": planned.recipe, **planned.report}

    def planned(self, name: str, options: dict[str, Any]) -> Sweep:
        how = ("threads", "scheduler", "encoding", "header")
        if not any(value for key, value in options.items() if key not in how):
            return Sweep.named(name)
        owner = first_researcher()
        if not (known := Sweep.objects.filter(owner=owner, name=normal(name)).first()):
            Sweep.free_name(name, owner)
        grid: dict[str, Any] = {key: options[key] or () for key in sweeps.GRID_OPTIONS}
        grid["part_of_speech"] = options["part_of_speech"]
        inputs: list[sweeps.Input] = [
            *map(Counts.named, options["counts"] or ()),
            *map(Table.named, options["tables"] or ()),
        ]
        sweeps.recipe_of(owner, inputs, **grid)  # Check the grid before the slow files are read.
        inputs += self.standards(options)
        if not known:
            return sweeps.plan(owner=owner, name=name, inputs=inputs, **grid)
        if known.recipe != sweeps.recipe_of(owner, inputs, **grid):
            raise HeadtailError(
                f"The sweep {known} exists, with another grid or other gold standards. Choose a "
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
        return "\n\n".join([*parts, "Brackets hold 95% bootstrap intervals."])
