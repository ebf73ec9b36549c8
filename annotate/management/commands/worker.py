import os
import signal
import sys
import threading
from argparse import ArgumentParser
from typing import Any

from annotate.management.base import HeadtailCommand
from annotate.server.worker import work_forever


class Command(HeadtailCommand):
    help = "Do queued jobs. `serve` starts one worker; more can share a PostgreSQL database."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--until-input-ends", action="store_true", help="end with the server")

    def run(self, until_input_ends: bool) -> dict[str, Any]:
        if until_input_ends:
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            # On Windows, libraries hang while they load if standard input is being read.
            line = os.dup(sys.stdin.fileno())
            os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
            threading.Thread(target=_end_with, args=[line], daemon=True).start()
        if hasattr(os, "nice"):
            os.nice(10)  # Annotators come first.
        work_forever()
        return {}


def _end_with(line: int) -> None:
    os.read(line, 1)
    os._exit(0)
