"""Slow work, queued by a page and done by the worker."""

import uuid
from enum import StrEnum
from pathlib import Path

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone


class Job(models.Model):
    class Task(StrEnum):
        """What a job does. services/tasks.py gives each task its function.

        Jobs store these names and their arguments' names, so changing either needs a migration.
        """

        COUNT = "counts.count"
        IMPORT_COUNTS = "counts.import_counts"
        RANK = "tables.rank"
        IMPORT_TABLE = "tables.import_table"
        IMPORT_GOLD = "evaluation.golds.import_gold"
        EVALUATE = "evaluation.golds.evaluate_as_job"
        SWEEP = "evaluation.sweeps.run"
        SAMPLE = "studies.sampling.sample"
        EXTEND = "studies.sampling.extend"
        IMPORT_LABELS = "studies.importing.import_labels"
        IMPORT_CONTROL_PAIRS = "studies.control_pairs.import_control_pairs"
        RETRAIN = "runs.training.retrain"
        ADD_LEAST_SURE = "runs.predictions.add_least_sure"
        EXPORT_PREDICTIONS = "runs.export_jobs.predictions"
        EXPORT_BUNDLE = "runs.export_jobs.bundle"
        DELETE = "maintenance.deleting.delete"

    class State(models.TextChoices):
        DRAFT = "draft"
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    title = models.CharField(max_length=200)
    task = models.CharField(max_length=100)  # a Task
    arguments = models.JSONField()
    created = models.DateTimeField(default=timezone.now)

    state = models.CharField(max_length=9, choices=State, default=State.WAITING, db_index=True)
    attempt = models.PositiveIntegerField(default=0)
    heartbeat = models.DateTimeField(null=True)  # empty once no process is at work on it
    stage = models.CharField(max_length=100, blank=True)
    share = models.FloatField(default=0)
    message = models.TextField(blank=True)  # why it failed, or what it did
    result = models.CharField(max_length=300, blank=True)  # the address of what it made

    class Meta:
        ordering = ["-created"]

    def get_absolute_url(self) -> str:
        return reverse("job", args=[self.id])

    @property
    def active(self) -> bool:
        return self.state in (self.State.WAITING, self.State.RUNNING)

    @property
    def uploads(self) -> Path:
        return settings.HOME / "uploads" / self.id.hex
