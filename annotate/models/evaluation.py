"""Gold standards, a table's scores on them, and sweeps. Each is private to its owner."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from annotate.models.stored import Stored, Table
from annotate.models.studies import Study
from annotate.models.work import one_of
from simcore.evaluation.sheets import KINDS

if TYPE_CHECKING:
    from simcore.evaluation import gold

_CLASSES = {
    "associations": "simcore.evaluation.associations:Associations",
    "wordnet": "simcore.evaluation.wordnet:Wordnet",
    "ratings": "simcore.evaluation.pairs:Ratings",
}


class Gold(Stored):
    """`report` gives the source and its sizes."""

    noun = "gold"
    shared_through = ()

    kind = models.CharField(max_length=12, choices=one_of(tuple(_CLASSES)))
    digest = models.CharField(max_length=64)  # of the files, so that they are read only once

    class Meta(Stored.Meta):
        verbose_name = "gold standard"

    @property
    def kind_in_words(self) -> str:
        return KINDS[self.kind]

    def open(self) -> "gold.Gold":
        with self._by_name():
            return resolve_name(_CLASSES[self.kind]).load(self.folder)


class Evaluation(models.Model):
    """A table's latest scores on one gold standard, or on one study's labels."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    table = models.ForeignKey(Table, models.CASCADE, related_name="evaluations")
    gold = models.ForeignKey(Gold, models.CASCADE, null=True, related_name="evaluations")
    study = models.ForeignKey(Study, models.CASCADE, null=True, related_name="evaluations")
    created = models.DateTimeField(default=timezone.now)
    result = models.JSONField()

    class Meta:
        ordering = ["-created"]
        constraints = [
            models.CheckConstraint(
                condition=models.Q(gold=None, study__isnull=False)
                | models.Q(study=None, gold__isnull=False),
                name="evaluation_on_gold_or_study",
            ),
            models.UniqueConstraint(fields=["owner", "table", "gold"], name="one_on_each_gold"),
            models.UniqueConstraint(fields=["owner", "table", "study"], name="one_on_each_study"),
        ]

    def get_absolute_url(self) -> str:
        return reverse("evaluate", args=[self.table.name])

    @property
    def standard(self) -> Gold | Study | None:
        return self.gold or self.study

    @property
    def kind(self) -> str:
        return self.gold.kind if self.gold else "labels"


class Sweep(Stored):
    """`recipe` holds the grid, and `report` the results. Until then the folder holds the steps.

    Inputs are named in the recipe, not linked, so that the results outlive them.
    """

    noun = "sweep"
    shared_through = ()

    finished = models.DateTimeField(null=True)
