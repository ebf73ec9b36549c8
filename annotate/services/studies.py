"""Running a study."""

from annotate.limits import MOST_OVERLAP
from simcore.errors import HeadtailError


def check_overlap(overlap: int, share: float) -> None:
    if not 1 <= overlap <= MOST_OVERLAP or not 0 < share <= 1:
        raise HeadtailError(
            f"The overlap runs from 1 to {MOST_OVERLAP}, and its share is above 0 and at most 1."
        )
