"""One retraining of a study."""

from django.db import models
from django.urls import reverse
from django.utils import timezone

from annotate.models.studies import Study


class Run(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="runs")
    number = models.PositiveIntegerField()
    created = models.DateTimeField(default=timezone.now)
    settings = models.JSONField()  # the seed and the libraries' versions
    result = models.JSONField()  # the models, their rates, and where the labels stood
    labels = models.BinaryField()  # the labelled pairs with their variables, as Parquet

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="one_run_a_number")]

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.study.name, self.number])
