"""From counts to the top-100 table, beside the fastest peer for a matrix of that fullness.

python -m benchmarks.ranking syntax
python -m benchmarks.ranking proximity --measures cosine dice --times 1 --peer-share 0.1
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from scipy import sparse

from benchmarks.synthetic import as_counts, matrix_of
from benchmarks.timing import Timing, best_of, peak_memory, print_table
from simcore import Counts, Table, rank
from simcore.tables.measures import MEASURES
from simcore.threads import in_threads

TOP, THREADS, BLAS_ROWS = 100, 2, 500
FULL = 0.05  # the share of filled cells past which BLAS is the faster peer
CHILD = "import sys; from benchmarks.ranking import time_ranking; time_ranking(*sys.argv[1:])"


def unit_rows(counts: Counts) -> sparse.csr_matrix:
    from sklearn.preprocessing import normalize

    return normalize(sparse.csr_matrix(counts.matrix, dtype=np.float32))


def time_sparse_peer(counts: Counts, times: int) -> Timing:
    from sparse_dot_topn import sp_matmul_topn

    def cosines() -> None:
        rows = unit_rows(counts)
        sp_matmul_topn(rows, rows.T.tocsr(), top_n=TOP + 1, sort=True, n_threads=THREADS)

    return best_of(times, cosines)


def time_blas_peer(counts: Counts, share: float) -> Timing:
    """Time a share of the blocks, which all cost the same, and scale it up to the whole."""
    from threadpoolctl import threadpool_limits

    rows = unit_rows(counts).toarray()
    firsts = range(0, len(rows), BLAS_ROWS)
    timed = firsts[: THREADS * max(1, round(share * len(firsts) / THREADS))]

    def block(first: int) -> np.ndarray:
        return np.argpartition(rows[first : first + BLAS_ROWS] @ rows.T, -TOP - 1)[:, -TOP - 1 :]

    # A block to a thread, so that the selection runs on both cores too.
    with threadpool_limits(1):
        part = best_of(1, lambda: [len(found) for found in in_threads(block, timed, THREADS)])
    return Timing(*(seconds * len(firsts) / len(timed) for seconds in part))


def time_ranking(saved: str, measure: str, times: str) -> None:
    """Runs in a process of its own, so that its peak memory is the ranking's."""
    matrix = sparse.load_npz(saved)
    # New counts each time, since they keep their column totals.
    fresh = [as_counts(matrix) for _ in range(int(times))]
    took = best_of(int(times), lambda: rank(fresh.pop(), measure, top=TOP, threads=THREADS))
    Path(saved).with_suffix(".json").write_text(json.dumps(took))


def measure_rows(
    saved: Path, measures: list[str], times: int, peer: Timing
) -> Iterator[tuple[object, ...]]:
    for name in measures:
        _, peak = peak_memory([sys.executable, "-c", CHILD, str(saved), name, str(times)])
        ours = Timing(*json.loads(saved.with_suffix(".json").read_text()))
        yield name, ours, ours.wall / peer.wall, peak


def lookup_rows(counts: Counts, folder: Path) -> Iterator[tuple[str, float]]:
    """The slowest answer, on a stored table, for the words with the most attributes."""
    counts.save(folder / "counts")
    rank(counts, "cosine", threads=THREADS).save(folder / "table")
    table = Table.load(folder / "table", Counts.load(folder / "counts"))
    words = [counts.words[row] for row in np.argsort(np.diff(counts.matrix.indptr))[-6:]]
    yield "neighbours", 1000 * max(best_of(1, partial(table.neighbours, w)).wall for w in words)
    explained = (best_of(1, partial(table.explain, words[-1], w)).wall for w in words[:-1])
    yield "explain", 1000 * max(explained)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", help="syntax, proximity, a .npz matrix, or a file of counts")
    parser.add_argument("--measures", nargs="+", choices=MEASURES, default=list(MEASURES))
    parser.add_argument("--words", type=int, help="of a synthetic matrix")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--times", type=int, default=3)
    parser.add_argument("--peer-share", type=float, default=1, help="of BLAS's blocks to time")
    parser.add_argument("--lookups", action="store_true", help="time neighbours and explain too")
    options = parser.parse_args()
    matrix = matrix_of(options.source, options.words, options.seed)
    counts = as_counts(matrix)
    print("{words:,} words, {attributes:,} attributes, {cells:,} cells\n".format(**counts.sizes))
    if matrix.nnz > FULL * matrix.shape[0] * matrix.shape[1]:
        name, peer = "float32 BLAS", time_blas_peer(counts, options.peer_share)
    else:
        name, peer = "sparse_dot_topn", time_sparse_peer(counts, options.times)
    print(f"{name}, cosine: {peer}\n")
    with tempfile.TemporaryDirectory() as folder:
        sparse.save_npz(saved := Path(folder, "counts.npz"), matrix, compressed=False)
        print_table(
            ("Measure", "Time", "Share of the peer's", "Peak GB"),
            measure_rows(saved, options.measures, options.times, peer),
        )
        if options.lookups:
            print_table(("Look-up", "Slowest, ms"), lookup_rows(counts, Path(folder)))


if __name__ == "__main__":
    main()
