"""The table of a sweep's row can be built, and scores what the row says."""

import html
import re
from urllib.parse import parse_qsl

import pytest
from django.core.management import CommandError

import simcore
from annotate.models import Counts, Sweep, Table
from annotate.services.counts import save_counts
from annotate.services.evaluation import golds, sweeps
from simcore.progress import silent
from tests.support.corpora import conllu, random_sentences
from tests.support.gold import toy_files
from tests.support.work import text_of


def swept(owner, counts, tmp_path, kinds):
    standards = [
        golds.import_gold(owner=owner, name=kind, kind=kind, paths=[toy_files(tmp_path)[kind]])
        for kind in kinds
    ]
    grid = {
        "measures": ["dice", "lin"],
        "weights": ["ttest"],
        "min_cells": [2],
        "min_row_sums": [1, 80],
    }
    inputs = [counts, *standards]
    return sweeps.run(
        sweep=sweeps.plan(owner=owner, name="s", inputs=inputs, **grid), inputs=inputs
    )


def build_links(client):
    page = text_of(client.get("/sweeps/s/"))
    return list(map(html.unescape, re.findall(r'href="([^"]+)">Build this table', page)))


def test_each_rows_button_builds_a_table_with_its_scores(
    signed_in, finish, command, owner, table, tmp_path
):
    pytest.importorskip("wn")
    kinds = ["associations", "ratings", "wordnet"]
    report = swept(owner, table.counts, tmp_path, kinds).report
    names = []
    for link in build_links(signed_in):
        form = signed_in.get(link).context["form"]
        finish(signed_in.post(link, {field.name: field.value() or "" for field in form}))
        names.append(dict(parse_qsl(link.partition("?")[2]))["name"])

    assert len(names) == 4
    together = command("sweep", "built", "--tables", *names, "--gold", *kinds)
    assert together["golds"] == report["golds"]
    alone = command("evaluate", names[0], "--gold", *kinds)
    for kind in kinds:
        row = report["golds"][kind]["results"][0]
        assert {key: alone[kind][key] for key in row["own"]} == row["own"]
        assert row["n"] < row["own"]["n"]
    # Tables with the same cut-offs share their counts.
    assert sorted(map(str, Counts.objects.all())) == ["toy", "toy-min2-total2", "toy-min2-total80"]


def test_the_command_builds_a_row(command, owner, table, tmp_path):
    row = swept(owner, table.counts, tmp_path, ["associations"]).report["golds"]["associations"][
        "results"
    ][3]
    assert "headtail rank NAME" in command("sweep", "s", text=True)

    command(
        "rank",
        "best",
        *["--counts", "toy", "--measure", "lin", "--min-cell", "2", "--min-row-sum", "80"],
    )

    found = command("evaluate", "best", "--gold", "associations")["associations"]
    assert (found["precision"], found["coverage"]) == (row["own"]["precision"], row["coverage"])


def test_other_counts_under_the_old_name_build_no_row(
    signed_in, command, owner, toy_table, tmp_path
):
    swept(owner, save_counts(owner, "c", toy_table.counts, silent), tmp_path, ["ratings"])
    assert "the sweep s (owned by researcher) stay, but" in text_of(
        signed_in.get("/counts/c/delete/")
    )
    command("rank", "first", "--counts", "c", "--min-cell", 2)
    command("delete", "counts", "c", "--yes")
    other = save_counts(
        owner,
        "c",
        simcore.Counts(toy_table.counts.matrix[:9], "abcdefghi", toy_table.counts.attributes),
        silent,
    )

    assert not build_links(signed_in) and "c has been deleted" in signed_in.get("/sweeps/s/").text
    assert Sweep.named("s") not in sweeps.using(other)
    assert command("rank", "second", "--counts", "c", "--min-cell", 2)["words"] <= 9


def test_counts_with_higher_cutoffs_keep_their_examples_and_say_what_was_dropped(command, tmp_path):
    (path := tmp_path / "a.conllu").write_text(conllu(random_sentences(0)), encoding="utf-8")
    command("count", "c", path, "--stop-words", 1)
    whole = Counts.named("c").open()
    sums = whole.matrix.sum(axis=1)

    command("rank", "t", "--counts", "c", "--min-row-sum", int(sums.min()) + 1)

    cut = Table.named("t").open()
    assert "too frequent" in cut.why_dropped("NA")
    assert "add up to less" in cut.why_dropped(whole.words[sums.argmin()])
    attribute = cut.counts.attributes[cut.counts.matrix.indices[0]]
    assert cut.counts.sentences.examples(cut.words[0], attribute)


def test_cutoffs_that_drop_nothing_or_everything_store_no_counts(command, table):
    command("rank", "same", "--counts", "toy", "--min-cell", 1)
    with pytest.raises(CommandError, match="No word of toy is left"):
        command("rank", "none", "--counts", "toy", "--min-cell", 9999)
    with pytest.raises(CommandError, match="weights of its own"):
        command(
            "rank",
            "bad",
            *["--counts", "toy", "--min-cell", "2", "--measure", "lin", "--weight", "pmi"],
        )

    assert Counts.objects.get() == Table.named("same").counts
