"""Backing up this database, and restoring onto each kind."""

import io
import json
import os
import shutil
import zipfile

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from annotate.services.maintenance.backups import MANIFEST, back_up
from annotate.services.maintenance.checking import damaged_work
from annotate.services.studies import colleagues, rulings, study_settings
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
    rulings.rule(pair=study.pairs.first(), answer="bad", by=owner)
    study_settings.set_guidelines(study=study, text="One\nline\\.\n\\.\n")
    colleagues.add_colleague(study=study, name="colleague")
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
    assert visitor.json("/api/studies/pilot")["judgments"] == 103 + 1 - 1  # less the slip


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


@pytest.mark.parametrize(
    "damage",
    [
        shutil.rmtree,
        lambda folder: (folder / "words.json").unlink(),
        lambda folder: os.truncate(max(folder.glob("*.npy"), key=os.path.getsize), 200),
    ],
)
def test_an_incomplete_backup_gets_another_name_and_fails(archive, command, study, damage):
    before = archive.read_bytes()
    damage(study.table.folder)

    with pytest.raises(CommandError, match="lacks the files of: table toy"):
        command("backup", archive, "--replace")

    (other,) = archive.parent.glob("all.incomplete-*.zip")
    assert zipfile.ZipFile(other).read("tables/annotate_pair.jsonl")
    assert archive.read_bytes() == before


def test_the_loss_of_any_one_file_is_noticed(table):
    paths = [*table.folder.iterdir(), *table.counts.folder.iterdir()]
    assert len(paths) > 10 and not list(damaged_work())

    for path in paths:
        moved = path.rename(path.with_name("moved"))
        assert list(damaged_work()), path.name
        moved.rename(path)


def test_a_backup_replaces_only_its_own_installations(archive, command, owner):
    assert command("backup", archive, "--replace")["studies"] == 1
    owner.date_joined = timezone.now()
    owner.save()

    with pytest.raises(CommandError, match="backup of another installation"):
        command("backup", archive, "--replace")


def test_the_next_backup_removes_the_draft_of_a_killed_one(archive, command):
    for name in ("all.zip.k1lled00.partial", "next.zip.k1lled00.partial", "other.partial"):
        archive.with_name(name).touch()

    command("backup", archive.with_name("next.zip"))

    assert sorted(os.listdir(archive.parent)) == ["all.zip", "next.zip", "other.partial"]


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
