"""Filling the lists from tiles of scores, on threads or a cluster, for counts and vectors alike.

Few of a word's scores can reach its list. To pass over the others quickly, each word has a *floor*,
the merit that a tail needs to have a chance. The first block of words is a random sample, and a
word's floor starts at a cautious guess from its scores with them. If a guess turns out too high,
which happens in under one job in a thousand, the job is done again without guessing.
"""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np
from scipy.special import bdtrc

from simcore.cluster import Pool, pool_of
from simcore.progress import Progress
from simcore.tables.heaps import (
    LOWEST,
    SLACK,
    Lists,
    admit,
    best_entries,
    by_head,
    empty_lists,
    sort_lists,
)
from simcore.threads import in_threads

BLOCK = 2048  # tails in a tile
# A tile has about so many heads. Long lists make more entries wait in memory, and so get fewer.
MOST_HEADS, LEAST_HEADS, HEADS_TIMES_TOP = 8192, 512, 1_000_000
CHANCE_OF_SECOND_PASS = 1e-3
MOST_ENTRIES = 2_000_000  # Ties can pass any floor, so a tile thins out more entries than these.


class Tile(NamedTuple):
    """Pairs of words that one task scores.

    With `both_ways`, a head meets only the tails before it, and each score is offered to the lists
    of both words. That halves the work.
    """

    heads: range
    tails: range
    both_ways: bool
    cost: int

    def parts(self, size: int) -> Iterator[range]:
        """Yield the heads, so many at a time."""
        return (self.heads[k : k + size] for k in range(0, len(self.heads), size))

    def last_tail(self, heads: range) -> int:
        """Return the end of the tails that these heads meet."""
        return min(self.tails.stop, heads.stop) if self.both_ways else self.tails.stop


class Floors(NamedTuple):
    values: np.ndarray  # one for each word
    place: int  # A floor starts at the word's merit in this place among the sample.

    def meet(self, merits: np.ndarray, heads: range, first_tail: int, error: float = 0) -> None:
        """Strike out each head's merit with itself. If the tails are the sample, start its floor.

        `merits` has a row for each head, and none of them is off by more than `error`.
        """
        if 0 <= heads.start - first_tail < merits.shape[1] or first_tail in heads:
            own = range(max(heads.start, first_tail), heads.stop)
            np.fill_diagonal(merits[own.start - heads.start :, own.start - first_tail :], -np.inf)
        if first_tail == 0 and self.place <= merits.shape[1]:
            # If the bests of so many groups reach a value, then so many merits do.
            groups = min(4 * self.place, merits.shape[1])
            whole = merits[:, : merits.shape[1] // groups * groups]
            bests = whole.reshape(len(heads), -1, groups).max(axis=1)
            guesses = np.partition(bests, -self.place)[:, -self.place].astype(float)
            self.values[heads.start : heads.stop] = np.maximum(guesses - error - 2 * SLACK, LOWEST)


class Scorer(Protocol):
    """All that a thread, or a cluster's worker, needs to score any tile."""

    @property
    def scores_both_ways(self) -> bool:
        """Whether a pair's score also gives that with head and tail swapped."""

    @property
    def costs(self) -> np.ndarray:
        """A number for each word. The time that a pair takes goes roughly by their product."""

    def entries(self, tile: Tile, floors: Floors) -> Iterator[np.ndarray]:
        """Yield the tile's entries that reach a floor, after giving its merits to `floors`."""


def filled_lists(
    scorer: Scorer,
    spelling: np.ndarray,
    top: int,
    threads: int,
    scheduler: str | None,
    progress: Progress,
) -> Lists:
    """Return each word's list, best first. `spelling` is each word's place in code point order."""
    n_words = len(spelling)
    if n_words < 2:
        return empty_lists(n_words, top)
    with pool_of(partial(_score_tile, scorer, spelling, top), threads, scheduler) as pool:
        rounds = _rounds(scorer.costs, scorer.scores_both_ways, top, pool.threads)
        for place in (_likely_place(n_words, top), top):
            lists = empty_lists(n_words, top)
            _fill(lists, spelling, Floors(lists.floors, place), rounds, pool, progress)
            # A guess was safe if the list's worst merit, which is at the heap's root, is above it.
            if (lists.floors <= np.maximum(lists.merits[:, 0] - SLACK, LOWEST)).all():
                break
    parts = _split(range(n_words), np.ones(n_words), threads)
    list(in_threads(lambda part: sort_lists(lists, part.start, part.stop), parts, threads))
    return lists


def _fill(
    lists: Lists,
    spelling: np.ndarray,
    floors: Floors,
    rounds: list[list[Tile]],
    pool: Pool,
    progress: Progress,
) -> None:
    done, whole = 0, sum(tile.cost for tiles in rounds for tile in tiles)
    for tiles in rounds:
        results = pool.map((tile, floors) for tile in tiles)
        for tile, (entries, head_floors) in zip(tiles, results, strict=True):
            own = lists.floors[tile.heads.start : tile.heads.stop]
            np.maximum(own, head_floors, out=own)  # A cluster's worker has raised only its copy.
            admit(lists, entries, spelling)
            done += tile.cost
            progress("Ranking", done / whole)


def _score_tile(
    scorer: Scorer, spelling: np.ndarray, top: int, task: tuple[Tile, Floors]
) -> tuple[np.ndarray, np.ndarray]:
    """Return a tile's entries, and its heads' floors."""
    tile, floors = task
    most = max(MOST_ENTRIES, 2 * top * (len(tile.heads) + len(tile.tails)))
    found, size = [], 0
    for entries in scorer.entries(tile, floors):
        found.append(entries)
        size += len(entries)
        if size > most:
            found = [best_entries(by_head(found, len(spelling)), spelling, top)]
            size = len(found[0])
    return by_head(found, len(spelling)), floors.values[tile.heads.start : tile.heads.stop]


def _rounds(costs: np.ndarray, both_ways: bool, top: int, threads: int) -> list[list[Tile]]:
    """Plan the tiles. Each round needs the floors that the round before it has started."""
    words, size = range(len(costs)), min(MOST_HEADS, max(LEAST_HEADS, HEADS_TIMES_TOP // top))
    sample, *blocks = (words[first : first + BLOCK] for first in words[::BLOCK])

    def cost(some: range) -> int:
        return int(costs[some.start : some.stop].sum())

    def tiles(heads: range, tails: range, both_ways: bool, least: int) -> list[Tile]:
        parts = _split(heads, costs, max(least, -(-len(heads) // size)))
        return [Tile(part, tails, both_ways, cost(part) * cost(tails)) for part in parts]

    rest = []
    for block in blocks:
        heads = words[block.start :] if both_ways else words
        share_of_threads = -(-threads * cost(block) // cost(words[BLOCK:]))
        rest += tiles(heads, block, both_ways, share_of_threads)
    return [
        tiles(sample, sample, False, threads),
        tiles(words[BLOCK:], sample, both_ways, threads),
        sorted(rest, key=lambda tile: -tile.cost),  # So the threads end at nearly the same time.
    ]


def _split(words: range, costs: np.ndarray, parts: int) -> list[range]:
    """Cut some words into parts of about equal cost."""
    before = np.append(0, np.cumsum(costs[words.start : words.stop]))
    bounds = np.searchsorted(before, np.linspace(0, before[-1], parts + 1))
    return [words[start:end] for start, end in pairwise(bounds) if start < end]


def _likely_place(n_words: int, top: int) -> int:
    """Return a number of a list's tails that the sample holds only by very bad luck."""
    chances_of_more = bdtrc(np.arange(top + 1), top, min(BLOCK / n_words, 1))
    return min(int(np.argmax(chances_of_more * n_words <= CHANCE_OF_SECOND_PASS)) + 1, top)
