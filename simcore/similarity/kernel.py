"""The compiled loops that score every pair of words, for any measure.

Two sweeps add up a measure's terms for a few heads at a time: one through each attribute's
posting list, for sparse counts, and one against a dense tile of the heads, for fuller ones. Both
return the entries that might belong on a list. A symmetric measure meets only the words before
the head, and offers each score to both words.

A sum starts at −0.0, which adding any term turns into something else, even +0.0. That tells a
pair whose terms cancel from a pair that shares nothing.
"""

import types
import zlib
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numba import njit

from simcore.similarity.layout import Sparse
from simcore.similarity.lists import ENTRY, LOWEST, SLACK
from simcore.similarity.machine import OPTIONS, aligned_zeros, prefetch, trailing_zeros
from simcore.similarity.measures import Measure

TILE = 64  # heads in one call of a sweep
BAND = 384  # attributes of a tile that stay in the second-level cache together
BLOCK = 128  # tails that meet a band while it is there
RUN = 128  # terms computed, vectorised, before they are scattered
LINE = 16  # four-byte values in a cache line
AHEAD = 2  # cells of a row whose posting lists are on their way to the cache
NOTHING = np.float32(-0.0)
UNTOUCHED = np.float64(-0.0).view(np.int64)
u64 = np.uint64  # Unsigned indices spare numba its test for negative ones.

# A tile holds −0.0 where a head lacks an attribute. Where a term hands that on by itself, None
# compiles the test for it away; otherwise True.
Test = bool | None


class Words(NamedTuple):
    rows: Sparse
    totals: np.ndarray
    spelling: np.ndarray  # each word's place in code point order
    floors: np.ndarray
    top: int


@njit(cache=True, **OPTIONS)
def _floor_of_top(merits: np.ndarray, top: int) -> float:
    """Return a bound under the `top`-th best merit: the `top`-th best of some groups' bests."""
    groups = -(-2 * top // 64) * 64
    bests = np.full(groups, LOWEST)
    for start in range(0, len(merits), groups):
        for k in range(min(groups, len(merits) - start)):
            bests[u64(k)] = max(bests[u64(k)], merits[u64(start + k)])
    low, high = bests.min(), bests.max()
    if low == LOWEST:
        low = np.where(bests > LOWEST, bests, high).min()
        if (bests > LOWEST).sum() < top:
            return LOWEST
    for _ in range(12):
        middle, reached = (low + high) / 2, 0
        for k in range(groups):
            reached += bests[u64(k)] >= middle
        low, high = (middle, high) if reached >= top else (low, middle)
    return low - SLACK


# The functions below are templates: `sweeps` compiles a copy for each measure, with these bound.
term: Any = None
finish: Any = None
SIGN = 1.0
SYMMETRIC = True


def offer(words: Words, head: int, sums: np.ndarray, entries: np.ndarray, found: Any) -> Any:
    """Finish a head's sums, add the promising ones to `entries`, and return how many those are."""
    _, totals, spelling, floors, top = words
    size, bits, merits = len(sums), sums.view(np.int64), sums
    own_total = totals[head]
    for k in range(size):
        merit = SIGN * finish(sums[u64(k)], own_total, totals[u64(k)])
        merits[u64(k)] = merit if bits[u64(k)] != UNTOUCHED else -np.inf
    if not SYMMETRIC:
        merits[head] = -np.inf
    floor = max(floors[head], _floor_of_top(merits, top))
    flags = np.zeros(size // 8 * 8 + 8, np.uint8)
    for k in range(size):
        flags[u64(k)] = merits[u64(k)] >= (min(floor, floors[u64(k)]) if SYMMETRIC else floor)
    for eighth, waiting in enumerate(flags.view(np.uint64)):
        while waiting:
            other = 8 * eighth + np.int64(trailing_zeros(waiting)) // 8
            waiting &= waiting - u64(1)
            entry = entries[found]
            entry.head, entry.tail, entry.merit = head, spelling[other], merits[other]
            found += merits[other] >= floor
            if SYMMETRIC:
                entry = entries[found]
                entry.head, entry.tail, entry.merit = other, spelling[head], merits[other]
                found += merits[other] >= floors[other]
    return found


def by_postings(
    words: Words, columns: Sparse, place: np.ndarray, first: int, last: int
) -> np.ndarray:
    rows, n_words = words.rows, len(words.totals)
    starts, ends, ids, ys, gys = columns
    sums, terms = aligned_zeros(n_words, words.totals), aligned_zeros(RUN, ys)
    entries, found = np.empty(2 * TILE * n_words + 1, ENTRY), np.int64(0)
    for head in range(first, last):
        met = sums[: head if SYMMETRIC else n_words]
        met[:] = -0.0
        for cell in range(rows.starts[head], rows.ends[head]):
            prefetch(starts, np.int64(rows.ids[u64(cell + 2 * AHEAD)]))
            soon = starts[rows.ids[u64(cell + AHEAD)]]
            for k in range(0, 2 * LINE, LINE):
                prefetch(ids, soon + k)
                prefetch(ys, soon + k)
                prefetch(gys, soon + k)
            attribute, x, gx = rows.ids[u64(cell)], rows.x[u64(cell)], rows.g[u64(cell)]
            start, end = starts[attribute], place[u64(cell)] if SYMMETRIC else ends[attribute]
            while start < end:
                size = min(RUN, end - start)
                # Two halves at once, since a term is a long chain that the processor must wait on.
                half = (size + 15) // 16 * 8
                for k in range(half):
                    near, far = u64(start + k), u64(start + half + k)
                    one, two = term(x, ys[near], gx, gys[near]), term(x, ys[far], gx, gys[far])
                    terms[u64(k)], terms[u64(half + k)] = one, two
                for k in range(size):
                    sums[ids[u64(start + k)]] += terms[u64(k)]
                start += RUN
        found = offer(words, head, met, entries, found)
    return entries[:found].copy()


def lane(xs: np.ndarray, gxs: np.ndarray, at: Any, y: float, gy: float, test: Test) -> Any:
    value = term(xs[at], y, gxs[at], gy)
    if test is None:
        return value
    return value if xs[at] != 0 else NOTHING


def by_tile(
    words: Words, n_attributes: int, test: Test, room: np.ndarray, first: int, last: int
) -> np.ndarray:
    starts, ends, ids, ys, gys = words.rows
    heads, n_tails = last - first, last if SYMMETRIC else len(starts)
    xs, gxs = aligned_zeros(n_attributes * TILE, ys), aligned_zeros(n_attributes * TILE, ys)
    xs[:] = NOTHING
    for head in range(first, last):
        for cell in range(starts[head], ends[head]):
            at = np.int64(ids[cell]) * TILE + head - first
            xs[at], gxs[at] = ys[cell], gys[cell]
    sums = room[: heads * n_tails].reshape((heads, n_tails))
    block = aligned_zeros(BLOCK * TILE, words.totals)
    for start in range(0, n_tails, BLOCK):
        cursors = starts[start : min(start + BLOCK, n_tails)].copy()
        block[:] = -0.0
        for band_end in range(BAND, n_attributes + BAND, BAND):
            for t in range(len(cursors)):
                cell, end, own = cursors[t], ends[start + t], u64(t * TILE)
                while cell + 4 <= end and ids[u64(cell + 3)] < band_end:
                    c0, c1, c2, c3 = u64(cell), u64(cell + 1), u64(cell + 2), u64(cell + 3)
                    a0, a1 = u64(ids[c0]) * u64(TILE), u64(ids[c1]) * u64(TILE)
                    a2, a3 = u64(ids[c2]) * u64(TILE), u64(ids[c3]) * u64(TILE)
                    y0, y1, y2, y3 = ys[c0], ys[c1], ys[c2], ys[c3]
                    g0, g1, g2, g3 = gys[c0], gys[c1], gys[c2], gys[c3]
                    for h in range(u64(heads)):
                        total = block[own + h] + lane(xs, gxs, a0 + h, y0, g0, test)
                        total += lane(xs, gxs, a1 + h, y1, g1, test)
                        total += lane(xs, gxs, a2 + h, y2, g2, test)
                        block[own + h] = total + lane(xs, gxs, a3 + h, y3, g3, test)
                    cell += 4
                cursors[t] = cell
        for t in range(len(cursors)):
            own = u64(t * TILE)
            for cell in range(cursors[t], ends[start + t]):
                a0, y0, g0 = u64(ids[cell]) * u64(TILE), ys[cell], gys[cell]
                for h in range(u64(heads)):
                    block[own + h] += lane(xs, gxs, a0 + h, y0, g0, test)
        for k in range(heads):
            for t in range(len(cursors)):
                sums[u64(k), u64(start + t)] = block[u64(t * TILE + k)]
    entries, found = np.empty(2 * TILE * n_tails + 1, ENTRY), np.int64(0)
    for head in range(first, last):
        met = sums[head - first, : head if SYMMETRIC else n_tails]
        found = offer(words, head, met, entries, found)
    return entries[:found].copy()


@cache
def sweeps(measure: Measure) -> tuple[Any, Any]:
    """Return the posting sweep and the tile sweep with a measure's formulas compiled in."""
    scope = globals() | {
        "term": njit(**OPTIONS)(measure.term),
        "finish": njit(**OPTIONS)(measure.finish),
        "SIGN": measure.sign,
        "SYMMETRIC": measure.symmetric,
    }
    # numba files its cache under a function's name, and watches only this file for edits.
    compiled_in = ("measures.py", "lists.py", "machine.py")
    sources = (Path(__file__).with_name(name).read_bytes() for name in compiled_in)
    edition = f"{measure.name}_{zlib.crc32(b''.join(sources)):x}"
    for template in (offer, lane, by_postings, by_tile):
        copy = types.FunctionType(template.__code__, scope)
        copy.__qualname__ = f"{template.__name__}_{edition}"
        scope[template.__name__] = njit(cache=True, forceinline=template is lane, **OPTIONS)(copy)
    return scope["by_postings"], scope["by_tile"]
