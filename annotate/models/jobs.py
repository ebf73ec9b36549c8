"""Slow work, queued by a page and done by the worker."""

import uuid
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cached_property
from pathlib import Path

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.db import models
from django.urls import reverse
from django.utils import timezone


@dataclass
class SentForm:
    """What a job needs in order to show its form again."""

    path: str  # of the form's page
    section: str  # which form it was, if the page has several
    values: dict[str, list[str]]  # by field, as the browser sent them
    uploads: dict[str, list[str]]  # by field, as paths inside the job's `uploads`
    labels: dict[str, str]  # of the fields, by their flags, for wording the job's message


class Job(models.Model):
    class Task(StrEnum):
        """What a job does. services/tasks.py gives each task its function.

        Jobs store these names (in lower case) and their keywords. Renaming one needs a migration.
        """

        COUNT = auto()
        IMPORT_COUNTS = auto()
        IMPORT_VECTORS = auto()
        EMBED = auto()
        RANK = auto()
        IMPORT_TABLE = auto()
        IMPORT_GOLD = auto()
        EVALUATE = auto()
        SWEEP = auto()
        SAMPLE = auto()
        EXTEND = auto()
        IMPORT_LABELS = auto()
        IMPORT_CONTROL_PAIRS = auto()
        RETRAIN = auto()
        ADD_LEAST_SURE = auto()
        PRECISION = auto()
        THESAURUS = auto()
        CHECK_THESAURUS = auto()
        EXPORT_PREDICTIONS = auto()
        EXPORT_THESAURUS = auto()
        EXPORT_BUNDLE = auto()
        DELETE = auto()

    class State(models.TextChoices):
        DRAFT = "draft"
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    ACTIVE = (State.WAITING, State.RUNNING)
    IDLE = (State.DRAFT, State.FAILED, State.CANCELLED)  # These can be queued, or reopened.

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    title = models.CharField(max_length=200)
    task = models.CharField(max_length=100)  # a Task
    arguments = models.JSONField()
    form = models.JSONField(null=True, blank=True)  # Read it through `sent_form`.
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
        return self.state in self.ACTIVE

    @property
    def uploads(self) -> Path:
        return settings.HOME / "uploads" / self.id.hex

    @cached_property
    def stored_uploads(self) -> dict[UploadedFile, str]:
        """Where each file was put inside `uploads`. Only a job that was just made knows this."""
        return {}

    @property
    def sent_form(self) -> SentForm | None:
        return SentForm(**self.form) if self.form else None
