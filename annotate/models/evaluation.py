"""Gold standards, a table's scores on them, and sweeps. Each is private to its owner."""

from typing import TYPE_CHECKING, Any, Self

from django.conf import settings
from django.contrib.auth.models import User
from django.db import models
from django.urls import reverse
from django.utils import timezone

from annotate.models.stored import Stored, Table
from annotate.models.studies import Study
from annotate.models.work import one_of
from simcore.errors import HeadtailError, quoted
from simcore.evaluation.kinds import FILE_KINDS, LABELS, RATINGS
from simcore.words import normal

if TYPE_CHECKING:
    from simcore.evaluation import gold


class Private(Stored):
    """Work that only its owner sees, so two owners may use the same name."""

    shared_through = ()

    name = models.CharField(max_length=64)

    class Meta(Stored.Meta):
        abstract = True
        constraints = [
            models.UniqueConstraint(fields=["owner", "name"], name="%(class)s_name_per_owner")
        ]

    @classmethod
    def sharing_names_with(cls, owner: Any) -> models.QuerySet[Self]:
        return cls._default_manager.filter(owner=owner)

    @property
    def full_name(self) -> str:
        return f"{self.owner.username}/{self.name}"

    def name_for(self, user: User) -> str:
        """Return the name, with the owner's in front if the work is someone else's."""
        return self.name if self.owner_id == user.pk else self.full_name

    @classmethod
    def named(cls, name: str) -> Self:
        """Find work by OWNER/NAME, or by NAME alone.

        Commands act as the first researcher, whose work is meant if several have the name.
        """
        owner, _, bare = normal(name).rpartition("/")
        rows = cls._default_manager.filter(name=bare).select_related("owner")
        if owner:
            rows = rows.filter(owner__username__iexact=owner)
        found = list(rows.filter(owner=User.objects.order_by("id").first()) or rows)
        if len(found) > 1:
            names = ", ".join(sorted(row.full_name for row in found))
            raise HeadtailError(f"Several researchers use the name {quoted(name)}. Say: {names}.")
        return found[0] if found else super().named(name)


class Gold(Private):
    """`report` gives the source and its sizes."""

    noun = "gold"

    kind = models.CharField(max_length=12, choices=one_of(tuple(FILE_KINDS)))
    digest = models.CharField(max_length=64)  # of the files, so that they are read only once

    class Meta(Private.Meta):
        verbose_name = "gold standard"

    @property
    def kind_in_words(self) -> str:
        return FILE_KINDS[self.kind].title

    def open(self) -> "gold.Gold":
        with self._by_name():
            return FILE_KINDS[self.kind].gold.load(self.folder)


def kind_of(standard: Gold | Study) -> str:
    """A study serves as ratings if its question is a scale, and else as good and bad pairs."""
    if isinstance(standard, Gold):
        return standard.kind
    return RATINGS.name if standard.question.is_scale else LABELS.name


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
    def standard(self) -> Gold | Study:
        standard = self.gold or self.study
        assert standard  # A constraint sees to this.
        return standard

    @property
    def kind(self) -> str:
        return kind_of(self.standard)


class Sweep(Private):
    """`recipe` holds the grid, and `report` the results.

    While the sweep is unfinished, its folder holds the scores of each table done so far. The recipe
    names the inputs and does not link to them, so the results stay when an input is deleted.
    """

    noun = "sweep"

    finished = models.DateTimeField(null=True)
