"""How slow work reports its progress."""

from collections.abc import Callable

# Called with the stage's name and the share of it that is done. It may raise to stop the work.
Progress = Callable[[str, float], None]


def silent(stage: str, share: float) -> None:
    """Report nothing."""
