"""An editor's corrections to a study's thesaurus."""

from django.db import models

from annotate.models.judging import Decision
from annotate.models.studies import Study
from annotate.models.work import one_of
from simcore.studies.questions import MOST_VALUE_LENGTH, RELATION


class Correction(Decision):
    """What holds for a head and a tail from now on. Records are added, and never changed.

    They are made with the prediction in view, so nothing that computes labels may read them.
    """

    class Verdict(models.TextChoices):
        ACCEPTED = "accepted"
        REJECTED = "rejected"

    study = models.ForeignKey(Study, models.CASCADE, related_name="corrections", db_index=False)
    head = models.TextField()
    tail = models.TextField()
    # Without a verdict, the pair is left to the model again.
    verdict = models.CharField(max_length=8, choices=Verdict, blank=True)
    relation = models.CharField(
        max_length=MOST_VALUE_LENGTH, choices=one_of(RELATION.values), blank=True
    )
    # An undo takes back the pair's latest correction, and repeats what held before that.
    is_undo = models.BooleanField(default=False)
    author = models.CharField(max_length=150)  # Unlike `by`, the name travels in a bundle.

    class Meta(Decision.Meta):
        indexes = [models.Index(fields=["study", "head"], name="corrections_of_an_entry")]
