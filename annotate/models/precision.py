"""The latest estimate of the precision of a study's tables."""

from functools import cached_property

from django.db import models
from django.urls import reverse
from django.utils import timezone

from annotate.models.studies import Study
from simcore.precision.result import StudyPrecision


class PrecisionEstimate(models.Model):
    study = models.OneToOneField(Study, models.CASCADE, related_name="+")
    created = models.DateTimeField(default=timezone.now)
    result = (
        models.TextField()
    )  # `report` as JSON. In a JSON column, PostgreSQL would sort the keys.
    labels_digest = models.CharField(max_length=64)  # to compare with today's labels

    def get_absolute_url(self) -> str:
        return reverse("precision", args=[self.study.name])

    @cached_property
    def report(self) -> StudyPrecision:
        from pydantic import TypeAdapter  # It is slow to load, and few commands need it.

        return TypeAdapter(StudyPrecision).validate_json(self.result)
