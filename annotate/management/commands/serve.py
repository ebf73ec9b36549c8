import socket
from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from annotate.management.base import HeadtailCommand
from annotate.server import web
from annotate.services.accounts import first_researcher, one_time_path


class Command(HeadtailCommand):
    listener: socket.socket

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000, help="0 takes any free port")

    def handle(self, *args: Any, **options: Any) -> None:
        super().handle(*args, **options)
        self.started()
        web.serve(self.listener)

    def started(self) -> None:
        """Called once the port is open and the address is printed."""

    def run(self, host: str, port: int) -> dict[str, Any]:
        self.listener = web.listen(host, port)
        url, first = web.address_of(self.listener), first_researcher()
        link = None if first.has_usable_password() else url + one_time_path(first, "password")
        return {"url": url, "link": link, "home": str(settings.HOME)}

    def describe(self, result: dict[str, Any]) -> str:
        link = "Make the first researcher's account with this one-time link:\n  {link}\n"
        return (link * bool(result["link"]) + RUNNING).format(**result)


RUNNING = "Headtail is running at {url} with its data in {home}\nPress Ctrl-C to stop."
