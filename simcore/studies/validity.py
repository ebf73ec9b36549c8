"""Which judgments count. Labels, agreement and the assignment of pairs all follow these rules.

1. A judgment is *void* if its annotator skipped the pair, marked it as a slip, has been
   excluded, or sent it after their link was revoked.
   A void judgment stays on record and counts for nothing.
2. Only people's valid judgments fill a pair's overlap. A model's never do.
3. A model's valid judgments give a label only to a pair that no person has judged or labelled.

The functions join their arguments with `|` alone. So the same rule serves plain booleans, the
columns of a data frame, and the conditions of a database query.
"""

from typing import Any


def is_withdrawn(*, skipped: Any, slip: Any, revoked: Any) -> Any:
    """Whether a judgment is left out even of the figures on its own annotator."""
    return skipped | slip | revoked


def is_void(*, skipped: Any, slip: Any, excluded: Any, revoked: Any) -> Any:
    """Whether a judgment counts for nothing."""
    return is_withdrawn(skipped=skipped, slip=slip, revoked=revoked) | excluded


def fills_no_place(*, void: Any, by_model: Any) -> Any:
    """Whether a judgment leaves its pair wanting as many annotators as before."""
    return void | by_model
