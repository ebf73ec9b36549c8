"""What it takes to undo an import that is stored in many transactions."""

from django.db import models

from annotate.models.studies import Study
from simcore.errors import HeadtailError


class UnfinishedImport(models.Model):
    """An import or other large change that is being stored, or that was interrupted."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True, related_name="+")
    # True once the change is final. Only the running totals then remain to be corrected.
    is_stored = models.BooleanField(default=False)

    @classmethod
    def refuse_for(cls, study: Study) -> None:
        if cls.objects.filter(study=study).exists():
            raise cls.refusal(study)

    @staticmethod
    def refusal(study: Study) -> HeadtailError:
        return HeadtailError(
            f"An import or another large change to {study} is being stored. Try again shortly."
        )


class ImportStep(models.Model):
    """The rows that one transaction of an import added or changed."""

    unfinished = models.ForeignKey(UnfinishedImport, models.CASCADE, related_name="steps")
    model = models.CharField(max_length=100)  # its label, such as annotate.Pair
    ids = models.JSONField()
    # The earlier values of each changed column, in the order of `ids`. Empty for added rows.
    before = models.JSONField(default=dict)
