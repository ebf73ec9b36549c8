"""The scanner, which splits a block of tab-separated lines and turns its cells into numbers.

This is the only code that looks at every byte of a parsed corpus, so numba compiles it, and it
runs on several threads at once. It gives each distinct cell a number and keeps its text once:

    1  cats  NOUN          strings: "", "cats", "NOUN", "dogs"
    2  dogs  NOUN          ids of the second column: 1, 3; of the third: 2, 2

A block has far fewer distinct strings than cells. Python decodes and normalises only those, and
the rest of the counting works on the arrays of numbers.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit

from simcore.words import normal

TAB, NEWLINE, SPACE = b"\t\n "
# Indexes are made unsigned, which spares numba a test for a negative index at every byte.
u64 = np.uint64
# The constants of the FNV-1a hash function.
FNV_START, FNV_PRIME = u64(0xCBF29CE484222325), u64(0x100000001B3)


class Lines(NamedTuple):
    offsets: np.ndarray  # where each line starts
    widths: np.ndarray  # its number of cells, up to the last that is filled; 0 for a blank line
    ids: np.ndarray  # wanted columns × lines; 0, the empty string, where a line lacks the column
    strings: list[str]


def scan(data: bytes, columns: Sequence[int], comment: bytes = b"\n") -> Lines:
    """Scan lines that end in a line feed. One that starts with `comment` counts as blank."""
    # For each column of the file, its row in `ids`, or -1 if it is not wanted.
    slots = np.full(max(columns) + 1, -1)
    slots[list(columns)] = np.arange(len(columns))
    offsets, widths, ids, text = _scan(np.frombuffer(data, np.uint8), slots, comment[0])
    return Lines(offsets, widths, ids, normal(text.tobytes().decode()).split("\n")[:-1])


@njit(nogil=True, cache=True)
def _scan(
    data: np.ndarray, slots: np.ndarray, comment: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Return the offsets, widths and ids of `Lines`, and its strings with a line feed after each.

    The strings are found again through a hash table, written out here because numba's own
    dictionary would need a string object for every cell.
    """
    n_lines, n_wanted = 0, slots.max() + 1
    for at in range(len(data)):
        n_lines += data[u64(at)] == NEWLINE
    offsets, widths = np.empty(n_lines, np.int32), np.zeros(n_lines, np.int32)
    ids = np.zeros((n_wanted, n_lines), np.int32)
    # The distinct strings lie end to end in `text`: string i starts at bounds[i], and its hash is
    # hashes[i]. String 0 is the empty one. There is room for every cell to be new.
    text, bounds = np.empty(len(data) + 1, np.uint8), np.empty(n_lines * n_wanted + 2, np.int32)
    hashes = np.empty(n_lines * n_wanted + 1, np.uint64)
    text[0], bounds[0], bounds[1], n_strings = NEWLINE, 0, 1, 1
    # The hash table. A bucket holds a string's number, or 0 if it is free. The size is a power
    # of two, so that a mask can turn a hash into a bucket.
    buckets = np.zeros(1 << 16, np.int32)
    at = 0
    for line in range(n_lines):
        offsets[line], field = at, 0
        skipped = data[u64(at)] == comment
        while True:
            # Find the cell's end, which is the next tab or line feed, and trim its spaces.
            start = at
            while data[u64(at)] > NEWLINE or data[u64(at)] < TAB:
                at += 1
            end = at
            while start < end and data[u64(start)] == SPACE:
                start += 1
            while start < end and data[u64(end - 1)] == SPACE:
                end -= 1
            if start < end and not skipped:
                widths[line] = field + 1
                if field < len(slots) and slots[field] >= 0:
                    code = FNV_START
                    for k in range(start, end):
                        code = (code ^ u64(data[u64(k)])) * FNV_PRIME
                    mask = u64(len(buckets) - 1)
                    bucket = (code ^ (code >> u64(32))) & mask
                    # Try one bucket after another, until it holds these very bytes or is free.
                    while buckets[bucket]:
                        known = bounds[u64(buckets[bucket])]
                        same = bounds[u64(buckets[bucket] + 1)] - 1 - known == end - start
                        if same and hashes[u64(buckets[bucket])] == code:
                            for k in range(end - start):
                                same &= text[u64(known + k)] == data[u64(start + k)]
                            if same:
                                break
                        bucket = (bucket + u64(1)) & mask
                    if not buckets[bucket]:  # The string is new, and gets the next number.
                        known = bounds[n_strings]
                        for k in range(end - start):
                            text[u64(known + k)] = data[u64(start + k)]
                        text[known + end - start] = NEWLINE
                        bounds[n_strings + 1], hashes[n_strings] = known + end - start + 1, code
                        buckets[bucket] = n_strings
                        n_strings += 1
                    ids[u64(slots[field]), u64(line)] = buckets[bucket]
            field, at = field + 1, at + 1
            if data[u64(at - 1)] == NEWLINE:
                break
        # Searches stay short while at least half of the buckets are free.
        if 2 * (n_strings + n_wanted) > len(buckets):
            buckets = _rehashed(hashes[:n_strings], 4 * len(buckets))
    return offsets, widths, ids, text[: bounds[n_strings]]


@njit(nogil=True, cache=True)
def _rehashed(hashes: np.ndarray, size: int) -> np.ndarray:
    """Return a larger hash table that holds the same strings."""
    buckets, mask = np.zeros(size, np.int32), u64(size - 1)
    for string in range(1, len(hashes)):
        bucket = (hashes[string] ^ (hashes[string] >> u64(32))) & mask
        while buckets[bucket]:
            bucket = (bucket + u64(1)) & mask
        buckets[bucket] = string
    return buckets
