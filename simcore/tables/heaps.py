"""Each word's best tails so far, as compiled heaps with the worst entry at the root."""

from typing import NamedTuple

import numpy as np
from numba import njit

from simcore.tables.lanes import prefetch
from simcore.tables.measures import DECIMALS

SCALE = 10.0**DECIMALS
SLACK = 1 / SCALE  # Floors are lowered by this, since a merit just under one may round up to it.
LOWEST = -1e300

# Merit is the score, negated where smaller is better. Head and tail are words' numbers.
ENTRY = np.dtype([("merit", np.float64), ("tail", np.int32), ("head", np.int32)], align=True)


class Lists(NamedTuple):
    merits: np.ndarray  # words × top
    tails: np.ndarray  # words × top; each tail's place in code point order, or -1 where empty
    # No merit under a word's floor can reach its list. Floors only rise, so an outdated one
    # is still safe, and one thread may read them while another writes them.
    floors: np.ndarray


def empty_lists(n_words: int, top: int) -> Lists:
    shape = (n_words, top)
    return Lists(np.full(shape, -np.inf), np.full(shape, -1, np.int32), np.full(n_words, LOWEST))


def by_head(parts: list[np.ndarray], n_words: int) -> np.ndarray:
    """Join entries, grouped by head, so that `admit` fetches each list into the cache once."""
    sizes = np.zeros(n_words, np.int64)
    for part in parts:
        _count(part, sizes)
    joined, places = np.empty(sizes.sum(), ENTRY), np.cumsum(sizes) - sizes
    for part in parts:
        _place(part, joined, places)
    return joined


def best_entries(entries: np.ndarray, spelling: np.ndarray, top: int) -> np.ndarray:
    """Return the `top` best entries of each head. `entries` is overwritten."""
    is_head = np.bincount(entries["head"]) > 0
    entries["head"] = (np.cumsum(is_head) - 1)[entries["head"]]
    lists = empty_lists(int(is_head.sum()), top)
    admit(lists, entries, spelling)
    held = lists.tails >= 0
    best = np.empty(np.count_nonzero(held), ENTRY)
    best["merit"], best["head"] = lists.merits[held], np.flatnonzero(is_head)[np.nonzero(held)[0]]
    word_at = np.empty(spelling.max() + 1, np.int32)
    word_at[spelling] = np.arange(len(spelling))
    best["tail"] = word_at[lists.tails[held]]
    return best


@njit(nogil=True, cache=True)
def _count(entries: np.ndarray, sizes: np.ndarray) -> None:
    for entry in entries:
        sizes[entry.head] += 1


@njit(nogil=True, cache=True)
def _place(entries: np.ndarray, joined: np.ndarray, places: np.ndarray) -> None:
    for entry in entries:
        joined[places[entry.head]] = entry
        places[entry.head] += 1


@njit(nogil=True, cache=True, forceinline=True)
def _sink(
    merits: np.ndarray, tails: np.ndarray, row: int, size: int, merit: float, tail: int
) -> None:
    """Replace the root of the heap in a row's first `size` entries, and let the new entry sink.

    Of two equal merits, the worse is the one whose tail is later in code point order.
    """
    word, at, end, one = np.uint64(row), np.uint64(0), np.uint64(size), np.uint64(1)
    while at + at + one < end:
        child = at + at + one
        other = min(child + one, end - one)
        # Move `child` to the worse of the two. Adding a comparison avoids an unpredictable branch.
        a, b = merits[word, child], merits[word, other]
        if a == b:
            child += np.uint64(tails[word, other] > tails[word, child])
        child += np.uint64(b < a)
        worst = min(a, b)
        if worst > merit or (worst == merit and tails[word, child] <= tail):
            break
        merits[word, at], tails[word, at] = worst, tails[word, child]
        at = child
    merits[word, at], tails[word, at] = merit, tail


@njit(nogil=True, cache=True)
def admit(lists: Lists, entries: np.ndarray, spelling: np.ndarray) -> None:
    """Let each tail into its head's list if it beats the worst there. Order does not matter."""
    merits, tails, floors = lists
    top, head = merits.shape[1], -1
    for entry in entries:
        if entry.head != head:  # Entries come by head, so the next head's list is needed soon.
            for place in range(0, min(top, 128), 8):
                prefetch(merits, (entry.head + 1) * top + place)
                prefetch(tails, (entry.head + 1) * top + place)
        head, tail, merit = entry.head, spelling[entry.tail], np.rint(entry.merit * SCALE) / SCALE
        if merit < floors[head]:
            continue
        if merit > merits[head, 0] or (merit == merits[head, 0] and tail < tails[head, 0]):
            _sink(merits, tails, head, top, merit, tail)
            floors[head] = max(floors[head], merits[head, 0] - SLACK)


@njit(nogil=True, cache=True)
def sort_lists(lists: Lists, first: int, last: int) -> None:
    """Sort the heaps from `first` up to `last` by moving the worst entry to the end repeatedly."""
    merits, tails, _ = lists
    for head in range(first, last):
        for end in range(tails.shape[1] - 1, 0, -1):
            merit, tail = merits[head, end], tails[head, end]
            merits[head, end], tails[head, end] = merits[head, 0], tails[head, 0]
            _sink(merits, tails, head, end, merit, tail)
