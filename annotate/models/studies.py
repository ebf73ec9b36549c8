"""A study, its pairs and its guidelines."""

from typing import Any, Self

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import F, Q
from django.urls import reverse
from django.utils import timezone

from annotate.models.stored import Table
from annotate.models.work import Work, one_of
from simcore.studies.questions import MOST_VALUE_LENGTH, Question, stored_question
from simcore.terms import ANNOTATOR_KINDS, EASES, SPLITS

# A study's name starts with this while it is being imported or deleted. Nobody sees it then.
HIDDEN = "~"


def validate_translations(translations: Any) -> None:
    if not isinstance(translations, dict) or any(type(t) is not str for t in translations.values()):
        raise ValidationError("Each translation must be a text.")


class Study(Work):
    noun = "study"
    shared_through = ("colleagues",)

    class State(models.TextChoices):
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"

    table = models.ForeignKey(Table, models.SET_NULL, null=True, related_name="studies")
    colleagues = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="+")
    state = models.CharField(max_length=6, choices=State, default=State.OPEN)
    question_data = models.JSONField(default=dict, blank=True)  # Read it through `question`.
    offers_skip = models.BooleanField(default=False)  # "I don't know these words"
    overlap = models.PositiveIntegerField(default=1)
    overlap_share = models.FloatField(default=1)  # of the pairs; the others get one judgment
    consent = models.TextField(blank=True)  # in Markdown
    # What annotators read: a language's code, and the texts of an uploaded catalogue if any.
    language = models.CharField(max_length=35, default="en")
    translations = models.JSONField(default=dict, blank=True, validators=[validate_translations])
    check_every = models.PositiveIntegerField(default=10)

    crowd_token = models.CharField(max_length=43, blank=True, db_index=True)
    crowd_quota = models.PositiveIntegerField(null=True, blank=True)
    completion_code = models.CharField(max_length=100, blank=True)
    completion_url = models.URLField(max_length=500, blank=True)
    # The comprehension check: the percentage of practice pairs to get right, if there is a check.
    pass_mark = models.PositiveIntegerField(null=True, blank=True)
    screened_out_code = models.CharField(max_length=100, blank=True)  # for those who fail twice

    # Running totals, so that an exchange need not count. See services/studies/running_totals.py.
    open_pairs = models.IntegerField(default=0)
    open_places = models.IntegerField(default=0)  # judgments still wanted
    guidelines_version = models.PositiveIntegerField(default=1)
    # It grows with each large change. Only those add sampled pairs, or change what labels them.
    revision = models.PositiveIntegerField(db_default=0)

    @classmethod
    def visible_to(cls, user: Any) -> models.QuerySet[Self]:
        return super().visible_to(user).exclude(name__startswith=HIDDEN)

    @property
    def question(self) -> Question:
        return stored_question(self.question_data)

    @question.setter
    def question(self, question: Question) -> None:
        self.question_data = {} if question.is_sense else question.as_dict()

    @property
    def sampled_pairs(self) -> models.QuerySet["Pair"]:
        return self.pairs.filter(role=Pair.Role.SAMPLE)

    @property
    def control_pairs(self) -> models.QuerySet["Pair"]:
        return self.pairs.filter(role__in=Pair.CONTROL_ROLES)

    @property
    def crowd_path(self) -> str | None:
        return reverse("crowd", args=[self.crowd_token]) if self.crowd_token else None


class Guidelines(models.Model):
    """The study's own guide, in Markdown. An edit makes a new version."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="guidelines")
    version = models.PositiveIntegerField()
    text = models.TextField()
    replaces_standard = models.BooleanField(default=False)  # Otherwise it follows the standard one.
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-version"]
        constraints = [
            models.UniqueConstraint(fields=["study", "version"], name="one_text_a_version")
        ]


class Pair(models.Model):
    class Role(models.TextChoices):
        SAMPLE = "sample"
        PRACTICE = "practice"
        CHECK = "check"

    CONTROL_ROLES = (Role.PRACTICE, Role.CHECK)  # Their right answer is known.

    # Random, so that it tells an annotator nothing of split, rank or role.
    id = models.BigIntegerField(primary_key=True)
    study = models.ForeignKey(Study, models.CASCADE, related_name="pairs", db_index=False)
    role = models.CharField(max_length=8, choices=Role, default=Role.SAMPLE)
    serial = models.PositiveIntegerField()  # the order of sampling or import
    head = models.TextField()
    tail = models.TextField()
    split = models.CharField(max_length=5, choices=one_of(SPLITS), blank=True)
    random = models.BooleanField(default=True)  # false if a model chose the pair
    variables = models.JSONField(default=dict)

    # A ready-made label, or the known answer of a practice or check pair.
    given_answer = models.CharField(max_length=MOST_VALUE_LENGTH, blank=True)
    given_ease = models.CharField(max_length=6, choices=one_of(EASES), blank=True)
    given_kind = models.CharField(max_length=8, choices=one_of(ANNOTATOR_KINDS), blank=True)
    feedback = models.TextField(blank=True)
    # What annotators see beside each word, if the study shows anything:
    # {"head": {"tag": "noun", "sentences": [[before, word, after], ...]}, "tail": {...}}
    examples = models.JSONField(null=True, blank=True)
    retired = models.BooleanField(db_default=False)  # a practice or check pair that is out of use

    wanted = models.IntegerField()
    # Running totals: `wanted` minus people's valid judgments, and the number of reserved holds.
    missing = models.IntegerField()
    held = models.IntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "role", "serial"], name="one_pair_a_serial")
        ]
        indexes = [
            models.Index(
                fields=["study", "id"], condition=Q(missing__gt=F("held")), name="free_pairs"
            ),
            models.Index(
                fields=["study", "given_kind"], condition=Q(given_kind__gt=""), name="ready_made"
            ),
        ]
