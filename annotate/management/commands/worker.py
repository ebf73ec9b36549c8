import _thread
import signal
import sys
import threading
from argparse import ArgumentParser
from collections.abc import Iterator
from typing import Any

from annotate.management.base import HeadtailCommand
from annotate.server.runner import private_input
from annotate.server.worker import Worker


class Command(HeadtailCommand):
    help = "Run waiting jobs. `serve` starts one worker, and more can share a PostgreSQL database."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--until-input-ends", action="store_true", help="Stop when the server stops."
        )

    def run(self, until_input_ends: bool) -> dict[str, Any]:
        signal.signal(signal.SIGTERM, _stop)
        if until_input_ends:
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            threading.Thread(target=_end_with, args=[private_input()], daemon=True).start()
        Worker().work_forever()
        return {}


def _stop(*_: Any) -> None:
    # A second signal must not cut the tidying short.
    signal.signal(signal.SIGTERM, lambda *_: None)
    sys.exit()


def _end_with(lines: Iterator[str]) -> None:
    next(lines, None)
    _thread.interrupt_main(signal.SIGTERM)
