"""Spreading a stream of work over this machine's threads, or over a Dask cluster's workers."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, NamedTuple

from simcore.errors import HeadtailError
from simcore.threads import ahead, in_threads

CONNECT_SECONDS = 10
WORKER_SECONDS = 60  # to wait while a cluster has no worker
MOST_ATTEMPTS = 4
_WORKERS_DIED = "Several workers died on one task. Give them more memory."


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


class _Opaque:
    """Keeps Dask from taking a tuple or a function apart as if it were a task."""

    def __init__(self, content: Any) -> None:
        self.content = content


def _run(work: _Opaque, item: _Opaque) -> Any:
    return work.content(item.content)


def _on_cluster(
    client: Any, threads: int, work: Callable[[Any], Any], items: Iterable[Any]
) -> Iterator[Any]:
    from distributed import KilledWorker

    def share() -> Any:
        """`work` can be large, so it goes to each worker once, and not with each item."""
        _await_a_worker(client)
        return client.scatter(_Opaque(work), broadcast=True, hash=False)

    shared = share()

    def submit(item: Any) -> Any:
        return client.submit(_run, shared, _Opaque(item), pure=False)

    def result(item: Any, future: Any) -> Any:
        nonlocal shared
        for _ in range(MOST_ATTEMPTS):
            with suppress(CancelledError):  # Every worker that had `work` has died.
                return _awaited(client, future)
            if client.status != "running":
                raise HeadtailError("The Dask scheduler went away.")
            shared = shared if shared.status == "finished" else share()
            future = submit(item)
        raise HeadtailError(_WORKERS_DIED)

    try:
        for sent in ahead(((item, submit(item)) for item in items), 2 * threads):
            yield result(*sent)
    except KilledWorker:
        raise HeadtailError(_WORKERS_DIED) from None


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
