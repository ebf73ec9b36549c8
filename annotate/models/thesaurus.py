"""The lists that a run makes, kept so that pages need no model."""

import uuid

from django.db import models
from django.utils import timezone

from annotate.models.runs import Run


class StoredThesaurus(models.Model):
    """It never changes, and it outlives the tables and vectors that it was built from."""

    key = models.UUIDField(primary_key=True, default=uuid.uuid4)
    run = models.OneToOneField(Run, models.CASCADE, related_name="+")
    created = models.DateTimeField(default=timezone.now)
    heads = models.BinaryField()  # the two frames of a `simcore.Thesaurus`, as Parquet
    pairs = models.BinaryField()
