"""Spreading a stream of work over this machine's threads."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from simcore.errors import HeadtailError

T = TypeVar("T")
R = TypeVar("R")

# One thread gathers what the others find, and cannot keep up with more.
MOST_DEFAULT_THREADS = 8


def default_threads() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MOST_DEFAULT_THREADS)


def thread_count(asked: int | None) -> int:
    if asked is not None and asked < 1:
        raise HeadtailError("The number of threads must be at least 1.")
    return asked or default_threads()


def ahead(items: Iterable[T], lead: int) -> Iterator[T]:
    """Yield the items while keeping `lead` more of them started, so that memory stays bounded."""
    drawn: deque[T] = deque()
    for item in items:
        drawn.append(item)
        if len(drawn) > lead:
            yield drawn.popleft()
    while drawn:
        yield drawn.popleft()


def in_threads(work: Callable[[T], R], items: Iterable[T], threads: int) -> Iterator[R]:
    """Yield `work(item)` for each item, in the order of the items."""
    with ThreadPoolExecutor(threads) as pool:
        for future in ahead((pool.submit(work, item) for item in items), 2 * threads):
            yield future.result()
