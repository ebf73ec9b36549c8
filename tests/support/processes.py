"""Headtail as users run it: commands and a server, in processes of their own."""

import os
import shutil
import time

import pytest

from benchmarks.installation import ROOT, Installation

__all__ = ["ROOT", "Installation", "wait_until"]


def wait_until(holds, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := holds()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.03)
    return found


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
