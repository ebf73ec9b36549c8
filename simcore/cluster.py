"""Spreading a stream of work over this machine's threads, or over a Dask cluster's workers."""

import ctypes
import platform
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import cache, partial
from typing import Any, NamedTuple

from simcore.errors import HeadtailError
from simcore.threads import ahead, in_threads

CONNECT_SECONDS = 10
WORKER_SECONDS = 60  # to wait while a cluster has no worker
MOST_ATTEMPTS = 4
_WORKERS_DIED = "Several workers stopped while doing the same task. Give them more memory."
_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # the numbers of two settings in glibc's malloc.h


class NotVisible(Exception):
    """A worker cannot see the data that an item refers to."""


class Pool(NamedTuple):
    """`map(items)` yields the work's results in order, and draws only a few items ahead."""

    map: Callable[[Iterable[Any]], Iterator[Any]]
    threads: int


@contextmanager
def pool_of(
    work: Callable[[Any], Any],
    threads: int,
    scheduler: str | None,
    by_reference: Callable[[Any], Any] | None = None,
) -> Iterator[Pool]:
    """Yield a pool that does `work` on items.

    `by_reference` turns a large item into a small one that says where its data is. A cluster gets
    such items until `work` raises `NotVisible`, and whole ones from then on.
    """
    if not scheduler:
        yield Pool(partial(in_threads, work, threads=threads), threads)
        return
    try:
        import dask
        from distributed import Client
    except ImportError:
        raise HeadtailError("This needs Dask. Install Headtail with its `cluster` extra.") from None
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise HeadtailError(f"No Dask scheduler answers at {scheduler}: {error}.") from None
    with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 PB"}):
        cluster = _Cluster(client, work, by_reference)
        yield Pool(cluster.map, cluster.threads)


class _Opaque:
    """Keeps Dask from taking a tuple or a function apart as if it were a task."""

    def __init__(self, content: Any) -> None:
        self.content = content


def _run(work: _Opaque, item: _Opaque) -> Any:
    _reuse_freed_memory()
    return work.content(item.content)


@cache
def _reuse_freed_memory() -> None:
    """Let a worker keep some freed memory, as much as any other process may.

    Dask has glibc return all of it at once. A worker would then spend half of its time on getting
    fresh memory for each array.
    """
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_MMAP_THRESHOLD, 32 * 2**20)
        ctypes.CDLL(None).mallopt(_TRIM_THRESHOLD, 64 * 2**20)


class _Cluster:
    def __init__(
        self, client: Any, work: Callable[[Any], Any], by_reference: Callable[[Any], Any] | None
    ) -> None:
        self.client, self.work, self.by_reference = client, work, by_reference
        self.shared = self._share()
        self.threads: int = sum(client.nthreads().values()) or 1

    def map(self, items: Iterable[Any]) -> Iterator[Any]:
        from distributed import KilledWorker

        try:
            for sent in ahead(((item, self._submit(item)) for item in items), 2 * self.threads):
                yield self._result(*sent)
        except KilledWorker:
            raise HeadtailError(_WORKERS_DIED) from None

    def _share(self) -> Any:
        """The work can be large, so it goes to each worker once, and not with each item."""
        _await_a_worker(self.client)
        return self.client.scatter(_Opaque(self.work), broadcast=True, hash=False)

    def _submit(self, item: Any) -> Any:
        self._require_scheduler()
        sent = self.by_reference(item) if self.by_reference else item
        return self.client.submit(_run, self.shared, _Opaque(sent), pure=False)

    def _result(self, item: Any, future: Any) -> Any:
        for _ in range(MOST_ATTEMPTS):
            try:
                return _awaited(self.client, future)
            except NotVisible:
                self.by_reference = None
            except CancelledError:  # Every worker that had the work has died.
                self._require_scheduler()
                if self.shared.status != "finished":
                    self.shared = self._share()
            future = self._submit(item)
        raise HeadtailError(_WORKERS_DIED)

    def _require_scheduler(self) -> None:
        if self.client.status != "running":
            raise HeadtailError("The Dask scheduler went away.")


def _awaited(client: Any, future: Any) -> Any:
    while True:
        try:
            return future.result(timeout=2)
        except TimeoutError:
            _await_a_worker(client)


def _await_a_worker(client: Any) -> None:
    try:
        client.wait_for_workers(1, timeout=WORKER_SECONDS)
    except TimeoutError:
        raise HeadtailError(
            f"The cluster has had no worker for {WORKER_SECONDS} s. Start one with `dask worker`."
        ) from None
