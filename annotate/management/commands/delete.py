import sys
from argparse import ArgumentParser
from typing import Any

from annotate.management.base import HeadtailCommand
from annotate.services.maintenance.deleting import DELETABLE, delete, loss_of
from simcore.errors import HeadtailError
from simcore.words import normal


class Command(HeadtailCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("kind", choices=DELETABLE)
        parser.add_argument("name", metavar="NAME")
        parser.add_argument("--yes", action="store_true", help="Do not ask for confirmation.")
        parser.add_argument(
            "--with-judgments",
            action="store_true",
            help="Delete a study even if it has judgments, labels, rulings or corrections.",
        )

    def run(self, kind: str, name: str, yes: bool, with_judgments: bool) -> dict[str, Any]:
        work = DELETABLE[kind].named(name)
        loss = loss_of(work)
        told = f"Deleting the {kind} {work} removes: {', '.join(loss.goes)}. {loss.stays}".strip()
        if loss.obstacle:
            raise HeadtailError(loss.obstacle)
        if loss.labour and not with_judgments:
            raise HeadtailError(
                f"{told}\nNothing was deleted. Export the judgments first. To delete them too, "
                "add --with-judgments."
            )
        if not yes:
            if not sys.stdin.isatty():
                raise HeadtailError(f"{told}\nNothing was deleted. To go ahead, add --yes.")
            self.stderr.write(f"{told}\nType {work} to delete it: ", str, ending="")
            self.stderr.flush()
            if normal(sys.stdin.readline().strip()) != work.name:
                raise HeadtailError("Nothing was deleted.")
        done = delete(work=work, labour=loss.labour, progress=self.progress)
        return {"deleted": done.name, "kind": kind, "with": loss.goes, "message": str(done)}
