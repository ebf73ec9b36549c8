import socket
import sys
from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from annotate.management.base import HeadtailCommand
from annotate.server import web
from annotate.server.address import announce
from annotate.services.accounts import first_researcher, one_time_path


class Command(HeadtailCommand):
    listener: socket.socket
    proxy: str | None = None

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="Default: 127.0.0.1.")
        parser.add_argument(
            "--port", type=int, default=8000, help="Default: 8000. With 0, any free port is used."
        )
        parser.add_argument(
            "--proxy", metavar="IP", help="The TLS proxy's address, if it is on another machine."
        )

    def handle(self, *args: Any, **options: Any) -> None:
        super().handle(*args, **options)
        self.started()
        web.serve(self.listener, self.proxy)

    def announced_address(self) -> str:
        """Return the server's address, and let other commands know it while this one runs."""
        address = web.address_of(self.listener)
        self.announcement = announce(address)
        return address

    def started(self) -> None:
        """Called once the port is open and the address is printed."""

    def run(self, host: str, port: int, proxy: str | None) -> dict[str, Any]:
        self.listener, self.proxy = web.listen(host, port, proxy), proxy
        url, first = self.announced_address(), first_researcher()
        is_unclaimed = first.is_active and not first.has_usable_password()
        self.unclaimed = first.username if is_unclaimed else None
        # On a real server, what is printed goes to a log.
        shows_link = self.unclaimed and (sys.stdout.isatty() or not settings.BEHIND_TLS)
        link = url + one_time_path(first, "password") if shows_link else None
        port = self.listener.getsockname()[1]
        return {"url": url, "port": port, "link": link, "home": str(settings.HOME)}

    def describe(self, result: dict[str, Any]) -> str:
        how = "this one-time link:\n  {link}" if result["link"] else "`headtail researcher {name}`."
        first = f"Make the first researcher's account with {how}\n" if self.unclaimed else ""
        return (first + RUNNING).format(**result, name=self.unclaimed)


RUNNING = "Headtail is running at {url} with its data in {home}\nPress Ctrl-C to stop."
