"""The tokens that open the API."""

from django.conf import settings
from django.db import models
from django.utils import timezone


class Token(models.Model):
    """Only a hash is kept, so neither the database nor a backup gives a token away."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    created = models.DateTimeField(default=timezone.now)
    used = models.DateTimeField(null=True)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["owner", "name"], name="one_token_a_name")]
