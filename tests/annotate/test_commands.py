"""What all commands have in common."""

import os
import runpy
import sqlite3
import subprocess
from argparse import ArgumentError, Namespace

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError, call_command, load_command_class

from annotate.cli import FIRST_COMMANDS, SUMMARIES
from annotate.management.base import columns, link_to
from annotate.models import Counts, Study, Table
from annotate.server.address import announce
from tests.support.processes import ROOT


@pytest.mark.parametrize(
    "arguments",
    [
        ["backup", "monday.zip", "--replace"],
        ["restore", "missing.zip"],
        ["rank", "nouns", "--counts", "nouns"],
        ["import_table", "nouns", "table.tsv", "--counts", "nouns"],
        ["import_labels", "pilot", "labels.tsv", "--table", "nouns"],
        ["token", "list"],
        ["researcher", "someone", "--disable"],
        ["migrate", "--plan"],
    ],
)
def test_a_command_that_needs_data_creates_no_installation(db, settings, tmp_path, arguments):
    settings.HOME = tmp_path / "home"

    with pytest.raises(CommandError, match="no Headtail installation|missing.zip"):
        call_command(*arguments)

    assert not settings.HOME.exists()


def test_starting_up_writes_nothing(installation):
    assert "no Headtail installation" in installation.attempt("study", "pilot").stderr
    assert not installation.home.exists()
    assert set(SUMMARIES) > FIRST_COMMANDS


def test_the_work_is_finished_though_nobody_reads_the_output(
    transactional_db, unstarted_site, table, tmp_path
):
    installation, (reader, writer) = unstarted_site, os.pipe()
    os.close(reader)
    command = [*installation.program, "backup", tmp_path / "all.zip"]

    done = subprocess.run(command, env=installation.environment, stdout=writer, stderr=writer)

    os.close(writer)
    assert done.returncode == 0
    assert (tmp_path / "all.zip").exists()


@pytest.mark.parametrize("name", SUMMARIES)
def test_no_option_drops_a_repeated_value(name):
    parser = load_command_class("annotate", name).create_parser("headtail", name)
    options = [action for action in parser._actions if action.option_strings and action.nargs != 0]

    for action in options:
        parsed = Namespace()
        action(parser, parsed, ["first"])
        try:
            action(parser, parsed, ["second"])
        except ArgumentError as error:
            assert "more than once" in str(error)
        else:
            assert "first" in str(getattr(parsed, action.dest)), action.option_strings


def test_a_second_value_is_refused_by_name(command, table):
    with pytest.raises(CommandError, match=r"--seed: given more than once \(1, then 2\)"):
        command("sample", "pilot", "--table", "toy", "--seed", 1, "--seed", 2)


@pytest.mark.parametrize(
    ("model", "arguments"),
    [(Study, ["sample", "pilot", "--table", "toy"]), (Table, ["rank", "toy", "--counts", "toy"])],
)
def test_a_name_that_is_taken_meanwhile_gets_a_message(
    transactional_db, command, study, monkeypatch, model, arguments
):
    monkeypatch.setattr(model, "free_name", staticmethod(lambda name, *_, **__: name))

    with pytest.raises(CommandError, match="That name already exists"):
        command(*arguments)

    assert model.objects.count() == 1


def test_links_lead_to_the_server_while_it_runs(settings, tmp_path):
    settings.HOME = tmp_path
    running = announce("http://127.0.0.1:8743")
    assert link_to("/join/") == "http://127.0.0.1:8743/join/"

    running.release()

    assert link_to("/join/") == "http://127.0.0.1:8000/join/"


def test_an_old_sqlite_is_refused_with_the_version_needed(monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "")
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))

    with pytest.raises(ImproperlyConfigured, match="needs SQLite 3.35"):
        runpy.run_path(str(ROOT / "annotate" / "settings.py"))


def test_a_printed_table_lines_up_and_keeps_words_as_they_are():
    rows = [("[bold]:smile:", 0.5), ("林檎", None), ("a\x1b", 12)]

    assert columns(["Tail", "Score"], rows).splitlines() == [
        "Tail            Score",
        "[bold]:smile:  0.5000",
        "林檎                –",
        "a\\x1b              12",
    ]
    assert "x" * 500 in columns(["Link"], [["x" * 500]])


def test_counts_that_are_deleted_while_they_are_ranked_get_a_message(
    transactional_db, command, table, monkeypatch
):
    counts = table.counts
    table.delete()
    Counts.objects.all().delete()
    monkeypatch.setattr(Counts, "named", staticmethod(lambda *_, **__: counts))

    with pytest.raises(CommandError, match="was deleted or changed while it ran"):
        command("rank", "later", "--counts", "toy")
