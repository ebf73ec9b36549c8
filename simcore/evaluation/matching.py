"""Finding a table's words in a gold standard, whatever their letter case, compounds and tags."""

from collections.abc import Iterable, Sequence

import numpy as np

from simcore.tables.table import Table
from simcore.words import compound_parts, normal, split_tags


def spellings(word: str) -> list[str]:
    """Return a word's key, and for a compound also its spellings with a hyphen and a space."""
    parts = compound_parts(word.casefold())
    return [joint.join(parts) for joint in ("", "-", " ")] if len(parts) > 1 else parts


def distinct(words: Iterable[str]) -> list[str]:
    """Return one spelling for each key, in lower case where there is a choice, sorted by key."""
    chosen: dict[str, str] = {}
    for word in sorted(map(normal, set(words)), reverse=True):  # Lower case sorts last.
        chosen.setdefault(spellings(word)[0], word)
    return [chosen[key] for key in sorted(chosen)]


class WordMatcher:
    """Numbered words. Spellings of one word (Apple, apple) get the first one's number."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = words
        self._numbers: dict[str, int] = {}
        spelt = [spellings(word) for word in words]
        own = [self._numbers.setdefault(s[0], number) for number, s in enumerate(spelt)]
        for number, all_spellings in zip(own, spelt, strict=True):
            for other in all_spellings[1:]:
                self._numbers.setdefault(other, number)
        self.own = np.array([*own, -1])  # Each word's number; the last entry maps -1 to -1.

    def numbers(self, words: Iterable[str]) -> np.ndarray:
        """Return each word's number, or -1."""

        def number(word: str) -> int:
            for spelling in spellings(word):
                if spelling in self._numbers:
                    return self._numbers[spelling]
            return -1

        return np.fromiter(map(number, words), np.int64)

    def match(self, table: Table, with_list: bool) -> tuple[np.ndarray, np.ndarray]:
        """Return the row of each word here, and the number of each row; -1 where there is none.

        Both end in an extra -1, so that looking up -1 gives -1. Of several rows, a word takes the
        one spelt as it is, else the one in lower case, else the most frequent.
        """
        bare = split_tags(table.words).words
        numbers = self.numbers(bare)
        usable = (numbers >= 0) & (table.lists.lengths > 0) if with_list else numbers >= 0
        found = np.flatnonzero(usable)
        spelt = [bare[row] for row in found.tolist()]
        capitals = [word != word.lower() for word in spelt]
        order = np.lexsort((-np.nan_to_num(frequencies(table)[found]), capitals))
        matched, first = np.unique(numbers[found[order]], return_index=True)
        best = np.full(len(self.words), -1)
        best[matched] = found[order[first]]
        rows = best[self.own[:-1]]
        for number in np.flatnonzero(rows >= 0).tolist():
            exact = table.rows.get(self.words[number])
            if exact is not None and usable[exact]:
                rows[number] = exact
        return np.append(rows, -1), np.append(numbers, -1)


def frequencies(table: Table) -> np.ndarray:
    """Return each word's frequency, or NaN where the table has no counts for it."""
    known = np.full(len(table.words), np.nan)
    if table.counts is not None:
        known[: len(table.counts.words)] = table.counts.frequency
    return known
