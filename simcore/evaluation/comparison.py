"""Several tables' lists side by side, and how far they overlap."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from simcore.errors import HeadtailError
from simcore.evaluation.matching import WordMatcher
from simcore.results import Result
from simcore.tables.table import Table
from simcore.words import normal, split_tags

MOST_TABLES = 6
MOST_TAILS = 100

# Tables never change, so what is computed about a pair of them is kept for the next word.
_known: WeakKeyDictionary[Table, WeakKeyDictionary[Table, dict[Any, Any]]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class ComparedTail(Result):
    tail: str
    rank: int
    score: float
    also_in: list[str]  # the other tables that have the tail on this list
    unknown_to: list[str]  # those that lack the word altogether


@dataclass(frozen=True, eq=False)
class ComparedList(Result):
    head: str | None  # as this table spells it, or None if it lacks the word
    tails: list[ComparedTail]


@dataclass(frozen=True, eq=False)
class Overlap(Result):
    tables: list[str]
    common: int | None  # the tails on both of the word's lists
    of: int | None  # the length of the longer of those lists
    heads: int  # the words that have a list in both tables
    mean: float | None  # the mean of common / of over those heads


@dataclass(frozen=True, eq=False)
class Comparison(Result):
    word: str | None
    k: int
    lists: dict[str, ComparedList]
    overlaps: list[Overlap]


def compare(tables: Mapping[str, Table], word: str | None = None, k: int = 20) -> Comparison:
    r"""Measure how far several tables' lists overlap.

    Parameters
    ----------
    tables : mapping of str to Table
        Up to six tables, by name.
    word : str, optional
        A word whose lists are wanted side by side.
    k : int
        How many tails of each list to compare, up to 100.

    Returns
    -------
    Comparison
        The `overlaps` of each two tables, and the word's `lists`.

    Notes
    -----
    The overlap of two lists A and B is ``|A ∩ B| / max(|A|, |B|)``. Words match whatever their
    letter case, compound marks and tags.

    Examples
    --------
    >>> _ = Path("pets.csv").write_text("head,tail,sim\ncat,dog,0.9\ncat,car,0.2")
    >>> table = simcore.read_table("pets.csv")
    >>> first = simcore.read_table("pets.csv", top=1)
    >>> simcore.compare({"all": table, "first": first}).overlaps[0].mean
    0.5
    """
    if not 1 <= len(tables) <= MOST_TABLES:
        raise HeadtailError(f"Compare up to {MOST_TABLES} tables at a time.")
    if not 1 <= k <= MOST_TAILS:
        raise HeadtailError(f"Compare from 1 to {MOST_TAILS} tails.")
    lists = {name: _list(table, word, k) for name, table in tables.items()}
    for name, own in lists.items():
        for other in [other for other in tables if other != name]:
            vocabulary = _vocabulary(tables[other])
            listed = vocabulary.numbers(_bare_tails(tables[other], lists[other]))
            numbers = vocabulary.numbers(_bare_tails(tables[name], own))
            for entry, number in zip(own.tails, numbers, strict=True):
                if number < 0:
                    entry.unknown_to.append(other)
                elif number in listed:
                    entry.also_in.append(other)
    overlaps = []
    for a, b in combinations(tables, 2):
        here, there, common, longer = lists[a].tails, lists[b].tails, None, None
        if here and there:
            common = min(sum(b in t.also_in for t in here), sum(a in t.also_in for t in there))
            longer = max(len(here), len(there))
        overlaps.append(Overlap([a, b], common, longer, *_mean_overlap(tables[a], tables[b], k)))
    return Comparison(word, k, lists if word else {}, overlaps)


def _memo(a: Table, b: Table) -> dict[Any, Any]:
    return _known.setdefault(a, WeakKeyDictionary()).setdefault(b, {})


def _vocabulary(table: Table) -> WordMatcher:
    if "vocabulary" not in (memo := _memo(table, table)):
        memo["vocabulary"] = WordMatcher(split_tags(table.words).words)
    return memo["vocabulary"]


def _bare_tails(table: Table, listed: ComparedList) -> list[str]:
    """Return a list's tails without tags such as #NN."""
    return [_vocabulary(table).words[table.rows[entry.tail]] for entry in listed.tails]


def _list(table: Table, word: str | None, k: int) -> ComparedList:
    row = -1
    if word:
        row = table.rows.get(normal(word), _vocabulary(table).numbers([normal(word)])[0])
    if row < 0:
        return ComparedList(None, [])
    head = table.words[row]
    return ComparedList(head, [ComparedTail(*one, [], []) for one in table.neighbours(head)[:k]])


def _mean_overlap(a: Table, b: Table, k: int) -> tuple[int, float | None]:
    if k not in (memo := _memo(a, b)):
        vocabulary = _vocabulary(a)
        rows, numbers = vocabulary.match(b, with_list=True)
        heads = np.flatnonzero((rows[:-1] >= 0) & (a.lists.lengths > 0))
        here, there = a.lists.first_tails(heads, k), b.lists.first_tails(rows[heads], k)
        longer = np.maximum((here >= 0).sum(axis=1), (there >= 0).sum(axis=1))
        # Tails of the first list become even and those of the second odd, so that after sorting
        # a common tail is an even number followed by the next one.
        both = np.sort(np.hstack([2 * vocabulary.own[here], 2 * numbers[there] + 1]), axis=1)
        left, right = both[:, :-1], both[:, 1:]
        common = ((right == (left | 1)) & (right != left) & (left >= 0)).sum(axis=1)
        memo[k] = len(heads), float((common / longer).mean()) if len(heads) else None
    return memo[k]
