"""A compiled pass over tab-separated lines that numbers each distinct string it is asked for.

Python then decodes and normalises a string once a block, however often it occurs.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit

from simcore.words import normal

TAB, NEWLINE, SPACE = b"\t\n "
u64 = np.uint64


class Lines(NamedTuple):
    offsets: np.ndarray  # where each line starts
    widths: np.ndarray  # its number of fields; 0 for a blank line
    ids: np.ndarray  # wanted columns × lines; 0, the empty string, where a line lacks the column
    strings: list[str]


def scan(data: bytes, columns: Sequence[int], comment: bytes = b"\n") -> Lines:
    """Scan lines that end in a line feed. One that starts with `comment` counts as blank."""
    slots = np.full(max(columns) + 1, -1)
    slots[list(columns)] = np.arange(len(columns))
    offsets, widths, ids, text = _scan(np.frombuffer(data, np.uint8), slots, comment[0])
    return Lines(offsets, widths, ids, normal(text.tobytes().decode()).split("\n")[:-1])


@njit(nogil=True, cache=True)
def _scan(
    data: np.ndarray, slots: np.ndarray, comment: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    n_lines, n_wanted = 0, slots.max() + 1
    for at in range(len(data)):
        n_lines += data[u64(at)] == NEWLINE
    offsets, widths = np.empty(n_lines, np.int32), np.zeros(n_lines, np.int32)
    ids = np.zeros((n_wanted, n_lines), np.int32)
    # String i is text[bounds[i] : bounds[i + 1] - 1]. String 0 is empty, and marks a free bucket.
    text, bounds = np.empty(len(data) + 1, np.uint8), np.empty(n_lines * n_wanted + 2, np.int32)
    hashes = np.empty(n_lines * n_wanted + 1, np.uint64)
    text[0], bounds[0], bounds[1], n_strings = NEWLINE, 0, 1, 1
    buckets = np.zeros(1 << 16, np.int32)
    at = 0
    for line in range(n_lines):
        offsets[line], field = at, 0
        skipped = data[u64(at)] == comment
        while True:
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
                    code = u64(0xCBF29CE484222325)  # FNV-1a
                    for k in range(start, end):
                        code = (code ^ u64(data[u64(k)])) * u64(0x100000001B3)
                    mask = u64(len(buckets) - 1)
                    bucket = (code ^ (code >> u64(32))) & mask
                    while buckets[bucket]:
                        known = bounds[u64(buckets[bucket])]
                        same = bounds[u64(buckets[bucket] + 1)] - 1 - known == end - start
                        if same and hashes[u64(buckets[bucket])] == code:
                            for k in range(end - start):
                                same &= text[u64(known + k)] == data[u64(start + k)]
                            if same:
                                break
                        bucket = (bucket + u64(1)) & mask
                    if not buckets[bucket]:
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
        if 2 * (n_strings + n_wanted) > len(buckets):
            buckets = _rehashed(hashes[:n_strings], 4 * len(buckets))
    return offsets, widths, ids, text[: bounds[n_strings]]


@njit(nogil=True, cache=True)
def _rehashed(hashes: np.ndarray, size: int) -> np.ndarray:
    buckets, mask = np.zeros(size, np.int32), u64(size - 1)
    for string in range(1, len(hashes)):
        bucket = (hashes[string] ^ (hashes[string] >> u64(32))) & mask
        while buckets[bucket]:
            bucket = (bucket + u64(1)) & mask
        buckets[bucket] = string
    return buckets
