"""A committed installation must go on opening, and giving the answers that it gave."""

import gzip
import html
import json
import re
import tarfile

import pytest
from django.urls import resolve

from benchmarks.visitor import Visitor
from tests.support.processes import ROOT

FIXTURE = ROOT / "tests" / "reference" / "installation"


def answers_of(lab, folder):
    answers = {"explain": lab.run("explain", "synthetic", "pöm1", "pöm2")}
    for what in ("counts", "table", "labels", "judgments", "rates", "predictions"):
        lab.run("export", what, "synthetic", "--out", out := folder / f"{what}.jsonl")
        answers[what] = [json.loads(line) for line in out.read_text("utf-8").splitlines()]
    return answers


def assert_still(found, expected):
    """A later release may add keys and columns."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_still(found[key], value)
    elif isinstance(expected, list):
        for pair in zip(found, expected, strict=True):
            assert_still(*pair)
    else:
        assert found == (pytest.approx(expected, 1e-5) if type(expected) is float else expected)


def pages_reached(visitor):
    """Follow links and pictures from the first page, to one address of each route."""
    waiting, seen = ["/"], {"home"}
    while waiting:
        page = visitor.fetch(waiting.pop()).decode(errors="replace")
        for link in re.findall(r'(?:href|src)="(/(?!static/)[^"#]*)', page):
            if (name := resolve(link.partition("?")[0]).url_name) not in seen:
                seen.add(name)
                waiting.append(html.unescape(link))
    return seen


@pytest.mark.parametrize("source", ["home.tar.xz", "backup.zip"])
def test_the_first_releases_installation_opens_whole(source, new_installation, tmp_path, request):
    expected = json.loads(gzip.decompress((FIXTURE / "expected.json.gz").read_bytes()))
    if source == "backup.zip":
        lab = new_installation(database=request.getfixturevalue("postgres"))
        lab.run("restore", FIXTURE / source)
    else:
        lab = new_installation()
        with tarfile.open(FIXTURE / source) as archive:
            archive.extractall(lab.home, filter="data")

    assert_still(answers_of(lab, tmp_path), expected["answers"])
    lab.start()
    assert {"word", "pair", "run", "run_figure", "gold", "sweep"} <= pages_reached(lab.researcher())
    annotator = Visitor(lab.url)
    annotator.fetch(expected["link"])
    reply = annotator.json("/studies/synthetic/exchange/", {"want": 5})
    assert (reply["done"], len(reply["pairs"])) == (78, 2)
    assert lab.run("retrain", "synthetic")["run"] == 2
