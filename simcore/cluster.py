"""Spreading a stream of work over this machine's threads, or over a Dask cluster's workers."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from simcore.errors import HeadtailError
from simcore.progress import ahead, in_threads

CONNECT_SECONDS = 10
WORKER_SECONDS = 60  # to wait while a cluster has no worker


class Pool(NamedTuple):
    """`map(work, items)` yields the results in order, and draws only a few items ahead."""

    map: Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]
    threads: int


@contextmanager
def pool_of(threads: int, scheduler: str | None) -> Iterator[Pool]:
    if not scheduler:
        yield Pool(partial(in_threads, threads=threads), threads)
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
        _await_a_worker(client)
        threads = sum(client.nthreads().values()) or 1
        yield Pool(partial(_on_cluster, client, threads), threads)


class _Parcel:
    """Keeps Dask from taking a tuple or a function apart as if it were a task."""

    def __init__(self, content: Any) -> None:
        self.content = content


def _keep(parcel: _Parcel) -> _Parcel:
    return parcel


def _run(work: _Parcel, item: _Parcel) -> Any:
    return work.content(item.content)


def _on_cluster(
    client: Any, threads: int, work: Callable[[Any], Any], items: Iterable[Any]
) -> Iterator[Any]:
    # `work` travels once. As a task, unlike scattered data, it outlives the workers that hold it.
    shared = client.submit(_keep, _Parcel(work), pure=False)
    futures = (client.submit(_run, shared, _Parcel(item), pure=False) for item in items)
    for future in ahead(futures, 2 * threads):
        yield _result(client, future)


def _result(client: Any, future: Any) -> Any:
    from distributed import KilledWorker

    try:
        while True:
            try:
                return future.result(timeout=2)
            except TimeoutError:
                _await_a_worker(client)
    except KilledWorker:
        raise HeadtailError("Several workers died on one task. Give them more memory.") from None
    except CancelledError:
        raise HeadtailError("The Dask scheduler went away, or dropped the job.") from None


def _await_a_worker(client: Any) -> None:
    try:
        client.wait_for_workers(1, timeout=WORKER_SECONDS)
    except TimeoutError:
        raise HeadtailError(
            f"The cluster has had no worker for {WORKER_SECONDS} s. Start one with `dask worker`."
        ) from None
