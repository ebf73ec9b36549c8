"""What every command shares: a ready database, --json, progress, and errors without tracebacks."""

import io
import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, ClassVar

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import DatabaseError

from annotate.cli import FIRST_COMMANDS, SUMMARIES
from annotate.failures import words_for
from annotate.management.arguments import GIVEN, StoreOnce, add_options, add_positionals
from annotate.models.work import Work
from annotate.options.values import values_of
from annotate.server.address import server_address
from annotate.services.accounts import first_researcher
from annotate.services.maintenance.database import (
    create_installation,
    require_installation,
    upgrade_database,
)
from annotate.services.studies import stepwise
from simcore.options import Option
from simcore.progress import Progress

_DJANGO_OPTIONS = (
    "verbosity",
    "settings",
    "pythonpath",
    "traceback",
    "no_color",
    "force_color",
    "skip_checks",
)


class HeadtailCommand(BaseCommand):
    """A subclass's `run` returns the result as JSON, and `describe` puts it into words.

    `run` gets the `arguments`, and those of the `options` that the user gave. They are checked, and
    names of stored work have been looked up.
    """

    arguments: ClassVar[list[Option]] = []
    options: ClassVar[list[Option]] = []
    requires_system_checks = ()
    suppressed_base_arguments = {
        "--version",
        *(f"--{o.replace('_', '-')}" for o in _DJANGO_OPTIONS),
    }
    progress: Progress

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        self.command_name = subcommand
        self.help = self.help or f"{SUMMARIES.get(subcommand)}."
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        add_positionals(parser, self.arguments)
        add_options(parser, self.options)
        parser.add_argument("--json", action="store_true", help="Print the result as JSON.")
        return parser

    def add_base_argument(self, parser: CommandParser, *args: Any, **kwargs: Any) -> None:
        # Django calls this before `add_arguments`, so the action applies to every option.
        for action in (None, "store"):
            parser.register("action", action, StoreOnce)
        super().add_base_argument(parser, *args, **kwargs)

    def needs_data(self, options: dict[str, Any]) -> bool:
        """Whether the command reads or names existing work, and so must create no installation."""
        names_work = any(issubclass(o.kind, Work) and o.name in options for o in self.options)
        return names_work or self.command_name not in FIRST_COMMANDS

    def prepare(self, options: dict[str, Any]) -> None:
        if self.needs_data(options):
            require_installation()
        else:
            create_installation()
        upgrade_database()
        # A server leaves this to its worker, and a backup changes nothing.
        if self.command_name not in ("serve", "worker", "backup"):
            stepwise.clear_interrupted()

    def run(self, *args: Any, **options: Any) -> dict[str, Any]:
        raise NotImplementedError

    def describe(self, result: dict[str, Any]) -> str:
        return str(result.get("message", ""))

    def handle(self, *args: Any, **options: Any) -> None:
        self.as_json = options.pop("json")
        others = (*_DJANGO_OPTIONS, GIVEN, "stdout", "stderr")
        ours = {name: value for name, value in options.items() if name not in others}
        try:
            self.prepare(ours)
            declared = self.arguments + self.options
            ours = values_of(declared, ours, lambda kind, name: kind.named(name))
            with _progress_bar() as self.progress:
                result = self.run(**ours)
            if result:
                self.show(result)
        except KeyboardInterrupt:
            raise CommandError("Interrupted.", returncode=130) from None
        except UnicodeEncodeError as error:
            raise CommandError(f"{error.object[:60]!a} is not valid text.") from error
        except DatabaseError as error:
            raise CommandError(words_for(error) or f"The database refused: {error}") from error
        except Exception as error:
            if cause := words_for(error):
                raise CommandError(cause) from error
            raise

    def show(self, result: dict[str, Any]) -> None:
        self.stdout.write(
            json.dumps(result, ensure_ascii=False, default=dict)
            if self.as_json
            else self.describe(result)
        )
        if result.get("warning"):
            self.stderr.write(f"Warning: {result['warning']}")


class StoringCommand(HeadtailCommand):
    """A command that stores counts, vectors or a table, and prints their report and recipe."""

    service: ClassVar[Callable[..., Any]]

    def run(self, **given: Any) -> dict[str, Any]:
        work = type(self).service(owner=first_researcher(), progress=self.progress, **given)
        return {work.noun: work.name, **work.report, "recipe": work.recipe}


def link_to(path: str) -> str:
    return server_address() + path


def columns(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    """Lay out a table in plain text: words to the left, numbers to the right."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    rows = list(rows)
    table = Table(box=None, pad_edge=False)
    for k, title in enumerate(header):
        is_text = any(isinstance(row[k], str) for row in rows)
        # A gloss in brackets goes under the name, to keep the table narrow.
        table.add_column(Text(title.replace(" (", "\n(")), justify="left" if is_text else "right")
    for row in rows:
        table.add_row(*(Text(_shown(value)) for value in row))
    # No line is wrapped or cut short, so that a link can be copied and a script can read the rows.
    printed = io.StringIO()
    Console(file=printed, width=10**6, color_system=None).print(table)
    return "\n".join(line.rstrip() for line in printed.getvalue().splitlines())


def _shown(value: Any) -> str:
    if isinstance(value, str):  # A control character in a word must not reach the terminal.
        return "".join(c if c.isprintable() else repr(c)[1:-1] for c in value)
    if value is None:
        return "–"
    return f"{value:.4f}" if isinstance(value, float) else str(value)


@contextmanager
def _progress_bar() -> Iterator[Progress]:
    """Show a bar on a terminal, and elsewhere the name of each stage, on standard error."""
    bar, last = None, ""

    def report(stage: str, share: float) -> None:
        nonlocal bar, last
        if sys.stderr.isatty():
            if bar is None:
                from rich import console, progress

                bar = progress.Progress(
                    console=console.Console(stderr=True), transient=True, redirect_stdout=False
                )
                bar.start()
                bar.add_task(stage, total=1)
            bar.update(bar.task_ids[0], description=stage, completed=share)
        elif stage != last:
            print(f"{stage}…", file=sys.stderr)
        last = stage

    try:
        yield report
    finally:
        if bar:
            bar.stop()
