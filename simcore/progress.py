"""How slow work reports on itself, and how many threads it takes."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

# Called with the stage's name and the share of it that is done. It may raise to stop the work.
Progress = Callable[[str, float], None]

# One thread gathers what the others find, and cannot keep up with more.
MOST_DEFAULT_THREADS = 8


def silent(stage: str, share: float) -> None:
    """Report nothing."""


def default_threads() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MOST_DEFAULT_THREADS)


def in_threads(work: Callable[[T], R], items: Iterable[T], threads: int) -> Iterator[R]:
    """Map in order, drawing only a few items ahead, so that a stream stays a stream."""
    with ThreadPoolExecutor(threads) as pool:
        started: deque[Future[R]] = deque()
        for item in items:
            started.append(pool.submit(work, item))
            if len(started) > 2 * threads:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()
