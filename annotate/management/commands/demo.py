import threading
import webbrowser
from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from annotate.management.commands import serve
from annotate.server import web
from annotate.services import demo
from annotate.services.accounts import first_researcher, one_time_path
from simcore.errors import HeadtailError


class Command(serve.Command):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--port", type=int, help="Default: 8000, or a free port if that one is taken."
        )
        parser.add_argument("--no-browser", action="store_true", help="Only print the link.")

    def run(self, port: int | None, no_browser: bool) -> dict[str, Any]:  # type: ignore[override]
        try:
            self.listener = web.listen("127.0.0.1", 8000 if port is None else port)
        except HeadtailError:
            if port is not None:
                raise
            self.listener = web.listen("127.0.0.1", 0)
        owner = first_researcher()
        demo.prepare(owner=owner, progress=self.progress)
        url = self.announced_address()
        self.link, self.opens_browser = url + one_time_path(owner, "demo"), not no_browser
        return {"url": url, "link": self.link, "home": str(settings.HOME)}

    def started(self) -> None:
        if self.opens_browser:
            threading.Thread(target=webbrowser.open, args=[self.link], daemon=True).start()

    def describe(self, result: dict[str, Any]) -> str:
        return ("This one-time link signs you in:\n  {link}\n" + serve.RUNNING).format(**result)
