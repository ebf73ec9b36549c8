"""Counting uncompressed CoNLL-U, beside a plain Python loop that counts the same cells.

python -m benchmarks.counting FOLDER
python -m benchmarks.counting FOLDER --repeat 11 --no-peer
"""

import argparse
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.timing import Timing, best_of, peak_memory, print_table
from simcore import count_corpus

THREADS = 2
CONTEXTS = ("dependency", "sentence", "window")
NOUNS, CONTENT = {"NOUN", "PROPN"}, {"NOUN", "PROPN", "ADJ", "VERB"}
COUNT = f"import sys, simcore; simcore.count_corpus(sys.argv[1], sys.argv[2], threads={THREADS})"


def sentences(folder: Path) -> Iterator[list[list[str]]]:
    for path in sorted(folder.glob("*.conllu")):
        with path.open(encoding="utf-8") as lines:
            sentence = []
            for line in lines:
                if (fields := line.split("\t"))[0].isdigit():
                    sentence.append(fields)
                elif line == "\n" and sentence:
                    yield sentence
                    sentence = []
            if sentence:
                yield sentence


def plain_dependencies(folder: Path) -> Counter[tuple[str, str]]:
    cells: Counter[tuple[str, str]] = Counter()
    frequency: Counter[str] = Counter()
    for sentence in sentences(folder):
        for token in sentence:
            if token[3] in NOUNS:
                frequency[token[2]] += 1
            if token[3] in CONTENT and token[6] != "0":
                head = sentence[int(token[6]) - 1]
                if head[3] in NOUNS:
                    cells[head[2], f"-{token[7]}-{token[2]}"] += 1
                if token[3] in NOUNS and head[3] in CONTENT:
                    cells[token[2], f"{head[2]}-{token[7]}-"] += 1
    return cells


def plain_proximity(folder: Path, reach: int) -> dict[str, Counter[str]]:
    text = [[t[2] for t in sentence if t[3] != "PUNCT"] for sentence in sentences(folder)]
    frequency = Counter(word for sentence in text for word in sentence)
    ranked = [word for word, count in frequency.most_common() if count >= 5]
    rows: dict[str, Counter[str]] = {word: Counter() for word in ranked[50:50_050]}
    attributes = set(ranked[50:5_050])
    for sentence in text:
        for at, word in enumerate(sentence):
            if word in rows:
                near = sentence[max(0, at - reach) : at] + sentence[at + 1 : at + reach + 1]
                rows[word].update(filter(attributes.__contains__, near))
    return rows


PEERS: dict[str, Callable[[Path], object]] = {
    "dependency": plain_dependencies,
    "sentence": partial(plain_proximity, reach=10_000),
    "window": partial(plain_proximity, reach=5),
}


def time_counting(folder: Path, context: str, times: int) -> tuple[Timing, int]:
    report: dict[str, int] = {}
    count = partial(count_corpus, folder, context, threads=THREADS)
    return best_of(times, lambda: report.update(count().report)), report["tokens"]


def rows(folder: Path, options: argparse.Namespace) -> Iterator[tuple[object, ...]]:
    for context in options.contexts:
        peak = peak_memory([sys.executable, "-c", COUNT, str(folder), context])[1]
        ours, tokens = time_counting(folder, context, options.times)
        peer = None if options.no_peer else best_of(1, partial(PEERS[context], folder))
        against = (peer, peer.wall / ours.wall) if peer else ("–", "–")
        yield context, f"{tokens:,}", ours, tokens / ours.wall / 1e6, *against, peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="of uncompressed .conllu files")
    parser.add_argument("--contexts", nargs="+", choices=CONTEXTS, default=CONTEXTS)
    parser.add_argument("--repeat", type=int, default=1, help="copies of the corpus to count")
    parser.add_argument("--times", type=int, default=3)
    parser.add_argument("--no-peer", action="store_true")
    options = parser.parse_args()
    # Each copy starts with its own comment, since identical files are counted once.
    with tempfile.TemporaryDirectory(dir=options.folder.parent) as copies:
        for path in options.folder.glob("*.conllu"):
            for copy in range(options.repeat):
                text = f"# copy {copy}\n".encode() + path.read_bytes()
                Path(copies, f"{copy}.{path.name}").write_bytes(text)
        header = (
            "Context",
            "Tokens",
            "Time",
            "M tokens/s",
            "Plain loop",
            "Times as fast",
            "Peak GB",
        )
        print_table(header, rows(Path(copies), options))


if __name__ == "__main__":
    main()
