"""Reading and ranking word vectors, beside gensim and faiss.

python -m benchmarks.vectors read rank
python -m benchmarks.vectors cut large
"""

import argparse
import io
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import simcore
from benchmarks.timing import best_of, peak_memory, print_table
from simcore.vectors.files import write_vectors

WORDS, DIMENSIONS, THREADS, TOP = 50_000, 300, 2, 100
Row = tuple[object, ...]


def random_vectors(n_words: int) -> simcore.Vectors:
    """The numbers have four decimals, as in fastText's files."""
    matrix = np.random.default_rng(0).standard_normal((n_words, DIMENSIONS), np.float32) / 10
    return simcore.Vectors(matrix.round(4), [f"w{k}" for k in range(n_words)])


def read(folder: Path, times: int) -> Iterator[Row]:
    from gensim.models import KeyedVectors  # type: ignore[import-untyped]

    with (text := folder / "vectors.vec").open("wb") as stream:
        write_vectors(random_vectors(WORDS), stream)
    ours = best_of(times, lambda: simcore.read_vectors(text))
    theirs = best_of(times, lambda: KeyedVectors.load_word2vec_format(text))
    yield "Read text", ours, f"gensim, {theirs}", ours.wall / theirs.wall, "–"

    binary = folder / "vectors.bin"
    KeyedVectors.load_word2vec_format(text).save_word2vec_format(binary, binary=True)
    ours = best_of(times, lambda: simcore.read_vectors(binary))
    theirs = best_of(times, lambda: KeyedVectors.load_word2vec_format(binary, binary=True))
    yield "Read binary", ours, f"gensim, {theirs}", ours.wall / theirs.wall, "–"


def rank(folder: Path, times: int) -> Iterator[Row]:
    import faiss

    def search() -> None:
        unit = vectors.matrix.copy()
        faiss.normalize_L2(unit)
        index = faiss.IndexFlatIP(DIMENSIONS)
        index.add(unit)
        index.search(unit, TOP + 1)

    vectors = random_vectors(WORDS)
    faiss.omp_set_num_threads(THREADS)
    simcore.rank(random_vectors(10))  # This loads the compiled code.
    ours = best_of(times, lambda: simcore.rank(vectors, top=TOP, threads=THREADS))
    theirs = best_of(times, search)
    yield "Rank", ours, f"faiss, {theirs}", ours.wall / theirs.wall, "–"


def cut(folder: Path, times: int) -> Iterator[Row]:
    """Keep 50,000 words from all over a text file of 2 million, which takes 4.5 GB of disk."""
    write_vectors(random_vectors(1000), some := io.BytesIO())
    numbers = [line.partition(b" ")[2] for line in some.getvalue().splitlines()[1:]]
    with (path := folder / "large.txt").open("wb") as stream:
        stream.writelines(b"w%d %s\n" % (k, numbers[k % 1000]) for k in range(2_000_000))
    code = "simcore.read_vectors(sys.argv[1], [f'w{k}' for k in range(0, 2_000_000, 40)])"
    yield _in_own_process("Keep 50,000 of 2 million words", code, path)


def large(folder: Path, times: int) -> Iterator[Row]:
    random_vectors(200_000).save(saved := folder / "saved")
    code = "simcore.rank(simcore.Vectors.load(sys.argv[1])).save(sys.argv[1] + '-table')"
    yield _in_own_process("Rank and save 200,000 words", code, saved)


def _in_own_process(title: str, code: str, path: Path) -> Row:
    timing, peak = peak_memory([sys.executable, "-c", f"import sys, simcore; {code}", str(path)])
    return title, timing, "–", "–", peak


def main() -> None:
    parts = {part.__name__: part for part in (read, rank, cut, large)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--times", type=int, default=3)
    given = parser.parse_args()
    with TemporaryDirectory() as folder:
        rows = (row for name in given.parts for row in parts[name](Path(folder), given.times))
        print_table(["Work", "Headtail", "Peer", "Share of the peer's time", "Peak GB"], rows)


if __name__ == "__main__":
    main()
