"""Evaluating a table of the thesis's size, through the library, the commands and the pages.

    python -m benchmarks.evaluation WORDNET.xml [LENDER.xml] [--sample 300]

The counts are synthetic. Their words are the wordnet's nouns with the most senses, which cost the
most. The norms have the size of USF's, and the ratings that of MEN. The loop over wn's functions
would take long, so it gets a random sample of the pairs, and its time is scaled up.
"""

import argparse
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from urllib.parse import urlencode

import numpy as np

import simcore
from benchmarks.installation import Installation
from benchmarks.synthetic import synthetic_matrix
from benchmarks.timing import best_of, print_table
from benchmarks.wordnet_loop import Loop, installed
from simcore.counts.files import counts_frame
from simcore.evaluation.wordnet import KS, Wordnet
from simcore.files.export import save_frame

Row = tuple[object, ...]


def counts_over(wordnet: Wordnet) -> simcore.Counts:
    matrix = synthetic_matrix("syntax")
    n_senses = np.diff(wordnet.sense_starts)[wordnet.spans["noun"]]
    most_senses = np.argsort(-n_senses, kind="stable")[: matrix.shape[0]]
    words = [wordnet.words[number] for number in most_senses]
    attributes = [f"-amod-word{k}" for k in range(matrix.shape[1])]
    return simcore.Counts(matrix[: len(words)], words, attributes)


def write_golds(words: list[str], folder: Path) -> tuple[Path, Path]:
    rng, norms, ratings = np.random.default_rng(0), folder / "norms.tsv", folder / "ratings.tsv"
    given = zip(rng.choice(words[:5018], 72_176), rng.choice(words, 72_176), strict=True)
    norms.write_text("cue\tresponse\n" + "".join(f"{a}\t{b}\n" for a, b in given), "utf-8")
    rated = (f"{a}\t{b}\t{rng.integers(51)}\n" for a, b in rng.choice(words, (3000, 2)))
    ratings.write_text("word1\tword2\tscore\n" + "".join(rated), "utf-8")
    return norms, ratings


def beside_wn(table: simcore.Table, wordnet: Wordnet, sample: int) -> Iterator[Row]:
    loop = Loop(wordnet.about["lexicon"], " ".join(wordnet.about["borrows_from"] or ()))
    pairs = [(head, n.tail) for head in table.words for n in table.neighbours(head)[: max(KS)]]
    drawn = [pairs[at] for at in np.random.default_rng(0).permutation(len(pairs))[:sample]]
    start = time.process_time()
    theirs = np.array([loop.related(*pair) for pair in drawn], float)
    scaled = (time.process_time() - start) * len(pairs) / len(drawn)
    ours = wordnet.related(*map(wordnet.vocabulary.numbers, zip(*drawn, strict=True)))
    other = np.flatnonzero(~np.isclose(ours, theirs).all(axis=1))
    own = best_of(2, lambda: simcore.evaluate(table, wordnet)).cpu
    yield f"CPU s for {len(pairs):,} pairs: Headtail, with intervals", own
    yield f"CPU s: the loop over wn, scaled up from {len(drawn):,} pairs", f"{scaled:,.0f}"
    yield "Sampled pairs whose relations differ", int((ours != theirs)[:, :4].any(axis=1).sum())
    yield "Sampled pairs with any other value", len(other)


def interfaces(counts: simcore.Counts, golds: list[object], folder: Path) -> Iterator[Row]:
    site = Installation(folder / "home")
    save_frame(counts_frame(counts), folder / "counts.parquet")
    site.run("import_counts", "c", folder / "counts.parquet")
    site.run("rank", "a", "--counts", "c")
    site.run("rank", "b", "--counts", "c", "--measure", "cosine")
    commands: dict[str, list[object]] = {
        "evaluate on all three, reading the files": ["evaluate", "a", *golds],
        "evaluate on all three again": ["evaluate", "b", *golds],
        "sweep of 6 tables on all three": ["sweep", "s", "--counts", "c", *golds],
        "compare": ["compare", "a", "b", "--word", counts.words[0]],
    }
    for title, command in commands.items():
        yield title, f"{best_of(1, partial(site.run, *command)).wall:.2f} s", ""
    word = urlencode({"word": counts.words[0]})
    pair = urlencode({"head": counts.words[0], "tail": counts.words[1]})
    site.start()
    try:
        visitor = site.researcher()
        for page in (
            *(f"tables/a/word/?{word}", f"tables/a/pair/?{pair}", "tables/a/audit/"),
            *("golds/", "tables/a/evaluate/", "tables/a/", "tables/b/", "tables/a/compare/"),
            *("counts/c/pictures/", "counts/c/pictures/frequency.svg"),
            *("counts/c/pictures/words.svg", "new/sweep/", "sweeps/s/", "sweeps/s/plot-0-0-0.svg"),
        ):
            times = (best_of(n, partial(visitor.fetch, f"/{page}")).wall for n in (1, 5))
            yield page, *(f"{1000 * seconds:.0f} ms" for seconds in times)
    finally:
        site.kill()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--sample", type=int, default=300, help="0 leaves the loop out")
    given = parser.parse_args()
    wordnet = simcore.read_wordnet(given.files)
    table = simcore.rank(counts := counts_over(wordnet))
    with tempfile.TemporaryDirectory() as name:
        norms, ratings = write_golds(table.words, folder := Path(name))
        golds = (simcore.read_associations(norms), simcore.read_ratings(ratings), wordnet)
        print_table(
            [f"simcore.evaluate, {len(table.words):,} heads", "First", "Again"],
            (
                (gold.kind, *(best_of(n, partial(simcore.evaluate, table, gold)) for n in (1, 2)))
                for gold in golds
            ),
        )
        if given.sample:
            with installed(folder / "wn", given.files[::-1]):
                print_table(["Beside wn", ""], beside_wn(table, wordnet, given.sample))
        options = ["--associations", norms, "--ratings", ratings, "--wordnet", *given.files]
        print_table(["Command or page", "First", "Again"], interfaces(counts, options, folder))


if __name__ == "__main__":
    main()
