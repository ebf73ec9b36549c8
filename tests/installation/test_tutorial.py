"""The tutorial's commands and Python, as they stand in the docs."""

import lzma
import re
import shlex
import subprocess
import sys
import zlib

import polars as pl

from benchmarks.visitor import Visitor
from tests.support.processes import ROOT

TUTORIAL = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")


def blocks(language, page=TUTORIAL):
    return re.findall(rf"^```{language}\n(.*?)^```", page, re.M | re.S)


def write_corpus(path):
    """Two-word sentences that give some of the demo's nouns their adjectives."""
    text = lzma.decompress((ROOT / "annotate/demo/counts.tsv.xz").read_bytes())
    counts = pl.read_csv(text, separator="\t", quote_char=None)
    counts = counts.filter(pl.col("attribute").str.starts_with("-amod-"))
    counts = counts.filter(pl.col("word").str.contains("^(a|ch)"))
    sentence = "1\t{}\t_\tADJ\t_\t_\t2\tamod\t_\t_\n2\t{}\t_\tNOUN\t_\t_\t0\troot\t_\t_\n\n"
    path.parent.mkdir()
    path.write_text("".join(sentence.format(a[6:], w) * n for w, a, n in counts.rows()), "utf-8")


def label_all(site, path):
    visitor, answers = Visitor(site.url), []
    visitor.fetch(path)
    while pairs := visitor.json("/studies/pilot/exchange/", {"judgments": answers, "want": 200})[
        "pairs"
    ]:
        senses = ("good" if zlib.crc32(pair["head"].encode()) % 2 else "bad" for pair in pairs)
        answers = [
            {"pair": pair["id"], "sense": sense, "ease": "sure", "ms": 900}
            for pair, sense in zip(pairs, senses, strict=True)
        ]


def test_the_tutorial_works_as_written(installation, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_corpus(tmp_path / "corpus/nouns.conllu")
    printed = {}

    for program, name, *rest in map(shlex.split, "".join(blocks("sh")).splitlines()):
        assert program == "headtail"
        if name == "serve":
            installation.start()
            for path in re.findall(r"http://127.0.0.1:8000(\S+)", printed["invite"]):
                label_all(installation, path)
            continue
        done = installation.attempt(name, *rest)
        assert done.returncode == 0, done.stderr
        printed[name] = done.stdout

    assert "cherry" in printed["neighbours"] and "recommends" in printed["retrain"]
    assert len(pl.read_csv("labels.tsv", separator="\t", quote_char=None)) == 500
    assert all((tmp_path / name).stat().st_size for name in re.findall(r"--out (\S+)", TUTORIAL))
    (python,) = blocks("python")
    assert "good" in subprocess.check_output([sys.executable, "-c", python], text=True)
    (python,) = blocks("python", (ROOT / "docs/library.md").read_text(encoding="utf-8"))
    assert "cherry" in subprocess.check_output([sys.executable, "-c", python], text=True)


def test_links_in_the_manual_lead_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
        return {"", *(re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings)}

    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for file, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            assert target.exists() and (not anchor or anchor in anchors(target)), (
                page,
                file,
                anchor,
            )
