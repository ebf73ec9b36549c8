"""Running totals over a stream of blocks: a vocabulary, and counts of integer keys."""

import numpy as np

from simcore.corpus.tokens import Column
from simcore.errors import HeadtailError


class Vocabulary:
    """Numbers strings in the order they are met, up to 2**bits of them."""

    def __init__(self, what: str, bits: int) -> None:
        self.what, self.most = what, 2**bits
        self.ids: dict[str, int] = {}
        # A block's columns share their strings, so each is looked up once per block.
        self._strings: list[str] = []
        self._numbers = np.zeros(0, np.int32)

    def number(self, column: Column) -> np.ndarray:
        ids, strings, used = self.ids, column.strings, column.used()
        if strings is not self._strings:
            self._strings, self._numbers = strings, np.full(len(strings), -1, np.int32)
        new = used[self._numbers[used] < 0]
        self._numbers[new] = [ids.setdefault(strings[i], len(ids)) for i in new.tolist()]
        if len(ids) > self.most:
            raise HeadtailError(f"The corpus is past the limit of {self.most:,} {self.what}.")
        return self._numbers.take(column.ids)


class Histogram:
    """Counts the occurrences of each number of a vocabulary."""

    def __init__(self) -> None:
        self._counts = np.zeros(0, np.int64)

    def add(self, ids: np.ndarray) -> None:
        if len(ids) and ids.max() >= len(self._counts):
            self._counts = self.upto(2 * int(ids.max()) + 1)
        np.add.at(self._counts, ids, 1)

    def upto(self, size: int) -> np.ndarray:
        return np.pad(self._counts[:size], (0, max(0, size - len(self._counts))))


class Tally:
    """Counts the occurrences of 64-bit keys. Memory grows only with the distinct keys."""

    LEAST_PENDING = 2**23

    def __init__(self) -> None:
        self._keys, self._counts = np.zeros(0, np.uint64), np.zeros(0, np.int64)
        self._pending: list[np.ndarray] = []
        self._n_pending = 0

    def add(self, keys: np.ndarray) -> None:
        self._pending.append(keys)
        self._n_pending += len(keys)
        if self._n_pending > max(self.LEAST_PENDING, len(self._keys)):
            self.totals()

    def totals(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the keys, sorted, and their counts."""
        if self._pending:
            keys, counts = np.unique(np.concatenate(self._pending), return_counts=True)
            self._pending, self._n_pending = [], 0
            if len(self._keys):  # Add to the keys that are known, and insert the others in order.
                at = np.searchsorted(self._keys, keys)
                known = self._keys[np.minimum(at, len(self._keys) - 1)] == keys
                self._counts[at[known]] += counts[known]
                keys = np.insert(self._keys, at[~known], keys[~known])
                counts = np.insert(self._counts, at[~known], counts[~known])
            self._keys, self._counts = keys, counts
        return self._keys, self._counts
