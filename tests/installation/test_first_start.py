"""What a new user meets: the wheel, the demo, `serve`, and the commands' manners."""

import os
import subprocess
import sys
import urllib.request
import zipfile
from http.cookiejar import CookieJar

import pytest

from tests.support.processes import ROOT


def visitor():
    opener = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor(CookieJar())
    )
    return lambda url: opener.open(url).read().decode()


def test_the_demo_runs_from_the_wheel_and_keeps_what_the_user_did(installation, tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "wheel")
    installation.program = [sys.executable, "-P", "-m", "annotate"]
    installation.environment["PYTHONPATH"] = str(tmp_path / "wheel")
    get = visitor()

    assert "demo-fresh" in get(installation.start("demo", "--no-browser")["link"])
    assert "Model-labelled" in get(f"{installation.url}/studies/demo-finished/runs/1/")
    assert "outbox" in get(f"{installation.url}/static/label.js")
    assert list((tmp_path / "wheel").rglob("*.nbi")), "The wheel's own code did not run."
    first = installation.run("neighbours", "demo", "apple")["tails"][:2]
    assert [(t["tail"], round(t["score"], 2)) for t in first] == [("cherry", 0.71), ("fruit", 0.74)]

    invitation = installation.run("invite", "demo-fresh", "someone")["path"]
    installation.kill()
    installation.start("demo", "--no-browser")
    assert 'id="head"' in get(installation.url + invitation)


def test_serve_starts_on_loopback_with_a_link_for_the_first_account(installation):
    started = installation.start()

    assert started["url"].startswith("http://127.0.0.1:")
    assert "Choose the name and password" in visitor()(started["link"])
    assert "you need no account" in visitor()(started["url"])
    if os.name == "posix":
        assert (installation.home / "secret-key").stat().st_mode & 0o077 == 0


@pytest.mark.skipif(os.name != "posix", reason="It needs signals.")
def test_commands_link_to_the_server_which_ends_only_after_its_worker(installation):
    installation.start()
    server = installation.server
    assert f"{installation.url}/welcome/" in installation.attempt("researcher", "lab").stdout

    visitor()(f"{installation.url}/health/")
    server.terminate()
    server.wait()

    # The worker shares the server's output, which ends only when both have closed it.
    os.set_blocking(server.stdout.fileno(), False)
    assert os.read(server.stdout.fileno(), 100) == b""


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["neighbours", "nothing", "apple"], "no Headtail installation"),
        (["count", "c", "missing.conllu"], "no file or folder missing.conllu"),
        (["retrian"], "Did you mean retrain?"),
        (["serve", "--host", "0.0.0.0"], "TLS proxy"),
    ],
)
def test_a_failure_names_its_cause_without_a_traceback(installation, arguments, cause):
    done = installation.attempt(*arguments)

    assert done.returncode != 0
    assert cause in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        (
            "import django; django.setup(); import annotate.urls",
            {"numba", "sklearn", "matplotlib", "pandas"},
        ),
        (
            "import pkgutil, simcore; [__import__(m.name) for m in "
            "pkgutil.walk_packages(simcore.__path__, 'simcore.')]",
            {"django"},
        ),
    ],
)
def test_imports_stay_where_they_belong(installation, code, unwanted):
    environment = installation.environment | {"DJANGO_SETTINGS_MODULE": "annotate.settings"}
    command = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]

    loaded = subprocess.run(
        command, cwd=ROOT, env=environment, capture_output=True, text=True, check=True
    )

    assert not unwanted & set(loaded.stdout.split())
