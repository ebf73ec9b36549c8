"""One retraining of a study, and the additional features that it trains on."""

from functools import cached_property
from typing import TYPE_CHECKING, Self

from django.db import models
from django.urls import reverse
from django.utils import timezone

from annotate.models.studies import Study
from simcore.defaults import MAX_RANK

if TYPE_CHECKING:
    from simcore.runs.result import Diagnostics, RunResult


class Runs(models.QuerySet["Run"]):
    def light(self) -> Self:
        """Leave the large fields to load on use."""
        return self.defer("labels", "model", "insight")


class Run(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="runs")
    number = models.PositiveIntegerField()
    created = models.DateTimeField(default=timezone.now)
    settings = models.JSONField()  # the seed and the libraries' versions
    result = models.JSONField()  # the JSON of `report`
    labels = models.BinaryField()  # the labelled pairs with their variables, as Parquet
    labels_digest = models.CharField(max_length=64, default="")  # to compare with today's labels
    model = models.BinaryField()  # the recommended model, as NumPy arrays
    insight = models.JSONField()  # the JSON of `diagnostics`

    objects = Runs.as_manager()

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="one_run_a_number")]

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.study.name, self.number])

    @cached_property
    def report(self) -> "RunResult":
        from simcore.runs.result import RunResult  # It loads NumPy, which few commands need.

        return RunResult.from_dict(self.result)

    @cached_property
    def diagnostics(self) -> "Diagnostics":
        from simcore.runs.result import Diagnostics

        return Diagnostics.from_dict(self.insight)

    @property
    def model_labelled(self) -> int:
        return self.report.model_labelled

    @property
    def max_rank(self) -> int:
        """How far down a table to apply the run by default: as far as its labels reach."""
        return self.report.sampled_rank or MAX_RANK


class WiderVariables(models.Model):
    """The additional features of some of a study's pairs, by Head and Tail. The first value stands.

    They lie apart from the pairs' own rows, which labelling reads and writes all the time.
    """

    study = models.ForeignKey(Study, models.CASCADE, related_name="wider_variables")
    pairs = models.BinaryField()  # as Parquet

    class Meta:
        ordering = ["id"]
