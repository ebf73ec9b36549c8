import os
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = [
    "tests.support.clock",
    "tests.support.work",
    "tests.support.training",
    "tests.support.processes",
    "tests.support.postgres",
]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that would be skipped")
    parser.addoption(
        "--database-only", action="store_true", help="run only the tests that use the database"
    )


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"Not allowed to skip: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    report = yield
    if report.skipped and collector.config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"Not allowed to skip: {report.longrepr}"
    return report


def pytest_collection_modifyitems(config, items):
    if config.getoption("--database-only"):
        items[:] = [item for item in items if "django_db_setup" in item.fixturenames]
    # Start the longest files first, so that no core is left with one of them at the end.
    slow = ("test_postgresql.py", "installation/", "browser/", "annotate/")
    items.sort(key=lambda item: [part in item.nodeid for part in slow], reverse=True)


def pytest_terminal_summary(terminalreporter):
    """Say how many tests were skipped for each reason, and so what to install."""
    skipped = terminalreporter.stats.get("skipped", [])
    reasons = Counter(report.longrepr[2].removeprefix("Skipped: ") for report in skipped)
    terminalreporter.section("Skipped" if reasons else "Nothing was skipped")
    for reason, number in reasons.most_common():
        terminalreporter.line(f"{number:4} tests: {reason}")


@pytest.fixture(scope="session")
def reference():
    """The folder of published and expected values."""
    return Path(__file__).parent / "reference"


@pytest.fixture(scope="session")
def real_data():
    if not (folder := os.environ.get("HEADTAIL_REAL_DATA")):
        pytest.skip("Set HEADTAIL_REAL_DATA to a folder of real corpora to run this.")
    return Path(folder)
