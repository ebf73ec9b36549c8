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
MOST_HEADS = 8192  # in a tile
CHANCE_OF_SECOND_PASS = 1e-3
MOST_ENTRIES = 2_000_000  # Ties can pass any floor, so a tile thins out more entries than these.


class Tile(NamedTuple):
    """Pairs of words that one task scores.

    With `both_ways`, a head meets only the tails before it, and each score is offered to the lists
    of both words. That halves the work of a symmetric measure.
    """

    heads: range
    tails: range
    both_ways: bool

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
    def symmetric(self) -> bool:
        """Whether a pair has the same score both ways."""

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
    with pool_of(partial(_score_tile, scorer, spelling, top), threads, scheduler) as pool:
        rounds = _rounds(n_words, scorer.symmetric, pool.threads)
        for place in (_likely_place(n_words, top), top):
            lists = empty_lists(n_words, top)
            _fill(lists, spelling, Floors(lists.floors, place), rounds, pool, progress)
            # A guess was safe if the list's worst merit, which is at the heap's root, is above it.
            if (lists.floors <= np.maximum(lists.merits[:, 0] - SLACK, LOWEST)).all():
                break
    parts = _split(range(n_words), threads)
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
    done, pairs = 0, sum(len(tile.heads) * len(tile.tails) for tiles in rounds for tile in tiles)
    for tiles in rounds:
        results = pool.map((tile, floors) for tile in tiles)
        for tile, (entries, head_floors) in zip(tiles, results, strict=True):
            own = lists.floors[tile.heads.start : tile.heads.stop]
            np.maximum(own, head_floors, out=own)  # A cluster's worker has raised only its copy.
            admit(lists, entries, spelling)
            done += len(tile.heads) * len(tile.tails)
            progress("Ranking", done / pairs)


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


def _rounds(n_words: int, symmetric: bool, threads: int) -> list[list[Tile]]:
    """Plan the tiles. Each round needs the floors that the round before it has started."""
    words = range(n_words)
    sample, *blocks = (words[first : first + BLOCK] for first in words[::BLOCK])

    def tiles(heads: range, tails: range, both_ways: bool, least: int) -> list[Tile]:
        parts = _split(heads, max(least, -(-len(heads) // MOST_HEADS)))
        return [Tile(part, tails, both_ways) for part in parts]

    rest = [
        tile
        for block in blocks
        for tile in tiles(
            words[block.start :] if symmetric else words,
            block,
            symmetric,
            -(-threads // len(blocks)),
        )
    ]
    return [
        tiles(sample, sample, False, threads),
        tiles(words[BLOCK:], sample, symmetric, threads),
        # The smallest tiles go last, so that the threads end together.
        sorted(rest, key=lambda tile: -len(tile.heads) * len(tile.tails)),
    ]


def _split(words: range, parts: int) -> list[range]:
    bounds = np.linspace(0, len(words), parts + 1).astype(int)
    return [words[start:end] for start, end in pairwise(bounds) if start < end]


def _likely_place(n_words: int, top: int) -> int:
    """Return a number of a list's tails that the sample holds only by very bad luck."""
    chances_of_more = bdtrc(np.arange(top + 1), top, min(BLOCK / n_words, 1))
    return min(int(np.argmax(chances_of_more * n_words <= CHANCE_OF_SECOND_PASS)) + 1, top)
