"""Putting words in code point order, which breaks every tie."""

from collections.abc import Sequence

import numpy as np


def code_point_order(words: Sequence[str]) -> np.ndarray:
    """Return the positions of `words`, sorted by code point."""
    return np.array(sorted(range(len(words)), key=words.__getitem__), dtype=np.int32)


def places(order: np.ndarray) -> np.ndarray:
    """Invert a permutation: where in `order` does each position stand?"""
    inverse = np.empty_like(order)
    inverse[order] = np.arange(len(order))
    return inverse
