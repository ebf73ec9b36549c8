"""Headtail as users run it: commands and a server, in processes of their own."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def wait_until(holds, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := holds()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.03)
    return found


class Installation:
    def __init__(self, home, database="", **environment):
        self.home, self.server, self.url = Path(home), None, None
        self.program = [sys.executable, str(ROOT / "manage.py")]
        self.environment = os.environ | {
            "HEADTAIL_HOME": str(home),
            "DATABASE_URL": database,
            **environment,
        }

    def attempt(self, *arguments):
        command = [*self.program, *map(str, arguments)]
        return subprocess.run(
            command, env=self.environment, capture_output=True, encoding="utf-8", timeout=600
        )

    def run(self, *arguments):
        done = self.attempt(*arguments, "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def start(self, *arguments):
        """Start `serve`, or another command that serves, on the port that it last had."""
        port = self.url.rpartition(":")[2] if self.url else "0"
        command = [*self.program, *(arguments or ["serve"]), "--port", port, "--json"]
        self.server = subprocess.Popen(command, env=self.environment, stdout=subprocess.PIPE)
        started = json.loads(self.server.stdout.readline())
        self.url = started["url"]
        return started

    def kill(self):
        if self.server:
            self.server.kill()
            self.server.communicate()
        self.server = None


@pytest.fixture
def new_installation(tmp_path):
    made = []

    def new(**options):
        made.append(Installation(tmp_path / f"home-{len(made)}", **options))
        return made[-1]

    yield new
    for installation in made:
        installation.kill()


@pytest.fixture
def installation(new_installation):
    return new_installation()


@pytest.fixture(scope="module")
def _beside_the_tests(django_db_setup):
    from django.conf import settings
    from django.db import connection

    name, server = connection.settings_dict["NAME"], os.environ.get("HEADTAIL_TEST_DATABASE")
    url = f"{server.rpartition('/')[0]}/{name}" if server else f"sqlite:///{name}"
    installation = Installation(settings.HOME, url)
    yield installation
    installation.kill()


@pytest.fixture
def site(_beside_the_tests, transactional_db):
    """A real server and worker on the tests' own database and data folder."""
    if not _beside_the_tests.server:
        _beside_the_tests.start()
    return _beside_the_tests


@pytest.fixture(scope="session")
def chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("Install Chromium, on PATH, to test in a browser.")
    return program
