"""A script with a token."""

import hashlib
import os
import re
import subprocess
import sys

import polars as pl
import pytest

from annotate.models import Job, Study, Table
from annotate.models.tokens import Token
from annotate.server.worker import work_once
from annotate.services.runs import export_jobs
from annotate.services.studies import colleagues
from annotate.services.studies.dashboard import dashboard_of
from annotate.services.thesaurus.corrections import correct
from tests.support.processes import ROOT
from tests.support.scripts import Script
from tests.support.work import Judge

READY = "/api/studies/pilot/export/ready"


@pytest.fixture
def script(command, owner):
    return Script(command("token", "make", "script")["token"])


def test_a_script_reads_progress(script, study, command, django_assert_max_num_queries):
    judge = Judge(study, "first")
    judge.answer(judge.take(7))

    with django_assert_max_num_queries(3):
        (listed,) = script.get("/api/studies").json()
    progress = script.get("/api/studies/pilot/progress").json()

    wanted = {"name": "pilot", "table": "toy", "state": "open", "pairs": 100, "judgments": 7}
    assert wanted.items() <= listed.items()
    assert script.get("/api/studies/pilot/").json() == listed
    assert (progress["given"], progress["wanted"]) == (7, 100)
    assert progress["annotators"][0]["done"] == 7
    assert judge.annotator.token not in str(progress)
    assert judge.annotator.key not in str(progress)
    agreement = script.get("/api/studies/pilot/agreement").json()
    assert agreement == command("agreement", "pilot")
    assert progress == dashboard_of(study).as_dict()


def test_a_script_retrains_follows_the_job_and_gets_the_commands_rates(
    script, judged_study, command
):
    assert script.get("/api/studies/pilot/runs/latest").status_code == 404
    queued = script.send("/api/studies/pilot/retrain", {"seed": 3})
    assert (queued.status_code, queued.json()["state"]) == (202, "waiting")

    work_once()

    job = script.get(queued.json()["url"]).json()
    run = script.get(job["run"]).json()
    assert (job["state"], run["run"], run["settings"]["seed"]) == ("done", 1, 3)
    printed = command("retrain", "pilot", "--seed", 3)
    assert run == printed | {"run": 1, "created": run["created"]}
    assert [run["run"] for run in script.get("/api/studies/pilot/runs").json()] == [2, 1]
    assert script.get("/api/studies/pilot/runs/latest").json()["run"] == 2
    rates = script.get("/api/studies/pilot/export/rates.tsv?run=1").getvalue().decode()
    assert run["recommended"] in rates
    assert b"\\toprule" in script.get("/api/studies/pilot/export/rates.tex").getvalue()


def test_predictions_and_bundles_are_made_by_jobs_and_go_with_their_study(
    script, judged_study, command, tmp_path
):
    command("retrain", "pilot")
    command("export", "predictions", "pilot", "--threshold", 0.7, "--out", tmp_path / "p.tsv")
    script.send("/api/studies/pilot/export/predictions", {"threshold": 0.7})
    script.send("/api/studies/pilot/export/bundle")

    assert work_once() and work_once()

    bundle, predictions = script.get("/api/studies/pilot/export/ready").json()
    assert script.get(predictions["url"]).getvalue() == (tmp_path / "p.tsv").read_bytes()
    assert len(script.get(bundle["url"]).getvalue()) == bundle["bytes"]
    command("delete", "study", "pilot", "--yes", "--with-judgments")
    assert not export_jobs.folder_of(judged_study).exists()


def test_a_script_builds_reads_and_exports_the_thesaurus(
    script, judged_study, command, owner, tmp_path
):
    address = "/api/studies/pilot/thesaurus"
    command("retrain", "pilot")
    assert f"POST to {address}" in script.get(f"{address}/entry?word=w001").json()["detail"]
    assert script.finish(address)["state"] == "done"
    correct(study=judged_study, head="w001", tail="км/ч", action="synonym", by=owner)
    command("export", "thesaurus", "pilot", "--top", 3, "--out", tmp_path / "t.tsv")

    entry = script.get(f"{address}/entry?word=w001&top=3").json()
    script.finish("/api/studies/pilot/export/thesaurus", {"top": 3})
    skos = script.finish("/api/studies/pilot/export/thesaurus", {"format": "skos"})

    assert script.get(f"{address}?top=3").json() == command("thesaurus", "pilot", "--top", 3)
    turtle, table = (script.get(f["url"]) for f in script.get(READY).json())
    assert table.getvalue() == (tmp_path / "t.tsv").read_bytes()
    assert "км/ч" in turtle.getvalue().decode()
    assert "(language: en)" in skos["message"]
    kept = {tail["tail"]: tail for tail in entry["tails"] if tail["kept"]}
    exported = re.findall(r"^w001\t(\S+)", (tmp_path / "t.tsv").read_text("utf-8"), re.M)
    assert len(kept) == 3 and set(kept) == set(exported)
    assert (kept["км/ч"]["correction"], kept["км/ч"]["relation"]) == ("accepted", "synonym")
    assert "no entry “a/b”" in script.get(f"{address}/entry?word=a/b").json()["detail"]


def test_a_multipart_form_is_refused_in_json(script, study):
    reply = script.post("/api/studies/pilot/export/thesaurus", {"top": 3})

    assert (reply.status_code, "JSON" in reply.json()["detail"]) == (415, True)


def test_a_job_that_fails_says_why_and_one_that_waits_can_be_cancelled(script, study):
    failing, unwanted = (script.send("/api/studies/pilot/retrain").json()["url"] for _ in "12")

    assert script.send(f"{unwanted}/cancel").json()["state"] == "cancelled"
    assert work_once()
    assert not work_once()
    failed = script.get(failing).json()
    assert (failed["state"], failed["run"]) == ("failed", None)
    assert "label" in failed["message"]


@pytest.mark.parametrize(
    ("path", "what", "name"),
    [
        ("studies/pilot/export/labels.tsv", "labels", "pilot"),
        ("studies/pilot/export/judgments.jsonl", "judgments", "pilot"),
        ("tables/toy/export.csv", "table", "toy"),
        ("counts/toy/export.tsv", "counts", "toy"),
    ],
)
def test_an_export_is_the_commands_file(script, judged_study, command, tmp_path, path, what, name):
    out = tmp_path / f"out.{path.rpartition('.')[2]}"
    command("export", what, name, "--out", out)

    assert script.get(f"/api/{path}").getvalue() == out.read_bytes()


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("studies/other", None, 404, "no such thing"),
        ("nothing", None, 404, "/api/docs"),
        ("studies/a%00b", None, 400, "NUL"),
        (f"studies/pilot/runs/{10**30}", None, 404, "no such thing"),
        ("studies/pilot/export/labels.doc", None, 400, "Choose from tsv"),
        ("studies/pilot/export/secrets.tsv", None, 400, "labels"),
        ("studies/pilot/export/rates.tsv", None, 400, "no run yet"),
        ("studies/pilot/export/rates.tsv?run=x", None, 422, "run"),
        ("studies/pilot/thesaurus?top=0", None, 422, "top: "),
        ("studies/pilot/thesaurus/entry", None, 422, "word: "),
        ("studies/pilot/judgments", [1], 422, "The body: "),
        ("studies/pilot/retrain", {"seed": -1}, 422, "seed"),
        ("studies/pilot/retrain", {"sead": 1}, 422, "sead"),
        ("studies/pilot/retrain", "{", 400, "parse"),
        ("studies/pilot/retrain", None, 405, "POST"),
    ],
)
def test_a_refusal_names_its_cause_in_json(script, study, path, body, status, cause):
    reply = script.send(f"/api/{path}", body) if body else script.get(f"/api/{path}")

    assert reply.status_code == status
    assert cause in reply.json()["detail"]
    assert not Job.objects.exists()


def test_a_token_opens_shared_work_until_it_is_unshared(command, study):
    colleagues.add_colleague(study=study, name="colleague")
    script = Script(command("token", "make", "x", "--researcher", "colleague")["token"])

    def names():
        kinds = ("studies", "tables", "counts")
        return [row["name"] for kind in kinds for row in script.get(f"/api/{kind}").json()]

    assert names() == ["pilot", "toy", "toy"]
    colleagues.remove_colleague(study=study, name="colleague")
    assert names() == []


def test_a_token_is_shown_once_stored_hashed_and_revoked(signed_in):
    page = signed_in.post("/account/", {"do": "token", "name": "nightly"}).text
    (token,) = re.findall(r"headtail_[\w-]{43}", page)

    assert token not in signed_in.get("/account/").text
    assert token not in str(list(Token.objects.values()))
    assert Token.objects.get().digest == hashlib.sha256(token.encode()).hexdigest()
    assert Script(token).get("/api/studies").status_code == 200
    assert Script(token[:-1]).get("/api/studies").status_code == 401
    assert Script(token).get("/account/").status_code == 302
    assert "last used" in signed_in.get("/account/").text
    assert signed_in.post("/account/", {"do": "token", "name": "nightly"}).status_code == 400

    signed_in.post("/account/", {"do": "revoke", "name": "nightly"})
    assert Script(token).get("/api/studies").status_code == 401


def test_the_command_lists_and_revokes_tokens(command, script):
    assert [token["name"] for token in command("token", "list")["tokens"]] == ["script"]

    command("token", "revoke", "script")

    assert script.get("/api/studies").status_code == 401
    assert "No tokens" in command("token", "list", text=True)


def test_the_reference_shows_every_operation_and_loads_nothing_from_elsewhere(client, db):
    description, page = client.get("/api/openapi.json").json(), client.get("/api/docs")

    assert description["openapi"].startswith("3.")
    assert "/api/studies/{name}/retrain" in description["paths"]
    assert '"url": "/api/openapi.json"' in page.text
    assert "unsafe" not in page["Content-Security-Policy"]
    files = re.findall(r'(?:src|href)="(.*?)"', page.text)
    assert files
    assert all(url.startswith("/static/") and client.get(url).status_code == 200 for url in files)


def test_the_manuals_script_works(site, table, command, tmp_path):
    Table.objects.update(name="nouns")
    (code,) = re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs/api.md").read_text("utf-8"))
    given = {"HEADTAIL_URL": site.url, "TOKEN": command("token", "make", "x")["token"]}

    printed = subprocess.check_output(
        [sys.executable, "-c", code],
        env=os.environ | given | {"no_proxy": "127.0.0.1"},
        cwd=tmp_path,
        text=True,
        timeout=300,
    )

    study = Study.objects.get(name="pilot")
    run = study.runs.get().report
    assert f"Overall rate: {run.models[run.recommended].test.all.overall}\n" in printed
    assert site.url + study.annotators.get(name="second").path in printed
    assert "according to a model's labels" in printed
    thesaurus = pl.read_csv(tmp_path / "thesaurus.tsv", separator="\t")
    assert thesaurus["rank"].max() == 5 and thesaurus["ModelLabelled"].all()
