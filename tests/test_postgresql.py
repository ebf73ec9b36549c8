import os
import subprocess
import sys

import pytest

from tests.support.processes import ROOT


@pytest.mark.parametrize("tests", ["tests/annotate", "tests/browser/test_faults.py"])
def test_the_database_tests_pass_on_postgresql_too(tests, postgres, request):
    if "browser" in tests:
        request.getfixturevalue("chromium")
    command = [sys.executable, "-m", "pytest", "-q", "-pno:cacheprovider", "--database-only", tests]
    if request.config.getoption("--no-skips"):
        command.append("--no-skips")
    environment = os.environ | {"HEADTAIL_TEST_DATABASE": postgres}

    assert subprocess.run(command, cwd=ROOT, env=environment).returncode == 0
