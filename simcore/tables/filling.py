"""Filling the heaps from tiles of scores, on threads or a cluster, for counts and vectors alike."""

from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

import numpy as np

from simcore.cluster import pool_of
from simcore.progress import Progress
from simcore.tables.heaps import Lists, admit, by_head, empty_lists, entries_of, put_best_first
from simcore.threads import in_threads

BLOCKS_PER_THREAD = 24  # on a cluster
ENTRIES_PER_WORD = 25  # A task updates its lists after gathering this many entries per word.


class Scorer(Protocol):
    """All that a thread, or a cluster's worker, needs to score any tile."""

    @property
    def floors(self) -> np.ndarray:
        """The floors of the lists that are being filled."""

    @property
    def top(self) -> int:
        """The length of those lists."""

    def plan(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the tiles in the order in which to score them, and the work that each takes."""

    def room(self) -> np.ndarray:
        """Return memory for a tile's scores."""

    def tile(self, tile: Any, room: np.ndarray | None = None, /) -> np.ndarray:
        """Return the entries of a tile that may reach a list."""


Fill = Callable[[Lists, Scorer], None]  # `fill`, told where to run


def fill(
    lists: Lists, scorer: Scorer, threads: int, scheduler: str | None, progress: Progress
) -> None:
    """Score all tiles, admit their entries to the lists, and sort each list."""
    tiles, work = scorer.plan()
    work = np.cumsum(work)
    with pool_of(threads, scheduler) as pool:
        if scheduler:
            step = len(tiles) // (BLOCKS_PER_THREAD * pool.threads) + 1
            starts = np.arange(0, len(tiles), step)
            work = work[np.minimum(starts + step, len(tiles)) - 1]
            tasks = ((tiles[k : k + step], lists.floors) for k in starts)
            found = pool.map(partial(_score_block, scorer), tasks)
        else:
            found = pool.map(scorer.tile, tiles)
        for done, entries in zip(work, found, strict=True):
            admit(lists, entries)
            progress("Ranking", done / work[-1])

    bounds = np.linspace(0, len(lists.floors), threads + 1).astype(int)
    list(in_threads(lambda k: put_best_first(lists, *bounds[k : k + 2]), range(threads), threads))


def _score_block(scorer: Scorer, task: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    """Score many tiles on a cluster's worker, and return at most `top` entries for each word.

    The task holds the tiles, and the floors that the whole job has reached.
    """
    tiles, floors = task
    # A floor is valid whichever worker reached it, so the higher of the two is used.
    np.maximum(scorer.floors, floors, out=scorer.floors)
    lists = empty_lists(len(floors), scorer.top)._replace(floors=scorer.floors)
    # All tiles share this, because Dask returns freed memory and is slow to get it again.
    room = scorer.room()
    found = []
    for number, tile in enumerate(tiles, 1):
        found.append(scorer.tile(tile, room))
        if number == len(tiles) or sum(map(len, found)) > ENTRIES_PER_WORD * len(floors):
            admit(lists, by_head(found, len(floors)))
            found.clear()
    return entries_of(lists)
