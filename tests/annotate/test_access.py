"""The walk over every address. Its rules are in tests/support/addresses.py."""

import json
from xml.etree import ElementTree

import pytest
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext

from annotate.models import Study
from annotate.services import tokens
from annotate.services.studies.annotators import invite
from simcore import figures
from simcore.errors import HeadtailError
from simcore.files import latex
from tests.support.addresses import MARKUP, RULES, Lab, routes

WRITES = tuple(f'{verb} "annotate_' for verb in ("INSERT INTO", "UPDATE", "DELETE FROM"))
RULED = [(route, name) for route, name in routes() if name in RULES]


def test_every_address_has_a_rule_and_every_rule_an_address():
    assert {name for _, name in routes()} == set(RULES), "See RULES in tests/support/addresses.py."


@pytest.fixture
def lab(owner, toy_table, tmp_path):
    return Lab(owner, toy_table.counts, tmp_path)


def test_a_word_stays_text_in_figures_and_latex_and_cannot_name_a_file():
    panel = figures.Panel([], figures.Axis(f"{MARKUP}x$"), figures.Axis())
    svg = figures.Figure([panel], (3, 2)).file("svg")
    line = latex.table("", ["Word"], [[MARKUP]]).splitlines()[7]

    assert f"{MARKUP}x$" in ElementTree.fromstring(svg).itertext()
    assert line.startswith(r"\textless{}script\textgreater{}")
    assert line.endswith(r"\&\textbackslash{}input\{x\}\$ \\")
    for name in (MARKUP, "../up", "a\r\nSet-Cookie: b", "-rf"):  # Downloads take these names.
        with pytest.raises(HeadtailError, match="cannot be a name"):
            Study.free_name(name)


def researcher(user, **options):
    client = Client(**options)
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    return client


def annotator(annotator):
    client = Client()
    client.get(annotator.path)
    return client


def script(user):
    token = tokens.make(owner=user, name=MARKUP)
    tokens.owner_of(token)  # Its first use is recorded, which is a write.
    return Client(headers={"Authorization": f"Bearer {token}"})


def visit(client, method, address, sent=None):
    """Return the response, with its body as `seen` and whether it `wrote`. All is then undone."""
    cookies = client.cookies.output(header="")
    with transaction.atomic(), CaptureQueriesContext(connection) as queries:
        body = json.dumps(sent or {}) if method == "POST" else ""
        response = client.generic(method, address, body, "application/json")
        response.seen = response.getvalue().decode(errors="replace")
        transaction.set_rollback(True)
    client.cookies.load(cookies)
    response.wrote = any(query["sql"].startswith(WRITES) for query in queries)
    return response


def is_refusal(response):
    to_sign_in = response.get("Location", "").startswith("/sign-in/?next=")
    return to_sign_in or response.status_code in (401, 403, 404, 405)


def test_each_address_admits_those_whom_its_rule_names_and_nobody_else(lab):
    people = {"owner": lab.owner, "colleague": lab.colleague, "outsider": lab.outsider}
    others = {
        "stranger": Client(),
        "annotator": annotator(lab.annotator),
        "another study's annotator": annotator(*invite(study=lab.other_study, names=["x"])),
    }
    browsers = others | {who: researcher(user) for who, user in people.items()}
    scripts = others | {who: script(user) for who, user in people.items()}
    scripts["the owner's cookie"] = browsers["owner"]
    browsers["the owner's token"] = scripts["owner"]
    faults = []

    for route, name in RULED:
        admits, address = RULES[name].admits, lab.address(route, name)
        for who, client in (scripts if name.startswith("api:") else browsers).items():
            replies = [
                visit(client, method, address, RULES[name].body) for method in ("GET", "POST")
            ]
            statuses = [reply.status_code for reply in replies]
            is_admitted = admits in ("anyone", "whoever has the link") or who in admits.split()
            if max(statuses) >= 500 or is_admitted == all(map(is_refusal, replies)):
                faults.append(f"{who}: {address} answered {statuses}")
            if not is_admitted and any(reply.wrote for reply in replies):
                faults.append(f"{who}: {address} changed something")
            has_no_share = who == "outsider" or not is_admitted and who != "colleague"
            if has_no_share and "link" not in admits and any("private" in r.seen for r in replies):
                faults.append(f"{who}: {address} shows the owner's work")
            if replies[0].wrote and "link" not in admits:
                faults.append(f"{who}: a GET of {address} changed something")
        if "link" in admits:
            guess = lab.address(route, name, token=lab.secrets[name][:-1])
            if visit(Client(), "GET", guess).status_code != 404:
                faults.append(f"{guess} works")

    assert not faults, "\n".join(faults)


def test_on_every_address_text_stays_text_and_a_post_needs_the_csrf_token(lab):
    client, api = researcher(lab.owner, enforce_csrf_checks=True), script(lab.owner)
    client.get(lab.annotator.path)
    seen = dict.fromkeys(("text/html", "image/svg+xml", "application/x-tex"), "")

    for route, name in RULED:
        address = lab.address(route, name)
        reply = visit(api if name.startswith("api:") else client, "GET", address)
        kind, policy = reply["Content-Type"].partition(";")[0], reply["Content-Security-Policy"]
        assert "default-src 'none'" in policy, address
        assert "unsafe" not in policy or kind == "image/svg+xml" and "script" not in policy, address
        assert reply["X-Content-Type-Options"] == "nosniff"
        assert not set(reply.get("Content-Disposition", "")) & set("<>\\/"), address
        if kind == "image/svg+xml":
            assert not [e for e in ElementTree.fromstring(reply.seen).iter() if "script" in e.tag]
        if kind in seen:
            assert "<script>" not in reply.seen, address
            seen[kind] += reply.seen
        if kind == "text/html":
            assert ' style="' not in reply.seen and "<style" not in reply.seen, address
        if not name.startswith("api:"):
            assert visit(client, "POST", address).status_code == 403, address

    assert seen["text/html"].count("&lt;script&gt;&quot;&#x27;&amp;") > 100
    assert "<text" in seen["image/svg+xml"]
    assert "\\toprule" in seen["application/x-tex"]
    assert "\\input" not in seen["application/x-tex"]
