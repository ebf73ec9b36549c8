"""Real workers, whose job is stopped in the middle of writing a table."""

import os
import signal
import sys

import pytest
from django.conf import settings
from django.db.models import F

from annotate.models import Job, Table
from annotate.services.jobs import attempts, queue
from tests.support.processes import wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="It needs Linux's prlimit.")

# Python loads this at start-up. While the file `stall` exists, the disk does not answer.
SLOW_DISK = """
import os, pathlib, time

here, fsync = pathlib.Path(__file__).parent, os.fsync

def slow(file):
    while (here / "stall").exists():
        (here / f"stalled-{os.getpid()}-{os.getppid()}").touch()
        time.sleep(0.02)
    fsync(file)

os.fsync = slow
"""


def test_a_job_stopped_in_any_way_says_so_leaves_nothing_and_can_be_run_again(
    new_site, table, owner, tmp_path
):
    import resource

    (tmp_path / "sitecustomize.py").write_text(SLOW_DISK)
    site, before = new_site(PYTHONPATH=str(tmp_path)), set(settings.HOME.glob("store/*"))
    (tmp_path / "stall").touch()
    job = queue.start("Rank", Job.Task.RANK, owner, owner=owner, name="new", counts=table.counts)

    def caught_writing():
        """Return the ids of the job's process and of its worker."""
        for old in tmp_path.glob("stalled-*"):
            old.unlink()
        (tmp_path / "stall").touch()
        queue.queue(job)
        (found,) = wait_until(lambda: list(tmp_path.glob("stalled-*")), 180)
        assert list(settings.HOME.glob("store/*.partial/*"))
        return map(int, found.name.split("-")[1:])

    def ending():
        wait_until(lambda: Job.objects.filter(heartbeat=None).exclude(state__in=Job.ACTIVE))
        wait_until(lambda: set(settings.HOME.glob("store/*")) == before)
        assert not Table.objects.filter(name="new").exists()
        job.refresh_from_db()
        return f"{job.state}: {job.message}"

    runner, _ = caught_writing()
    os.kill(runner, signal.SIGKILL)
    assert ending() == f"failed: {attempts.KILLED}"

    caught_writing()
    queue.cancel(job)
    assert ending() == "cancelled: "

    _, worker = caught_writing()
    os.kill(worker, signal.SIGKILL)
    Job.objects.update(heartbeat=F("heartbeat") - attempts.SILENCE)  # in place of waiting
    assert ending() == f"failed: {attempts.KILLED}"

    caught_writing()
    site.kill()
    assert ending().startswith("failed: The server was stopped")
    site.start()

    runner, _ = caught_writing()
    resource.prlimit(runner, resource.RLIMIT_FSIZE, (1000, resource.RLIM_INFINITY))
    (tmp_path / "stall").unlink()
    assert ending().startswith("failed: The disk is full")

    resource.prlimit(runner, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    queue.queue(job)
    wait_until(Job.objects.filter(state="done").exists)
    assert Table.objects.get(name="new").open().neighbours("w001") == table.open().neighbours(
        "w001"
    )
