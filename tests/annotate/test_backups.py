"""Backing up this database, and restoring onto each kind."""

import io
import json
import os
import shutil
import zipfile

import pytest
from django.core.management import CommandError, call_command

from annotate.services.keeping.backups import MANIFEST, back_up
from annotate.services.labelling import studies
from benchmarks.visitor import Visitor
from tests.support.processes import in_threads
from tests.support.work import Judge

DUMP = ("dumpdata", "annotate", "auth.User")


def records(dump):
    return {(row["model"], row["pk"]): row["fields"] for row in json.loads(dump)}


def test_a_backup_among_working_annotators_restores_to_the_moment_it_began(
    transactional_db, new_study, owner, command, tmp_path, new_installation, new_database
):
    study = new_study(overlap=2)
    Judge(study, "Zoë \\N\t\"'\U0001f34e").answer_all()
    command("retrain", "pilot")
    judge = Judge(study, "second")
    judge.answer(pairs := judge.take(3))
    judge.send(slips=pairs[:1], want=5)
    studies.rule(pair=study.pairs.first(), sense="bad", by=owner)
    studies.set_guidelines(study=study, text="One\nline\\.\n\\.\n")
    studies.add_colleague(study=study, name="colleague")
    token = command("token", "make", "script")["token"]
    call_command(*DUMP, stdout=(before := io.StringIO()))
    saved = []

    def judge_between_tables(stage, share):
        if "database" in stage:  # The backup waits for the annotator, who must not wait for it.
            saved.extend(*in_threads(lambda: judge.answer(judge.take(1)[:1])["saved"]))

    back_up(path=tmp_path / "all.zip", progress=judge_between_tables)
    copy = new_installation(database=new_database())
    restored = copy.run("restore", tmp_path / "all.zip")

    assert len(saved) > 10
    assert (restored["studies"], restored["judgments"], restored["tables"]) == (1, 103, 1)
    assert records(copy.attempt(*DUMP).stdout) == records(before.getvalue())
    assert copy.run("neighbours", "toy", "w001") == command("neighbours", "toy", "w001")
    assert "is not empty" in copy.attempt("restore", tmp_path / "all.zip").stderr
    copy.start()
    visitor = Visitor(copy.url)
    visitor.fetch(judge.annotator.path)
    answer = {"judgments": [{"pair": saved[0], "sense": "bad", "ease": "sure"}]}
    assert visitor.json("/studies/pilot/exchange/", answer)["saved"] == saved[:1]
    visitor.headers["Authorization"] = f"Bearer {token}"
    assert visitor.json("/api/studies/pilot")["judgments"] == 104


@pytest.fixture
def archive(command, study, tmp_path):
    command("backup", tmp_path / "all.zip")
    return tmp_path / "all.zip"


def test_a_backup_is_private_and_replaces_no_file_unasked(archive, command):
    before = archive.read_bytes()

    with pytest.raises(CommandError, match="add --replace"):
        command("backup", archive)

    assert os.name != "posix" or archive.stat().st_mode & 0o077 == 0
    assert archive.read_bytes() == before


def test_a_backup_that_fails_leaves_the_one_before_it(archive):
    before = archive.read_bytes()

    def fail(stage, share):
        if "tables" in stage:
            raise OSError("No space left on device")

    with pytest.raises(OSError):
        back_up(path=archive, replace=True, progress=fail)

    assert {path: path.read_bytes() for path in archive.parent.iterdir()} == {archive: before}


def test_a_backup_that_cannot_find_a_tables_files_keeps_the_rest_and_fails(
    command, study, tmp_path
):
    shutil.rmtree(study.table.folder)

    with pytest.raises(CommandError, match="lacks the files of: table toy"):
        command("backup", tmp_path / "all.zip")

    assert zipfile.ZipFile(tmp_path / "all.zip").read("tables/annotate_pair.jsonl")


def rewritten(archive, name, change):
    path = archive.with_name("changed.zip")
    with zipfile.ZipFile(archive) as old, zipfile.ZipFile(path, "w") as new:
        for member in old.namelist():
            content = old.read(member)
            new.writestr(
                member, json.dumps(change(json.loads(content))) if member == name else content
            )
    return path


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 2}, "changed.zip has backup format 2.*Upgrade Headtail"),
        ({"migrations": [["annotate", "9999_next"]]}, r"newer Headtail \(9999_next\)"),
        ({"files": ["store/../secret-key"]}, "outside the store"),
        ({"files": ["store/missing"]}, "damaged"),
        ({"tables": {}}, "damaged"),
    ],
)
def test_a_newer_or_altered_archive_is_refused_by_name(archive, command, change, cause):
    with pytest.raises(CommandError, match=cause):
        command("restore", rewritten(archive, MANIFEST, lambda manifest: manifest | change))


@pytest.mark.parametrize(
    "damage", [lambda b: b[:-100], lambda b: b[:2000] + bytes(8) + b[2008:], lambda b: b"text"]
)
def test_a_damaged_archive_is_refused_by_name(archive, command, damage):
    archive.write_bytes(damage(archive.read_bytes()))

    with pytest.raises(CommandError, match="all.zip is damaged"):
        command("restore", archive)


def test_a_restore_that_fails_late_leaves_the_installation_empty(
    archive, new_installation, new_database
):
    copy = new_installation(database=new_database())
    unknown_owner = rewritten(archive, "tables/auth_user.jsonl", lambda r: [[10**6, *r[0][1:]]])

    assert "Nothing was restored" in copy.attempt("restore", unknown_owner).stderr
    assert not list(copy.home.glob("store/*"))
    assert copy.run("restore", archive)["studies"] == 1
