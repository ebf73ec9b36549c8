"""Headtail as users run it: commands and a server, in processes of their own. Tests use it too."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from benchmarks.visitor import Visitor

ROOT = Path(__file__).resolve().parents[1]
PROGRAM = [sys.executable, str(ROOT / "manage.py")]


class Installation:
    def __init__(self, home: Path | str, database: str = "", **environment: str) -> None:
        self.home, self.url = Path(home), ""
        self.server: subprocess.Popen[bytes] | None = None
        self.program = PROGRAM
        own = {"HEADTAIL_HOME": str(home), "DATABASE_URL": database}
        self.environment = os.environ | own | environment

    def attempt(self, *arguments: object) -> subprocess.CompletedProcess[str]:
        command = [*self.program, *map(str, arguments)]
        return subprocess.run(
            command, env=self.environment, capture_output=True, encoding="utf-8", timeout=1200
        )

    def run(self, *arguments: object) -> Any:
        done = self.attempt(*arguments, "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def start(self, *arguments: str) -> Any:
        """Start `serve`, or another command that serves, on the port that it last had."""
        port = self.url.rpartition(":")[2] or "0"
        command = [*self.program, *(arguments or ["serve"]), "--port", port, "--json"]
        self.server = subprocess.Popen(command, env=self.environment, stdout=subprocess.PIPE)
        assert self.server.stdout
        started = json.loads(self.server.stdout.readline())
        self.url = started["url"]
        return started

    def researcher(self) -> Visitor:
        """A client that is signed in as the first researcher."""
        code = "from annotate.services.accounts import *\n"
        code += "print(one_time_path(first_researcher(), 'demo'))"
        visitor = Visitor(self.url)
        visitor.fetch(self.attempt("shell", "-v0", "-c", code).stdout.strip())
        return visitor

    def kill(self) -> None:
        if self.server:
            self.server.kill()
            self.server.communicate()
        self.server = None
