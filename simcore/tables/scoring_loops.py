"""The compiled loops that score every pair of words, for any measure.

A score is a sum of one term for each attribute that two words share, finished with the words'
totals (see `measures`). One call of a loop takes `TILE` heads, adds up their sums with every other
word, and returns the entries that may be good enough for a list. There are two loops, which give
the same sums:

- `by_postings` suits sparse counts. For each attribute of the head it visits the attribute's
  posting list, the words that have it. It does no work for words that share nothing with the head.
- `by_tile` suits fuller counts. It spreads the heads out in a dense tile of attributes × heads, and
  runs each tail's cells past it. That wastes terms on attributes that a head lacks, but it reads
  memory in order and computes several heads' terms in one vector instruction.

Under a symmetric measure a head meets only the words before it, and each score is offered to the
lists of both words, which halves the work.

Words that share nothing may not be listed, even though their sum is zero like that of words whose
terms cancel. To tell them apart at no cost, every sum starts at −0.0. In floating point, adding any
other number to it, even +0.0, gives something that is not −0.0.
"""

import types
import zlib
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numba import njit

from simcore.tables.heaps import ENTRY, LOWEST, SLACK
from simcore.tables.intrinsics import OPTIONS, aligned_zeros, prefetch, trailing_zeros
from simcore.tables.measures import Measure
from simcore.tables.postings import Sparse

TILE = 64  # heads in one call of a loop
BAND = 384  # attributes in a band of the tile, which fits in the second-level cache
BLOCK = 128  # tails that are run past one band before the next band is read
RUN = 128  # terms of a posting list that are computed together, and then added to their sums
LINE = 16  # four-byte values in a cache line
AHEAD = 2  # how many cells in advance a posting list is asked into the cache
NOTHING = np.float32(-0.0)  # in a tile, an attribute that a head lacks; it changes no sum
UNTOUCHED = np.float64(-0.0).view(np.int64)  # the bits of a sum that has got no term
# numba tests every signed index for being negative, which keeps a loop from being vectorised.
u64 = np.uint64

# Whether `lane` must test for `NOTHING`. Some terms, such as a product with a positive weight,
# turn `NOTHING` into `NOTHING` by themselves. None then stands for "no", because numba compiles
# a separate copy for None and leaves the test out of it, which it would not do for False.
Test = bool | None


class Words(NamedTuple):
    """What the loops know of each word."""

    rows: Sparse
    totals: np.ndarray  # for the measure's `finish`
    spelling: np.ndarray  # each word's place in code point order
    floors: np.ndarray  # the merit that a tail needs to have a chance on the word's list
    top: int


@njit(cache=True, **OPTIONS)
def _floor_of_top(merits: np.ndarray, top: int) -> float:
    """Return a merit that at least `top` of these reach, as high as can be found without sorting.

    The merits are dealt into about 2 × `top` groups. If the bests of `top` groups reach a value, so
    do `top` merits, and bisection finds nearly the highest such value.
    """
    groups = -(-2 * top // 64) * 64
    bests = np.full(groups, LOWEST)
    for start in range(0, len(merits), groups):
        for k in range(min(groups, len(merits) - start)):
            bests[u64(k)] = max(bests[u64(k)], merits[u64(start + k)])
    low, high = bests.min(), bests.max()
    if low == LOWEST:  # Some groups have no word that shares an attribute with the head.
        low = np.where(bests > LOWEST, bests, high).min()
        if (bests > LOWEST).sum() < top:
            return LOWEST
    for _ in range(12):
        middle, reached = (low + high) / 2, 0
        for k in range(groups):
            reached += bests[u64(k)] >= middle
        low, high = (middle, high) if reached >= top else (low, middle)
    return low - SLACK


# The functions below are templates. `compiled_loops` makes a copy of them for each measure, in
# which these four names stand for the measure's own, so that its formulas are compiled inline.
term: Any = None
finish: Any = None
SIGN = 1.0
SYMMETRIC = True


def offer(words: Words, head: int, sums: np.ndarray, entries: np.ndarray, found: Any) -> Any:
    """Turn a head's sums into merits, in place, and append those that reach a floor to `entries`.

    `found` is the number of entries so far, and the new number is returned.
    """
    _, totals, spelling, floors, top = words
    size, bits, merits = len(sums), sums.view(np.int64), sums
    own_total = totals[head]
    for k in range(size):
        merit = SIGN * finish(sums[u64(k)], own_total, totals[u64(k)])
        merits[u64(k)] = merit if bits[u64(k)] != UNTOUCHED else -np.inf
    if not SYMMETRIC:
        merits[head] = -np.inf
    floor = max(floors[head], _floor_of_top(merits, top))
    # Few merits reach a floor. Each gets a one-byte flag, so that eight are skipped at a time.
    flags = np.zeros(size // 8 * 8 + 8, np.uint8)
    for k in range(size):
        flags[u64(k)] = merits[u64(k)] >= (min(floor, floors[u64(k)]) if SYMMETRIC else floor)
    for eighth, waiting in enumerate(flags.view(np.uint64)):
        while waiting:
            other = 8 * eighth + np.int64(trailing_zeros(waiting)) // 8
            waiting &= waiting - u64(1)  # This clears the flag that was just found.
            # An entry is always written, and kept by counting it. A branch would be slower.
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
    """Score the heads from `first` up to `last` through the posting lists, `columns`.

    `place` gives, for each cell of a row, where it stands in its posting list. The words before
    the head stand before that place.
    """
    rows, n_words = words.rows, len(words.totals)
    starts, ends, ids, ys, gys = columns
    sums, terms = aligned_zeros(n_words, words.totals), aligned_zeros(RUN, ys)
    entries, found = np.empty(2 * TILE * n_words + 1, ENTRY), np.int64(0)
    for head in range(first, last):
        met = sums[: head if SYMMETRIC else n_words]
        met[:] = -0.0
        for cell in range(rows.starts[head], rows.ends[head]):
            # Posting lists lie far apart in memory, so the next ones are asked for in advance.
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
                # Each step of a term waits for the one before it. With two independent halves, the
                # processor works on one while it waits for the other. Spare terms are not used.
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
    """Return the term of one head in the tile, or `NOTHING` if the head lacks the attribute."""
    value = term(xs[at], y, gxs[at], gy)
    if test is None:
        return value
    return value if xs[at] != 0 else NOTHING


def by_tile(
    words: Words, n_attributes: int, test: Test, room: np.ndarray, first: int, last: int
) -> np.ndarray:
    """Score the heads from `first` up to `last` through a dense tile. `room` holds their sums."""
    starts, ends, ids, ys, gys = words.rows
    heads, n_tails = last - first, last if SYMMETRIC else len(starts)
    # In the tile, the heads' values for one attribute lie side by side.
    xs, gxs = aligned_zeros(n_attributes * TILE, ys), aligned_zeros(n_attributes * TILE, ys)
    xs[:] = NOTHING
    for head in range(first, last):
        for cell in range(starts[head], ends[head]):
            at = np.int64(ids[cell]) * TILE + head - first
            xs[at], gxs[at] = ys[cell], gys[cell]
    sums = room[: heads * n_tails].reshape((heads, n_tails))
    block = aligned_zeros(BLOCK * TILE, words.totals)  # the sums of a block, as tails × heads
    # The whole tile is too large for the cache. So a block of tails goes through it band by band,
    # and each tail's cursor remembers the first of its cells that has not been added yet.
    for start in range(0, n_tails, BLOCK):
        cursors = starts[start : min(start + BLOCK, n_tails)].copy()
        block[:] = -0.0
        for band_end in range(BAND, n_attributes + BAND, BAND):
            for t in range(len(cursors)):
                cell, end, own = cursors[t], ends[start + t], u64(t * TILE)
                # Four cells go at once, so that each sum is read and written once for four terms.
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
        # Each tail may have up to three cells left over.
        for t in range(len(cursors)):
            own = u64(t * TILE)
            for cell in range(cursors[t], ends[start + t]):
                a0, y0, g0 = u64(ids[cell]) * u64(TILE), ys[cell], gys[cell]
                for h in range(u64(heads)):
                    block[own + h] += lane(xs, gxs, a0 + h, y0, g0, test)
        # `offer` wants each head's sums in a row, so the block is transposed.
        for k in range(heads):
            for t in range(len(cursors)):
                sums[u64(k), u64(start + t)] = block[u64(t * TILE + k)]
    entries, found = np.empty(2 * TILE * n_tails + 1, ENTRY), np.int64(0)
    for head in range(first, last):
        met = sums[head - first, : head if SYMMETRIC else n_tails]
        found = offer(words, head, met, entries, found)
    return entries[:found].copy()


@cache
def compiled_loops(measure: Measure) -> tuple[Any, Any]:
    """Return `by_postings` and `by_tile` with a measure's formulas compiled in."""
    scope = globals() | {
        "term": njit(**OPTIONS)(measure.term),
        "finish": njit(**OPTIONS)(measure.finish),
        "SIGN": measure.sign,
        "SYMMETRIC": measure.symmetric,
    }
    # numba caches compiled code under the function's name, and notices edits only in this file.
    # So each copy's name holds the measure, and a checksum of the other files that go into it.
    compiled_in = ("measures.py", "heaps.py", "intrinsics.py")
    sources = (Path(__file__).with_name(name).read_bytes() for name in compiled_in)
    edition = f"{measure.name}_{zlib.crc32(b''.join(sources)):x}"
    for template in (offer, lane, by_postings, by_tile):
        copy = types.FunctionType(template.__code__, scope)
        copy.__qualname__ = f"{template.__name__}_{edition}"
        scope[template.__name__] = njit(cache=True, forceinline=template is lane, **OPTIONS)(copy)
    return scope["by_postings"], scope["by_tile"]
