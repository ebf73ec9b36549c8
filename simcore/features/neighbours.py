"""The features that any vector space gives: the cosine, and how it compares with neighbours'."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from simcore.features.linear_algebra import unit_rows
from simcore.progress import Progress
from simcore.threads import default_threads, in_threads

BATCH = 4000
CLOSE = 10  # Scaled divides by the mean cosine with this many neighbours.
COMMON = 50  # Common compares this many neighbours of each word.

Columns = Iterator[tuple[str, np.ndarray]]


class Neighbours(NamedTuple):
    """Each word's nearest neighbours and their cosines, as `linear_algebra.nearest` gives them."""

    words: np.ndarray
    cosines: np.ndarray

    def features(self, heads: np.ndarray, tails: np.ndarray, cosine: np.ndarray) -> Columns:
        """Yield the five features of a space.

        A word's density is its mean cosine with its closest neighbours. The same cosine means less
        in a dense region, where every word has many close neighbours.
        """

        def seen_from(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, sparse.csr_array]:
            near = self.cosines[rows]
            # The margin keeps a pair from outranking itself through a rounding error.
            place = 1 + (near > cosine[:, None] + 1e-5).sum(axis=1)
            return place, near[:, :CLOSE].mean(axis=1), self.around(rows, COMMON)

        places, densities, around = zip(seen_from(heads), seen_from(tails), strict=True)
        yield "Cos", cosine
        yield "Scaled", cosine / np.maximum(np.sqrt(densities[0] * densities[1]), 0.01)
        yield from low_and_high("Rank", *places)
        yield "Common", dot(*around)

    def around(self, rows: np.ndarray, n: int, dtype: type = np.float32) -> sparse.csr_array:
        """Weight each word's n nearest neighbours by how much closer they are than the next one."""
        near: np.ndarray = self.cosines[rows].astype(dtype)
        weights = near[:, :n] - near[:, n : n + 1].sum(axis=1, keepdims=True)
        return neighbourhoods(rows, self.words[rows, :n], weights, len(self.words))


def neighbourhoods(
    rows: np.ndarray, listed: np.ndarray, weights: np.ndarray, n_words: int
) -> sparse.csr_array:
    """Turn each word's list into a vector of length 1, with a column for every word.

    The word itself is included, with the weight of its first neighbour.
    """
    words = np.column_stack([rows, listed])
    data = np.where(words >= 0, np.column_stack([weights[:, :1], weights]), 0)
    starts = np.arange(len(rows) + 1) * words.shape[1]
    parts = (unit_rows(data).ravel(), np.maximum(words, 0).ravel(), starts)
    return sparse.csr_array(parts, (len(rows), n_words))


def dot(a: Any, b: Any) -> np.ndarray:
    return (a * b).sum(axis=1)


def low_and_high(name: str, of_head: np.ndarray, of_tail: np.ndarray) -> Columns:
    """Order the two words' values by size, so that a pair and its reverse get the same."""
    yield f"{name}Low", np.minimum(of_head, of_tail)
    yield f"{name}High", np.maximum(of_head, of_tail)


def in_batches(
    compute: Callable[[np.ndarray, np.ndarray], Mapping[str, np.ndarray]],
    heads: np.ndarray,
    tails: np.ndarray,
    progress: Progress,
) -> dict[str, np.ndarray]:
    """Compute columns a batch of pairs at a time, which keeps the memory down, and join them."""

    def of_batch(start: int) -> Mapping[str, np.ndarray]:
        return compute(heads[start : start + BATCH], tails[start : start + BATCH])

    batches, starts = [], range(0, max(len(heads), 1), BATCH)
    for batch in in_threads(of_batch, starts, min(len(starts), default_threads())):
        batches.append(batch)
        progress("Computing the additional features", len(batches) / len(starts))
    return {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}
