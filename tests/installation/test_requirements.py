import tomllib

from packaging.requirements import Requirement
from packaging.version import Version

from tests.support.processes import ROOT


def test_each_lower_bound_is_a_version_that_the_tests_run_on():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for_users = set(project["optional-dependencies"]) - {"test", "lint", "benchmarks"}
    extras = [line for extra in for_users for line in project["optional-dependencies"][extra]]
    lines = [line for f in ROOT.glob("requirements*.txt") for line in f.read_text().splitlines()]
    pins = [Requirement(line) for line in lines if not line.startswith("#")]

    for needed in map(Requirement, project["dependencies"] + extras):
        (bound,) = (Version(s.version) for s in needed.specifier if s.operator == ">=")
        tested = [Version(s.version) for p in pins if p.name == needed.name for s in p.specifier]
        assert min(tested).release[:2] == bound.release[:2], needed
