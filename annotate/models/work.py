"""What all kinds of work have in common: a name and an owner."""

import re
from typing import Any, ClassVar, Self

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from simcore.errors import HeadtailError, quoted
from simcore.words import normal

NAME = r"\w[\w.-]{0,63}"


def one_of(values: tuple[str, ...]) -> list[tuple[str, str]]:
    return [(value, value) for value in values]


class Work(models.Model):
    noun: ClassVar[str]
    # How a researcher other than the owner can come to see this: by working on a study.
    shared_through: ClassVar[tuple[str, ...]]

    name = models.CharField(max_length=64, unique=True)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    created = models.DateTimeField(default=timezone.now)
    recipe = models.JSONField(default=dict)

    class Meta:
        abstract = True
        ordering = ["-created"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse(self.noun, args=[self.name])

    @classmethod
    def visible_to(cls, user: Any) -> models.QuerySet[Self]:
        ways = models.Q(owner=user)
        for path in cls.shared_through:
            ways |= models.Q(pk__in=cls._default_manager.filter(**{path: user}).values("pk"))
        return cls._default_manager.filter(ways)

    @classmethod
    def named(cls, name: str) -> Self:
        if found := cls._default_manager.filter(name=normal(name)).first():
            return found
        known = ", ".join(cls._default_manager.values_list("name", flat=True)[:20]) or "none yet"
        raise HeadtailError(f"No {cls.noun} named {quoted(name)}. There are: {known}.")

    @classmethod
    def sharing_names_with(cls, owner: Any) -> models.QuerySet[Self]:
        """Return the rows whose names this owner cannot use for something new."""
        return cls._default_manager.all()

    @classmethod
    def free_name(cls, name: str, owner: Any = None) -> str:
        """Return the name for something new, if it is well formed and not in use."""
        name = normal(name)
        if not re.fullmatch(NAME, name):
            raise HeadtailError(
                f"{quoted(name)} cannot be a name. Use up to 64 letters, digits, dots, hyphens "
                "and underscores, starting with a letter or digit."
            )
        if cls.sharing_names_with(owner).filter(name=name).exists():
            raise HeadtailError(
                f"The {cls.noun} name {quoted(name)} already exists. Choose another."
            )
        return name
