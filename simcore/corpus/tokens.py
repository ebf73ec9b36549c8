"""What every corpus reader yields: whole sentences, as arrays."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numba import njit


@njit(nogil=True, cache=True)
def _occurring(ids: np.ndarray, size: int) -> np.ndarray:
    seen = np.zeros(size, np.bool_)
    for number in ids:
        seen[number] = True
    return seen


class Column(NamedTuple):
    """One string for each token, as numbers into a list of distinct strings."""

    ids: np.ndarray
    strings: list[str]

    def test(self, holds: Callable[[str], bool]) -> np.ndarray:
        """Ask a question once of each string in use, and return the answer for each token."""
        return self.numbers(holds, bool)

    def numbers(self, number_of: Callable[[str], int], kind: type = np.int32) -> np.ndarray:
        """Turn each string in use into a number, once, and return the number for each token."""
        numbers: np.ndarray = np.zeros(len(self.strings), kind)
        used = self.used()
        numbers[used] = [number_of(self.strings[i]) for i in used.tolist()]
        return numbers.take(self.ids)

    def used(self) -> np.ndarray:
        """Return the numbers of the strings that some token has."""
        return np.flatnonzero(_occurring(self.ids, len(self.strings)))

    def at(self, places: np.ndarray | slice) -> "Column":
        return Column(self.ids[places], self.strings)


def column_of(texts: list[str]) -> Column:
    ids: dict[str, int] = {}
    return Column(np.array([ids.setdefault(t, len(ids)) for t in texts], np.int32), list(ids))


class BrokenSentence(NamedTuple):
    file: str
    line: int
    cause: str


@dataclass
class Tokens:
    """A block's tokens, with an entry for each in every part. A part that is lacking is None."""

    lemmas: Column
    starts: np.ndarray  # true for the first token of a sentence
    forms: Column | None = None
    tags: Column | None = None
    capitals: np.ndarray | None = None  # true for a capitalised token, where the lemma hides it
    heads: np.ndarray | None = None  # the governor's place among these tokens, or -1
    relations: Column | None = None
    alignments: tuple[np.ndarray, Column] | None = None  # source places, and their translations
    broken: Sequence[BrokenSentence] = ()  # the block's other sentences, which were skipped

    def __len__(self) -> int:
        return len(self.starts)


class Block(NamedTuple):
    """Whole sentences of a file, as UTF-8 with plain line feeds."""

    data: bytes
    file: str
    first_line: int
    place: tuple[Path, int] | None = None  # the file and offset that may have these very bytes


class Reader(NamedTuple):
    """A file's format. `cut` gives the last place where a block may end, or 0 if there is none."""

    name: str
    cut: Callable[[bytes], int]
    parse: Callable[[Block], Tokens]


def after_last_line(data: bytes) -> int:
    return data.rfind(b"\n") + 1
