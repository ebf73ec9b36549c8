"""The queue's rules. tests/installation/test_failing_jobs.py tries them on real processes."""

import json
import os
import time
from datetime import timedelta

import pytest
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from django.db.models import F

from annotate.models import Job, Table
from annotate.server.worker import work_once
from annotate.services.accounts import researcher_named
from annotate.services.jobs import attempts, queue
from annotate.services.maintenance import cleanup
from annotate.services.studies import colleagues
from annotate.services.tasks import perform
from simcore.errors import HeadtailError


@pytest.fixture
def ranking(owner, table):
    return queue.start("Rank", Job.Task.RANK, owner, owner=owner, name="new", counts=table.counts)


def state(job):
    job.refresh_from_db()
    return job.state


def age(field, **time):
    Job.objects.update(**{field: F(field) - timedelta(**time)})


def upload(owner, name="counts.tsv"):
    file = SimpleUploadedFile(name, b"a\tx\t1\n")
    return queue.draft("Import", Job.Task.IMPORT_COUNTS, owner, owner=owner, name="c", path=file)


def test_a_job_cancelled_as_it_saves_leaves_nothing_and_can_be_run_again(ranking, signed_in):
    before = set(settings.HOME.glob("store/*"))

    def cancel_once_written(stage, share):
        if (stage, share) == ("Saving", 1):
            signed_in.post(ranking.get_absolute_url(), {"cancel": ""})
            raise attempts.Cancelled

    job = attempts.claim()
    attempts.finish(job, perform(job, cancel_once_written))

    assert "was cancelled" in signed_in.get(job.get_absolute_url()).text
    assert set(settings.HOME.glob("store/*")) == before
    signed_in.post(job.get_absolute_url(), {"queue": ""})
    work_once()
    assert signed_in.get(job.get_absolute_url()).url == "/tables/new/"


def test_a_job_whose_worker_fell_silent_fails_and_its_old_attempt_has_no_say(ranking, signed_in):
    lost = attempts.claim()
    attempts.mark_abandoned()
    assert state(ranking) == "running"

    age("heartbeat", seconds=31)
    attempts.mark_abandoned()
    assert "it was killed" in signed_in.get(ranking.get_absolute_url()).text

    queue.queue(ranking)
    again = attempts.claim()
    attempts.finish(lost, attempts.Outcome("failed"))
    assert attempts.is_wanted(again)
    assert not attempts.is_wanted(lost)


def test_a_job_is_not_begun_again_while_its_cancelled_attempt_goes_on(ranking):
    first = attempts.claim()
    queue.cancel(ranking)
    queue.queue(ranking)

    assert attempts.claim() is None
    attempts.finish(first, attempts.Outcome("cancelled"))
    assert attempts.claim() == ranking


def test_one_researchers_queue_does_not_keep_another_waiting(owner):
    for _ in range(5):
        queue.start("Mine", Job.Task.RETRAIN, owner)
    busy = [attempts.claim()]
    other = queue.start("Theirs", Job.Task.RETRAIN, researcher_named("other")[0])

    assert attempts.claim(busy) == other
    assert attempts.claim([*busy, other]) is None


def test_the_page_of_a_long_job_asks_for_news_less_often(signed_in, ranking):
    age("created", seconds=-60)
    assert 'data-live="100"' in signed_in.get(ranking.get_absolute_url()).text

    age("created", seconds=120)
    assert 'data-live="300"' in signed_in.get(ranking.get_absolute_url()).text


def test_a_queue_has_a_limit(owner, monkeypatch):
    monkeypatch.setattr(queue, "MOST_WAITING_JOBS", 1)
    draft = upload(owner)
    queue.start("First", Job.Task.RETRAIN, owner)

    with pytest.raises(HeadtailError, match="limit"):
        queue.queue(draft)
    with pytest.raises(HeadtailError, match="limit"):
        queue.start("Second", Job.Task.RETRAIN, owner)


def test_an_old_job_gives_a_former_colleague_no_way_back_in(study):
    colleagues.add_colleague(study=study, name="colleague")
    job = queue.start("Extend", Job.Task.EXTEND, study.colleagues.get(), study=study, train=5)
    colleagues.remove_colleague(study=study, name="colleague")

    work_once()

    assert state(job) == "failed"
    assert "no longer shared" in job.message
    assert study.pairs.count() == 100


def test_a_fault_is_logged_and_not_shown(owner, study, caplog):
    job = queue.start("Broken", Job.Task.RETRAIN, owner, study=study, nonsense=1)

    work_once()

    assert state(job) == "failed"
    assert "nonsense" in caplog.text
    assert "nonsense" not in job.message


@pytest.mark.parametrize("name", ["<script>.tsv", "é" * 120 + ".tsv", "...", "a:b|c.tsv"])
def test_an_upload_stays_in_its_jobs_folder_whatever_its_name(owner, name):
    job = upload(owner, name)

    path = queue.arguments_of(job)["path"]

    assert path.resolve().parent.parent == job.uploads
    assert path.read_bytes() == b"a\tx\t1\n"
    assert not set(path.name) & set("<>:|")


def test_abandoned_uploads_go_after_a_week_and_unknown_folders_stay(owner):
    old, stranger = upload(owner), settings.HOME / "store" / ("0" * 32)
    stranger.mkdir(parents=True)
    age("created", days=8)
    for path in (old.uploads, *old.uploads.rglob("*"), stranger):
        os.utime(path, (time.time() - 8 * 86400,) * 2)
    recent = upload(owner)

    cleanup.clear_all()

    assert list(Job.objects.all()) == [recent]
    assert (old.uploads.exists(), recent.uploads.exists()) == (False, True)
    stranger.rmdir()


def test_health_fails_when_jobs_wait_and_no_worker_is_at_work(client, ranking):
    assert client.get("/health/").status_code == 200

    age("created", minutes=3)
    ill = client.get("/health/")
    assert (ill.status_code, ill.json()["jobs"], ill.json()["database"]) == (503, False, True)

    queue.cancel(ranking)
    queue.queue(ranking)
    assert client.get("/health/").status_code == 200


def test_a_full_disk_shows_on_a_jobs_page_and_in_the_health_check(signed_in, ranking, monkeypatch):
    assert "disk is full" not in signed_in.get(ranking.get_absolute_url()).text

    monkeypatch.setattr("annotate.failures.LEAST_FREE_BYTES", 2**70)

    assert "disk is full" in signed_in.get(ranking.get_absolute_url()).text
    assert signed_in.get("/health/").json()["disk"] is False


def test_a_table_of_a_newer_format_is_refused_by_name(table, command, signed_in):
    about = Table.objects.get().folder / "about.json"
    about.write_text(json.dumps(json.loads(about.read_text()) | {"format": 99}))

    with pytest.raises(CommandError, match="table toy .* format 99.*Upgrade Headtail"):
        command("neighbours", "toy", "w001")
    page = signed_in.get("/tables/toy/").text
    assert "format 99" in page
    assert str(settings.HOME) not in page


@pytest.mark.parametrize(
    ("name", "kept"), [("aux", "_aux"), ("CON.tsv.gz", "_CON.tsv.gz"), ("conll.txt", "conll.txt")]
)
def test_an_upload_is_never_kept_under_the_name_of_a_windows_device(owner, name, kept):
    file = SimpleUploadedFile(name, b"word")
    job = queue.draft("Import", Job.Task.IMPORT_COUNTS, owner, path=file)

    assert queue.arguments_of(job)["path"].name == kept


def test_discarding_a_job_that_another_tab_has_started_shows_that_it_goes_on(signed_in, ranking):
    page = signed_in.post(ranking.get_absolute_url(), {"discard": ""}, follow=True)

    assert page.context["job"].state == "waiting"
