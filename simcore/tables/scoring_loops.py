"""The compiled loops that score some heads against a block of tails, for any measure.

A score is a sum of one term for each attribute that two words share, finished with the words'
totals (see `measures`). The loops run one after another over a matrix of sums, heads × tails:

1. `add_wide` starts the sums with the attributes that many words have. It computes a term for
   every tail, even one that lacks the attribute, but a strip of tails takes few instructions.
2. `add_narrow` adds the other attributes. It visits each one's posting list, which holds the tails
   that have it.
3. `finish_sums` turns the sums into merits.
4. `gather` picks the entries that may be good enough for a list.

Words that share nothing may not be listed, even though their sum is zero like that of words whose
terms cancel. To tell them apart at no cost, every sum starts at `NOTHING`, which is −0.0. In
floating point, adding any other number to it, even +0.0, gives something that is not −0.0.

Compiling takes time. So the loops are small, and each is compiled once for all the
measures that have the same formula in it.
"""

import types
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numba import njit

from simcore.tables.lanes import (
    NOTHING,
    RUN,
    STRIP,
    copy_run,
    empty_strip,
    prefetch,
    put_strip,
    reaching,
    run_writer,
    strip_adder,
    strip_at,
    strip_mapper,
    trailing_zeros,
)
from simcore.tables.measures import Measure, plain
from simcore.tables.weighted_rows import AHEAD, Postings, Rows

WAITING_TERMS = 128  # So many terms are computed before they are added to their sums.
# A head's cell, with the bounds of its attribute's posting list.
_LIST = np.dtype([("cell", np.uint64), ("start", np.uint32), ("end", np.uint32)], align=True)
u64 = np.uint64  # An unsigned index spares numba a test for a negative one.

# In each compiled copy of a loop, this name stands for a function of `lanes` with a formula in it.
formula: Any = None


def add_wide(rows: Rows, first: int, last: int, ys: np.ndarray, gys: np.ndarray, sums: Any) -> None:
    """Start the sums of the heads from `first` up to `last`.

    `ys` and `gys` hold the tails' values, as strips × attributes × `STRIP`.
    """
    starts, ends, ids, x, g = rows
    for strip in range(sums.shape[1] // STRIP):
        own = strip * ys.shape[1]
        for head in range(first, last):
            total = empty_strip()
            for cell in range(u64(starts[head]), u64(ends[head])):
                total = formula(total, x[cell], g[cell], ys, gys, (own + ids[cell]) * STRIP)
            put_strip(sums, (head - first) * sums.shape[1] + strip * STRIP, total)


def add_narrow(rows: Rows, first: int, last: int, postings: Postings, room: Any, sums: Any) -> None:
    """Add to the sums of the heads from `first` up to `last`, through the tails' posting lists.

    Most lists are short or empty, and a loop that ends at unforeseen times is slow. So the work
    goes in three long loops: find the lists, compute their terms, and add those to the sums.
    """
    starts, ends, ids, x, g = rows
    bounds, tails, ys, gys = postings
    lists, last_lists, terms, places = room
    found = 0  # `last_lists` will say how many lists had been found by the end of each head.
    for head in range(first, last):
        for cell in range(u64(starts[head]), u64(ends[head])):
            prefetch(bounds, 2 * np.int64(ids[cell + u64(AHEAD)]))
            at, end = bounds[ids[cell], 0], bounds[ids[cell], 1]
            # A list is always written, and kept by counting it. A branch would be slower.
            one = lists[u64(found)]
            one.cell, one.start, one.end = cell, at, end
            found += at < end
        last_lists[head - first] = found
    done = u64(0)
    for row in range(u64(last - first)):
        waiting = np.int64(0)
        for k in range(done, last_lists[row]):
            # Posting lists lie far apart in memory, so they are asked for in advance.
            soon = lists[k + u64(AHEAD)].start
            for step in range(0, 4 * RUN, RUN):
                prefetch(ys, soon + step)
            for step in range(0, 4 * RUN, 2 * RUN):
                prefetch(tails, soon + step)
                prefetch(gys, soon + step)
            at, end = np.int64(lists[k].start), np.int64(lists[k].end)
            p, gp = x[lists[k].cell], g[lists[k].cell]
            shift = waiting - at  # from a place in the list to the place of its term
            waiting += end - at
            while True:
                # Terms past the list's end are overwritten by the next list's.
                formula(terms, at + shift, p, gp, ys, gys, at)
                copy_run(places, at + shift, tails, at)
                at += RUN
                if at >= end:
                    break
            if waiting > WAITING_TERMS or k + u64(1) == last_lists[row]:
                for term in range(u64(waiting)):
                    sums[row, places[term]] += terms[term]
                waiting = np.int64(0)
        done = last_lists[row]


def narrow_room(heads: int, cells: int, tails: int) -> tuple[np.ndarray, ...]:
    """Return the memory that `add_narrow` needs for so many heads, with so many cells in all."""
    terms = WAITING_TERMS + tails + RUN
    lists = np.empty(cells + AHEAD + 1, _LIST)
    return lists, np.empty(heads, np.uint64), np.empty(terms), np.empty(terms, np.uint16)


def finish_sums(head_totals: np.ndarray, tail_totals: np.ndarray, sums: np.ndarray) -> None:
    """Turn the sums into merits, in place. Words that share nothing get −∞."""
    for head in range(len(sums)):
        for tail in range(0, sums.shape[1], STRIP):
            at = head * sums.shape[1] + tail
            merits = formula(strip_at(sums, at), head_totals[head], strip_at(tail_totals, tail))
            put_strip(sums, at, merits)


class Side(NamedTuple):
    """The heads or the tails of a matrix of merits."""

    first: int
    totals: np.ndarray
    floors: np.ndarray


def gather(merits: Any, heads: Side, tails: Side, both_ways: bool, room: Any, entries: Any) -> int:
    """Write the merits that reach a floor to `entries`, and return their number.

    With `both_ways` a head takes only the tails before it. It is also offered to their lists, with
    the merits that the measure's `swapped` gives. `room` holds a strip of those.
    """
    found = 0
    for row in range(len(merits)):
        head, total, floor = heads.first + row, heads.totals[row], heads.floors[row]
        for start in range(0, merits.shape[1], STRIP):
            strip = strip_at(merits, row * merits.shape[1] + start)
            swapped = formula(strip, total, strip_at(tails.totals, start))
            put_strip(room, 0, swapped)
            bits = reaching(strip, floor) | reaching(swapped, strip_at(tails.floors, start))
            while bits:
                lane = trailing_zeros(bits)
                bits &= bits - 1  # This clears the bit that was just found.
                column, tail = u64(start + lane), tails.first + start + lane
                if both_ways and tail > head:
                    break
                # An entry is always written, and kept by counting it. A branch would be slower.
                entry = entries[u64(found)]
                entry.head, entry.tail, entry.merit = head, tail, merits[u64(row), column]
                found += entry.merit >= floor
                entry = entries[u64(found)]
                entry.head, entry.tail, entry.merit = tail, head, room[u64(lane)]
                found += entry.merit >= tails.floors[column]
    return found


class Loops(NamedTuple):
    add_wide: Callable[..., None]
    add_narrow: Callable[..., None]
    finish_sums: Callable[..., None]
    gather: Callable[..., int]


@cache
def compiled_loops(measure: Measure, has_negatives: bool) -> Loops:
    """Return the loops with a measure's formulas in them."""
    term, finish, swapped = measure.term, measure.finish, measure.swapped or plain

    def term_if_shared(x: Any, y: Any, gx: Any, gy: Any) -> Any:
        return np.where(y != 0, term(x, y, gx, gy), NOTHING)

    def merit(s: Any, a: Any, b: Any) -> Any:
        # Adding 0 keeps LLVM from writing only the lanes that change, which is slow.
        return np.where(s.is_something(), measure.sign * finish(s, a, b) + 0.0, -np.inf)

    # A tail that lacks a wide attribute has `NOTHING` there, and its term must be `NOTHING` too.
    wide_term = term if measure.keeps_zero and not has_negatives else term_if_shared
    return Loops(
        _compiled(add_wide, f"{term.__name__}_{wide_term is term}", strip_adder(wide_term)),
        _compiled(add_narrow, term.__name__, run_writer(term)),
        _compiled(
            finish_sums,
            f"{finish.__name__}_{measure.sign < 0}",
            strip_mapper(merit),
        ),
        _compiled(gather, swapped.__name__, strip_mapper(swapped)),
    )


_copies: dict[str, Any] = {}


def _compiled(loop: Any, variant: str, formula: Any) -> Any:
    """Return the copy of a loop that has this formula in it. It is compiled at its first call."""
    # numba caches compiled code under the function's name, and notices edits only in this file.
    # So each copy's name holds its variant, and a checksum of the other files that go into it.
    names = ("measures.py", "lanes.py", "weighted_rows.py")
    sources = (Path(__file__).with_name(name).read_bytes() for name in names)
    copy = types.FunctionType(loop.__code__, globals() | {"formula": formula})
    copy.__qualname__ = f"{loop.__name__}_{variant}_{zlib.crc32(b''.join(sources)):x}"
    return _copies.setdefault(copy.__qualname__, njit(nogil=True, cache=True)(copy))
