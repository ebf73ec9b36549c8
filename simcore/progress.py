"""How slow work reports its progress."""

from collections.abc import Callable

from simcore.threads import default_threads as default_threads
from simcore.threads import in_threads as in_threads
from simcore.threads import thread_count as thread_count

# Called with the stage's name and the share of it that is done. It may raise to stop the work.
Progress = Callable[[str, float], None]


def silent(stage: str, share: float) -> None:
    """Report nothing."""
