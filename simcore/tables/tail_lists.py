"""A table's lists of tails, stored end to end so that a long list does not lengthen the others."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from simcore.terms import ABSENT

NO_TAIL = -1
BATCH_ENTRIES = 4_000_000  # searched at a time, which bounds the memory of a search


@dataclass(frozen=True, eq=False)
class TailLists:
    """Each word's tails, best first. Words, heads and tails alike, go by their row numbers.

    The list of row `r` is the `lengths[r]` entries of `tails` and `scores` from `starts[r]` on.
    Entries between one list's end and the next one's start hold `NO_TAIL`.
    """

    tails: np.ndarray
    scores: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray

    @classmethod
    def end_to_end(cls, tails: np.ndarray, scores: np.ndarray, lengths: np.ndarray) -> Self:
        return cls(tails, scores, np.cumsum(lengths, dtype=np.int64) - lengths, lengths)

    @classmethod
    def from_matrices(cls, tails: np.ndarray, scores: np.ndarray) -> Self:
        """Take each row as a list, without copying it. Short rows end in `NO_TAIL`."""
        n_words, width = tails.shape
        lengths = np.full(n_words, width)
        short = np.flatnonzero(tails[:, -1] == NO_TAIL)
        lengths[short] = np.count_nonzero(tails[short] != NO_TAIL, axis=1)
        return cls(tails.ravel(), scores.ravel(), np.arange(n_words) * width, lengths)

    @cached_property
    def longest(self) -> int:
        return int(self.lengths.max(initial=0))

    def without_gaps(self) -> "TailLists":
        if len(self.tails) == self.lengths.sum():
            return self
        filled = self.tails != NO_TAIL
        return self.end_to_end(self.tails[filled], self.scores[filled], self.lengths)

    def of_head(self, head: int) -> tuple[np.ndarray, np.ndarray]:
        """Return one head's tails and their scores."""
        own = slice(self.starts[head], self.starts[head] + self.lengths[head])
        return self.tails[own], self.scores[own]

    def first_tails(self, heads: np.ndarray, k: int) -> np.ndarray:
        """Return a row of exactly `k` tails for each head, with `NO_TAIL` past a list's end."""
        return self._padded(self.tails, heads, k, NO_TAIL)

    def first_scores(self, heads: np.ndarray, k: int) -> np.ndarray:
        """Return the scores of `first_tails`, with NaN past a list's end."""
        return self._padded(self.scores, heads, k, np.nan)

    def _padded(self, values: np.ndarray, heads: np.ndarray, k: int, fill: float) -> np.ndarray:
        places = np.arange(k)
        filled = places < self.lengths[heads, None]
        padded = np.full(filled.shape, fill, values.dtype)
        padded[filled] = values[(self.starts[heads, None] + places)[filled]]
        return padded

    def pairs(self, max_rank: int | None = None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the head, tail and rank of every pair up to a rank, list after list."""
        lengths = np.minimum(self.lengths, min(max_rank or self.longest, self.longest))
        heads = np.repeat(np.arange(len(lengths)), lengths)
        places = np.arange(len(heads)) - (np.cumsum(lengths) - lengths)[heads]
        return heads, self.tails[self.starts[heads] + places].astype(np.int64), places + 1

    def heads_of(self, tail: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the heads that list a word, and the rank that each gives it."""
        entries = np.flatnonzero(self.tails == tail)
        heads = np.searchsorted(self.starts, entries, side="right") - 1
        return heads, entries - self.starts[heads] + 1

    def ranks(self, heads: np.ndarray, tails: np.ndarray) -> np.ndarray:
        """Return each tail's place in its head's list, from 1, or `ABSENT`."""
        ranks, lengths = np.full(len(heads), ABSENT), self.lengths[heads]
        # Lists of one length can be fetched together as the rows of a matrix, which is quick.
        for length in np.unique(lengths[lengths > 0]).tolist():
            list_from = sliding_window_view(self.tails, length)
            alike = np.flatnonzero(lengths == length)
            for batch in np.array_split(alike, len(alike) * length // BATCH_ENTRIES + 1):
                is_tail = list_from[self.starts[heads[batch]]] == tails[batch, None]
                pair, place = np.divmod(np.flatnonzero(is_tail), length)
                ranks[batch[pair]] = place + 1
        return ranks

    def scores_at(self, heads: np.ndarray, ranks: np.ndarray) -> np.ndarray:
        """Return the score at each rank of each head's list, or NaN where the rank is `ABSENT`."""
        listed, scores = ranks != ABSENT, np.full(len(heads), np.nan)
        scores[listed] = self.scores[self.starts[heads[listed]] + ranks[listed] - 1]
        return scores

    def scores_of(self, heads: np.ndarray, tails: np.ndarray) -> np.ndarray:
        """Return each pair's score, or NaN where the tail is not on the head's list."""
        return self.scores_at(heads, self.ranks(heads, tails))
