"""How a study's pairs were drawn. It outlives the tables that they were drawn from."""

from django.db import models

from annotate.models.stored import Table
from annotate.models.studies import Study


class StudyTable(models.Model):
    """One of the tables that a study was drawn from. The first is also the study's own `table`."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="drawn_from")
    position = models.PositiveSmallIntegerField()
    table = models.ForeignKey(Table, models.SET_NULL, null=True, related_name="draws")
    name = models.CharField(max_length=64)
    # How many of the table's pairs the study could have drawn, if that is known.
    pairs = models.PositiveBigIntegerField(null=True, blank=True)

    class Meta:
        ordering = ["position"]
        constraints = [
            models.UniqueConstraint(fields=["study", "position"], name="one_table_a_position")
        ]


class DrawnPairs(models.Model):
    """The pairs that were drawn at random, with their rank in each table and their chance.

    They are one Parquet file, since drawing more pairs changes every chance at once.
    """

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True, related_name="+")
    pairs = models.BinaryField()
