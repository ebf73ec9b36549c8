"""Annotators and what they do. Judgments are only added; a correction is a record of its own."""

import secrets

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from annotate.models.studies import Pair, Study
from annotate.models.work import one_of
from simcore.studies.questions import MOST_VALUE_LENGTH
from simcore.terms import ANNOTATOR_KINDS, EASES, MOST_WORD_LENGTH


def new_secret() -> str:
    return secrets.token_urlsafe(24)


class Annotator(models.Model):
    class Comprehension(models.TextChoices):
        PASSED = "passed"
        FAILED = "failed"

    study = models.ForeignKey(Study, models.CASCADE, related_name="annotators", db_index=False)
    name = models.CharField(max_length=MOST_WORD_LENGTH)
    kind = models.CharField(max_length=8, choices=one_of(ANNOTATOR_KINDS), default="person")
    # Set where a researcher labels their own study. They need their sign-in, and have no link.
    researcher = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+"
    )
    from_crowd = models.BooleanField(default=False)
    # The crowd link that a participant came by. It leads them back even after it is closed.
    crowd_token = models.CharField(max_length=43, blank=True, db_index=True)
    token = models.CharField(max_length=43, unique=True, default=new_secret)  # in the invitation
    key = models.CharField(max_length=43, unique=True, default=new_secret)  # `as` in an exchange
    quota = models.PositiveIntegerField(null=True, blank=True)
    revoked = models.BooleanField(default=False)
    excluded = models.BooleanField(default=False)  # as the latest Exclusion says
    created = models.DateTimeField(default=timezone.now)
    consented = models.DateTimeField(null=True)
    consented_to = models.TextField(blank=True)
    started = models.DateTimeField(null=True)  # when they were first offered work
    comprehension = models.CharField(max_length=6, choices=Comprehension, blank=True)
    completed = models.DateTimeField(null=True)  # when a crowd participant earned their code
    earned_code = models.CharField(max_length=100, blank=True)

    # How a language model was asked. If any of these changes, it becomes another annotator.
    model_name = models.CharField(max_length=MOST_WORD_LENGTH, blank=True)
    model_settings = models.JSONField(default=dict, blank=True)
    prompt = models.TextField(blank=True)

    # The exchange keeps these up to date.
    seen = models.DateTimeField(null=True)
    holds_until = models.DateTimeField(null=True)  # empty while they are not answering
    cursor = models.BigIntegerField(default=0)  # the pair where the search for new ones starts
    answers = models.IntegerField(default=0)  # of any role
    done = models.IntegerField(default=0)  # sampled pairs judged
    done_open = models.IntegerField(default=0)  # those of them that still want judgments

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["study", "name"], name="one_annotator_a_name"),
            models.UniqueConstraint(fields=["study", "researcher"], name="one_for_a_researcher"),
        ]
        indexes = [models.Index(fields=["study", "holds_until"], name="annotators_holding")]

    def __str__(self) -> str:
        return self.name

    @property
    def path(self) -> str:
        return reverse("join", args=[self.token])


class Hold(models.Model):
    """A pair that waits in an annotator's browser. Ids run in the order of showing."""

    pair = models.ForeignKey(Pair, models.CASCADE, db_index=False, related_name="holds")
    annotator = models.ForeignKey(Annotator, models.CASCADE, related_name="holds")
    # Only a reserved hold keeps the pair from other annotators.
    reserved = models.BooleanField(db_default=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["pair", "annotator"], name="one_hold_each")]


class Judgment(models.Model):
    pair = models.ForeignKey(Pair, models.PROTECT, db_index=False, related_name="judgments")
    annotator = models.ForeignKey(Annotator, models.PROTECT, related_name="judgments")
    # One of the question's values. It is empty if the annotator did not know the words.
    answer = models.CharField(max_length=MOST_VALUE_LENGTH, blank=True)
    ease = models.CharField(max_length=6, choices=one_of(EASES), blank=True)
    ms = models.PositiveIntegerField(null=True)
    sequence = models.PositiveIntegerField(null=True)  # its place among the annotator's answers
    guidelines = models.PositiveIntegerField(null=True)  # the version that was shown
    late = models.BooleanField(default=False)  # it came after a pause, closure or revocation
    revoked = models.BooleanField(db_default=False)  # it came after a revocation, and is void
    time = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["pair", "annotator"], name="one_judgment_each"),
            models.CheckConstraint(condition=Q(ease__in=(*EASES, "")), name="known_ease"),
        ]


class Slip(models.Model):
    """The annotator says that a judgment was mis-keyed. It stays, and counts for nothing."""

    judgment = models.OneToOneField(Judgment, models.PROTECT, primary_key=True)
    created = models.DateTimeField(default=timezone.now)


class SecondTry(models.Model):
    """An answer in the practice round that follows a failed comprehension check."""

    pair = models.ForeignKey(Pair, models.CASCADE, db_index=False, related_name="+")
    annotator = models.ForeignKey(Annotator, models.CASCADE, related_name="second_tries")
    answer = models.CharField(max_length=MOST_VALUE_LENGTH)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["pair", "annotator"], name="one_second_try")]


class UnreadableReply(models.Model):
    """A language model's latest reply about a pair, while none of them has been an answer."""

    pair = models.ForeignKey(Pair, models.CASCADE, db_index=False, related_name="+")
    annotator = models.ForeignKey(Annotator, models.CASCADE, related_name="unreadable_replies")
    text = models.TextField(blank=True)  # how it begins
    time = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["time"]
        constraints = [models.UniqueConstraint(fields=["pair", "annotator"], name="one_reply_each")]


class Decision(models.Model):
    """A researcher's decision. The latest on a subject stands. `by` is empty if it was imported."""

    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True
        ordering = ["id"]


class Ruling(Decision):
    pair = models.ForeignKey(Pair, models.PROTECT, related_name="rulings")
    # An empty answer withdraws the ruling before it.
    answer = models.CharField(max_length=MOST_VALUE_LENGTH, blank=True)
    votes = models.JSONField(null=True)  # how many judgments gave each answer at the time

    @classmethod
    def of_study(cls, study: Study) -> models.QuerySet["Ruling"]:
        # Rulings are few. With a join, SQLite would look for one under each of the study's pairs.
        return cls.objects.filter(models.Exists(study.pairs.filter(pk=models.OuterRef("pair"))))


class Exclusion(Decision):
    annotator = models.ForeignKey(Annotator, models.CASCADE, related_name="exclusions")
    excluded = models.BooleanField()  # false takes the annotator back in
    reason = models.TextField()
