"""The deployment in docs/deployment.md, with its own words. Only ports and paths are changed."""

import json
import re
import shutil
import socket
import ssl
import subprocess
from http.client import HTTPConnection, HTTPSConnection
from urllib.parse import urlencode, urlsplit

import pytest

from benchmarks.visitor import Visitor
from tests.support.processes import ROOT, free_port, wait_until

PAGE = (ROOT / "docs" / "deployment.md").read_text("utf-8")
PASSWORD = "a quiet apple tree"
AROUND = """daemon off; master_process off; pid nginx.pid; events {}
http { client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t;
scgi_temp_path t; access_log default.log; include headtail.conf; }"""


def from_the_page(pattern, changes):
    (text,) = re.findall(pattern, PAGE, re.S)
    assert all(old in text for old in changes)
    return re.sub("|".join(map(re.escape, changes)), lambda m: str(changes[m[0]]), text)


def is_open(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Browser(Visitor):
    def __init__(self, site):
        super().__init__(site.url)
        trust = ssl.create_default_context(cafile=site.folder / "fullchain.pem")
        self.connection = HTTPSConnection(urlsplit(site.url).netloc, timeout=60, context=trust)
        self.headers["Origin"] = site.url

    def send(self, path, body=None, **headers):
        """Return one response, whatever its status. A dictionary is sent as a form."""
        headers |= self.headers | {
            "Cookie": "; ".join(map("=".join, self.cookies.items())),
            "X-CSRFToken": self.cookies.get("csrftoken", ""),
            "Content-Type": "application/x-www-form-urlencoded",
        }
        self.connection.close()
        body = urlencode(body) if isinstance(body, dict) else body
        self.connection.request("GET" if body is None else "POST", path, body, headers)
        response = self.connection.getresponse()
        response.text = response.read().decode()
        return response


@pytest.fixture
def deployed(new_installation, postgres, tmp_path):
    if not (shutil.which("nginx") and shutil.which("openssl")):
        pytest.skip("Install nginx and openssl, on PATH, to test the deployment.")
    plain, tls, inner = (free_port() for _ in range(3))
    certificate = (
        "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=127.0.0.1 "
        "-addext subjectAltName=IP:127.0.0.1 -keyout privkey.pem -out fullchain.pem"
    )
    subprocess.run(certificate.split(), cwd=tmp_path, check=True, capture_output=True)
    (tmp_path / "nginx.conf").write_text(AROUND)
    proxy = {
        "listen 80": f"listen 127.0.0.1:{plain}",
        "listen 443": f"listen 127.0.0.1:{tls}",
        "8000": inner,
        "/etc/ssl/headtail": tmp_path,
        "/var/log/nginx": tmp_path,
    }
    (tmp_path / "headtail.conf").write_text(from_the_page("```nginx\n(.*?)```", proxy))
    settings = {
        "/var/lib/headtail": tmp_path / "home-0",
        "headtail.example.org": f"127.0.0.1:{tls}",
        "postgresql:///headtail": postgres,
        "/var/tmp": tmp_path,
    }
    lines = from_the_page("```sh\n(HEADTAIL_HOME=/var.*?)```", settings).splitlines()
    site = new_installation(**dict(line.split("=", 1) for line in lines))
    site.url, site.plain, site.folder = site.environment["HEADTAIL_URL"], plain, tmp_path
    serve = from_the_page(r"ExecStart=\S+ (.*?)\n", {"8000": inner}).split()
    with (tmp_path / "journal").open("w") as log:
        command = [*site.program, *serve]
        site.server = subprocess.Popen(command, env=site.environment, stdout=log, stderr=log)
    command = ["nginx", "-p", tmp_path, "-c", "nginx.conf", "-e", "error.log"]
    with subprocess.Popen(command) as nginx:
        try:
            wait_until(lambda: is_open(tls) and is_open(inner))
            yield site
        finally:
            nginx.terminate()


def test_a_study_runs_behind_nginx_and_no_link_reaches_a_log(deployed, postgres):
    site, researcher, annotator = deployed, Browser(deployed), Browser(deployed)
    checked = site.attempt("check", "--deploy", "--fail-level", "WARNING")
    assert "no issues (1 silenced)" in checked.stdout, checked.stderr
    assert all(researcher.json("/health/").values())
    (plain := HTTPConnection("127.0.0.1", site.plain)).request("GET", "/sign-in/")
    assert plain.getresponse().headers["Location"] == f"{site.url}/sign-in/"

    welcome = site.run("researcher", "researcher")["path"]
    researcher.fetch(welcome)
    chosen = {"username": "lab", "new_password1": PASSWORD, "new_password2": PASSWORD}
    entered = researcher.send(welcome, chosen)
    cookies = entered.headers.get_all("Set-Cookie")
    assert entered.headers["Location"] == "/"
    assert ["Secure" in cookie for cookie in cookies] == [True, True]
    assert "max-age" in entered.headers["Strict-Transport-Security"]
    researcher.cookies |= dict(cookie.partition(";")[0].split("=") for cookie in cookies)

    (site.folder / "pairs.tsv").write_text("Head\tTail\napple\tpear\n")
    site.run("import_labels", "pilot", site.folder / "pairs.tsv")
    link = site.run("invite", "pilot", "first")["path"]
    assert site.url + link in researcher.fetch("/studies/pilot/annotators/").decode()
    annotator.fetch(link)
    (pair,) = annotator.json("/studies/pilot/exchange/", {"want": 5})["pairs"]
    answer = {"judgments": [{"pair": pair["id"], "sense": "good", "ease": "sure"}]}
    assert annotator.json("/studies/pilot/exchange/", answer)["saved"] == [pair["id"]]

    # Headtail's own limits hold through the proxy, and a visitor cannot choose their address.
    for _ in range(5):
        assert "512 KiB" in annotator.send("/sign-in/", bytes(20 * 2**20)).text
    researcher.headers["Content-Length"] = str(2**32)
    assert "4 GiB" in researcher.send("/new/counts/", b"start").text
    wrong = {"username": "lab", "password": "wrong"}
    tries = [
        annotator.send("/sign-in/", wrong, **{"X-Forwarded-For": f"192.0.2.{k}"}) for k in range(5)
    ]
    assert tries[-1].status == 429

    assert annotator.send(f"{link}mangled").status == 404
    refuse_connections(postgres)
    ill = annotator.send("/health/")
    assert (ill.status, json.loads(ill.text)["database"]) == (503, False)
    assert [annotator.send(path).status for path in (link, "/")] == [503, 503]
    site.server.terminate()
    assert site.server.wait(30) == 0
    assert [annotator.send(path).status for path in (link, "/")] == [502, 502]

    own, access, errors = (
        (site.folder / name).read_text() for name in ("journal", "headtail.log", "error.log")
    )
    assert "lab used a one-time link from 127.0.0.1" in own
    assert "Failed sign-in from 127.0.0.1" in own
    assert 'POST "/studies/pilot/exchange/" 200' in access
    assert "Connection refused" in errors
    for secret in (
        link.split("/")[-2],
        welcome.split("/")[-2],
        PASSWORD,
        urlsplit(postgres).password,
    ):
        assert secret not in own + access + errors


def refuse_connections(database):
    import psycopg

    server, _, name = database.rpartition("/")
    with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
        connection.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        connection.execute(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s", [name]
        )


@pytest.mark.parametrize(
    ("settings", "arguments", "remedy"),
    [
        ({"HEADTAIL_URL": "http://headtail.example.org"}, [], "TLS proxy"),
        ({"HEADTAIL_URL": "https://headtail.example.org"}, ["--host", "0.0.0.0"], "--proxy"),
        ({"HEADTAIL_URL": "headtail.example.org"}, [], "must look like https://"),
        ({"DATABASE_URL": "mysql:///headtail"}, [], "must start with postgresql://"),
    ],
)
def test_unsafe_or_mistaken_settings_are_refused_with_the_remedy(
    new_installation, settings, arguments, remedy
):
    done = new_installation(**settings).attempt("serve", "--port", 0, *arguments)

    assert done.returncode != 0
    assert remedy in done.stderr
    assert "Traceback" not in done.stderr
