"""Headtail as users run it: commands and a server, in processes of their own."""

import os
import shutil
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks import installation as plain
from benchmarks.installation import ROOT
from tests.support.forking import run_forked

__all__ = ["ROOT", "Installation", "free_port", "in_threads", "wait_until"]


class Installation(plain.Installation):
    def attempt(self, *arguments):
        """Fork the command, unless the test has chosen how Python is to start."""
        is_usual = self.program == plain.PROGRAM and all(
            value == os.environ.get(name)
            for name, value in self.environment.items()
            if name.startswith(("PYTHON", "LANG", "LC_"))
        )
        if is_usual and sys.platform == "linux":
            return run_forked(list(map(str, arguments)), self.environment)
        return super().attempt(*arguments)


def wait_until(holds, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := holds()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.03)
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def in_threads(*steps):
    """Run the steps at once, each on a database connection of its own. Return their results."""
    from django.db import connection

    def run(step):
        try:
            return step()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(steps)) as pool:
        return list(pool.map(run, steps))


@pytest.fixture
def new_installation(tmp_path):
    made = []

    def new(**options):
        made.append(Installation(tmp_path / f"home-{len(made)}", **options))
        return made[-1]

    yield new
    for installation in made:
        installation.kill()


@pytest.fixture(params=["SQLite", "PostgreSQL"])
def new_database(request):
    """Gives the DATABASE_URL of a new, empty database of each kind."""
    return request.getfixturevalue("new_postgres") if request.param == "PostgreSQL" else lambda: ""


@pytest.fixture
def installation(new_installation):
    return new_installation()


def beside_the_tests(**environment):
    """An installation that shares the tests' database and data folder."""
    from django.conf import settings
    from django.db import connection

    name, server = connection.settings_dict["NAME"], os.environ.get("HEADTAIL_TEST_DATABASE")
    url = f"{server.rpartition('/')[0]}/{name}" if server else f"sqlite:///{name}"
    return Installation(settings.HOME, url, **environment)


@pytest.fixture
def new_site(transactional_db):
    """Starts a server of this test's own, on the tests' database and data folder."""
    made = []

    def new(**environment):
        made.append(beside_the_tests(**environment))
        made[-1].start()
        return made[-1]

    yield new
    for installation in made:
        installation.kill()


@pytest.fixture(scope="module")
def unstarted_site(django_db_setup):
    installation = beside_the_tests()
    yield installation
    installation.kill()


@pytest.fixture
def site(unstarted_site, transactional_db):
    """A real server and worker on the tests' own database and data folder."""
    if not unstarted_site.server:
        unstarted_site.start()
    return unstarted_site


@pytest.fixture(scope="session")
def chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("Install Chromium, on PATH, to test in a browser.")
    return program
