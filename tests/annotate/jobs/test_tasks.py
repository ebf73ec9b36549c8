"""Every kind of job has a function, and the jobs that release 0.1 stored still run."""

from importlib import import_module
from inspect import signature

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile

from annotate.models import Counts, Job
from annotate.server.worker import work_once
from annotate.services.jobs import queue
from annotate.services.tasks import FUNCTIONS

migration = import_module("annotate.migrations.0008_name_tasks")
# The keywords that release 0.1's functions took, apart from those that they passed on to simcore.
RELEASED = {
    "building.tables.count": "owner name paths keep_sentences",
    "building.tables.import_counts": "owner name path encoding",
    "building.tables.rank": "owner name counts",
    "building.tables.import_table": "owner name path counts",
    "evaluation.golds.import_gold": "owner name kind paths encoding",
    "evaluation.golds.evaluate_as_job": "owner table standards",
    "evaluation.sweeps.run": "sweep inputs",
    "labelling.sampling.sample": "owner name table train test max_rank seed names overlap "
    "overlap_share",
    "labelling.sampling.extend": "study train",
    "labelling.importing.import_labels": "owner name path table kind seed encoding into "
    "must_be_new",
    "labelling.known.import_known": "study role path",
    "results.runs.retrain": "study seed",
    "results.predictions.add_least_sure": "study train run",
    "results.prepared.predictions": "study run threshold max_rank ending",
    "results.prepared.bundle": "study real_names",
    "keeping.deleting.delete": "work labour",
}


def test_every_task_has_a_function():
    assert set(FUNCTIONS) == set(Job.Task)


@pytest.mark.parametrize("path", RELEASED)
def test_each_released_task_still_takes_its_stored_arguments(path):
    given = dict.fromkeys([*RELEASED[path].split(), "progress"])

    assert signature(FUNCTIONS[migration.NAMES[path]]).bind(**given).kwargs == given


@pytest.mark.parametrize("state", ["waiting", "failed", "draft"])
def test_an_unfinished_job_of_the_first_release_runs_after_the_upgrade(owner, state):
    file = SimpleUploadedFile("counts.tsv", b"a\tx\t1\n")
    job = queue.start("Import", Job.Task.IMPORT_COUNTS, owner, owner=owner, name="old", path=file)
    Job.objects.update(task="building.tables.import_counts", state=state)

    migration.name_tasks(apps, None)
    queue.queue(job)
    work_once()

    assert Job.objects.get().state == Job.State.DONE
    assert Counts.objects.get().name == "old"
