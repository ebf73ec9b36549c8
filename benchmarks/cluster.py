"""Two one-thread Dask workers on loopback, beside two local threads.

python -m benchmarks.cluster proximity --corpus FOLDER
"""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from distributed import LocalCluster

from benchmarks.synthetic import as_counts, matrix_of
from benchmarks.timing import best_of, print_table
from simcore import count_corpus, rank


def rows(jobs: dict[str, Callable[..., object]], times: int) -> Iterator[tuple[object, ...]]:
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        memory_limit=0,
    ) as cluster:
        for name, job in jobs.items():
            here = best_of(times, partial(job, threads=2))
            there = best_of(times, partial(job, threads=2, scheduler=cluster.scheduler_address))
            yield name, here, f"{there.wall:.3g} s", there.wall / here.wall


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", help="syntax, proximity, a .npz matrix, or a file of counts")
    parser.add_argument("--measure", default="cosine")
    parser.add_argument("--corpus", type=Path, help="time its dependency counts too")
    parser.add_argument("--times", type=int, default=1)
    options = parser.parse_args()
    jobs: dict[str, Callable[..., object]] = {
        f"rank, {options.measure}": partial(
            rank, as_counts(matrix_of(options.source)), options.measure
        )
    }
    if options.corpus:
        jobs["count"] = partial(count_corpus, options.corpus)
    print_table(("Job", "Two threads", "Two workers", "Ratio"), rows(jobs, options.times))


if __name__ == "__main__":
    main()
