"""Every feature through each interface that has it, and then every page.

python -m benchmarks.features [demo] [thesis] [tenfold] [hundredfold]

demo and thesis have a study of 500 pairs, on the demo's counts and on synthetic ones of the
thesis's size. The other two have 5,000 and 50,000 pairs on the latter. The corpus has a two-word
sentence for each count. The vectors, the gold standards and the three judgments of each pair are
made up.
"""

import contextlib
import os
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

import simcore
from annotate.limits import MOST_API_ITEMS
from benchmarks.evaluation import write_golds
from benchmarks.installation import ROOT, Installation
from benchmarks.researcher import Researcher
from benchmarks.synthetic import as_counts, synthetic_matrix
from benchmarks.timing import peak_memory, print_table
from simcore.counts.files import counts_frame
from simcore.vectors.files import write_vectors

PAIRS = {"demo": 500, "thesis": 500, "tenfold": 5_000, "hundredfold": 50_000}
LIBRARY = """
import pathlib, simcore, time
counts = simcore.Counts.load(pathlib.Path("counts"))
table = simcore.Table.load(pathlib.Path("table"), counts)
{}
start = time.perf_counter()
{}
pathlib.Path("seconds").write_text(str(time.perf_counter() - start))
"""
STUDY = "study = simcore.read_judgments('judgments.tsv')\n"
RUN = STUDY + "run = simcore.train_model(study, table)\n"


class Feature(NamedTuple):
    """The commands make the work named "main", which all later features use.

    Only the last line of `library` is timed. `Researcher` explains `page` and `api`.
    """

    command: str
    library: str = ""
    page: str = ""
    api: str = ""


def table_features(head: str, tail: str) -> dict[str, Feature]:
    return {
        "count": Feature(
            "count main corpus.conllu --min-frequency 1",
            "simcore.count_corpus('corpus.conllu', min_frequency=1)",
            "/new/corpus/ name=a&paths=@corpus.conllu&context=dependency&min_frequency=1",
        ),
        "rank": Feature(
            "rank main --counts main",
            "simcore.rank(counts)",
            "/counts/main/rank/ name=a&measure=radius&top=100",
        ),
        "neighbours": Feature(
            f"neighbours main {head}",
            f"table.neighbours('{head}')",
            f"/tables/main/word/?word={head}",
            f"/tables/main/neighbours?word={head}",
        ),
        "explain": Feature(
            f"explain main {head} {tail}",
            f"table.explain('{head}', '{tail}')",
            f"/tables/main/pair/?head={head}&tail={tail}",
        ),
        "export counts": Feature(
            "export counts main --out counts.tsv",
            page="/counts/main/export.tsv",
            api="/counts/main/export.tsv",
        ),
        "import_counts": Feature(
            "import_counts b counts.tsv",
            "simcore.read_counts('counts.tsv')",
            "/new/counts/ name=c&path=@counts.tsv",
        ),
        "export table": Feature(
            "export table main --out table.tsv",
            page="/tables/main/export.tsv",
            api="/tables/main/export.tsv",
        ),
        "import_table": Feature(
            "import_table b table.tsv",
            "simcore.read_table('table.tsv')",
            "/new/table/ name=c&path=@table.tsv",
        ),
        "import_vectors": Feature(
            "import_vectors main words.vec",
            "simcore.read_vectors('words.vec')",
            "/new/vectors/ name=a&path=@words.vec",
        ),
        "rank --vectors": Feature(
            "rank dense --vectors main",
            "vectors = simcore.read_vectors('words.vec')\nsimcore.rank(vectors)",
            "/vectors/main/rank/ name=dense-too&top=100",
        ),
        "pictures": Feature(
            "pictures main", "simcore.deciles(counts)", "/counts/main/pictures/frequency.svg"
        ),
        "evaluate": Feature(
            "evaluate main --associations main.tsv",
            "simcore.evaluate(table, simcore.read_associations('main.tsv'))",
            "/tables/a/evaluate/ golds=main",
        ),
        "compare": Feature(
            f"compare main a --word {head}",
            f"simcore.compare({{'a': table, 'b': table}}, '{head}')",
            f"/tables/main/compare/?others=a&word={head}&top=20",
        ),
        "sweep": Feature(
            "sweep main --counts main --measures cosine --weights ppmi --ratings ratings.tsv",
            "simcore.sweep(simcore.grid({'c': {}}, ['cosine'], ['ppmi']), {'c': counts},"
            " {'g': simcore.read_ratings('ratings.tsv')})",
            "/new/sweep/ name=a&counts=main&measures=cosine&weights=ppmi&golds=ratings",
        ),
    }


def study_features(pairs: int) -> dict[str, Feature]:
    study, train, test = "/studies/main", pairs * 4 // 5, pairs // 5
    return {
        "sample": Feature(
            f"sample b --table main --train {train} --test {test}",
            f"simcore.sample(table, {train}, {test})",
            f"/tables/main/sample/ name=c&train={train}&test={test}"
            "&overlap=1&overlap_share=1&max_rank=20&names=auto&seed=0",
            f'POST /tables/main/sample {{"name": "d", "train": {train}, "test": {test}}}',
        ),
        "import_labels": Feature(
            "import_labels main judgments.tsv --table main",
            "simcore.read_judgments('judgments.tsv')",
            "/new/study/ name=a&path=@judgments.tsv",
            "POST /studies/d/judgments @judgments.json",
        ),
        "invite": Feature(
            "invite main first",
            page=f"{study}/annotators/ do=invite&names=second",
            api=f'POST {study}/invitations {{"names": ["third"]}}',
        ),
        "study": Feature("study main", page=f"{study}/", api=f"{study}/progress"),
        "agreement": Feature(
            "agreement main",
            STUDY + "simcore.measure_agreement(study)",
            f"{study}/agreement/",
            f"{study}/agreement",
        ),
        "first retrain": Feature("retrain main", STUDY + "simcore.train_model(study, table)"),
        "retrain": Feature(
            "retrain main",
            RUN + "simcore.train_model(study, table)",
            f"{study}/retrain/ ",
            f"POST {study}/retrain",
        ),
        "precision": Feature(
            "precision main",
            RUN + "simcore.table_precision(study, table)",
            f"{study}/precision/ ",
            f"POST {study}/precision",
        ),
        # A run's thesaurus is built only once, so each interface takes another run.
        "thesaurus": Feature(
            "thesaurus main",
            RUN + "simcore.thesaurus_of(run)",
            f"{study}/thesaurus/build/?run=2 ",
            f'POST {study}/thesaurus {{"run": 3}}',
        ),
        "export thesaurus": Feature(
            "export thesaurus main --out out.tsv",
            page=f"{study}/export/ do=thesaurus&format=table&ending=tsv&threshold=0.5&top=10",
            api=f"POST {study}/export/thesaurus",
        ),
        **{
            f"export {what}": Feature(
                f"export {what} main --out out.tsv", "", *[f"{study}/export/{what}.tsv"] * 2
            )
            for what in ("labels", "judgments", "rates")
        },
        "export predictions": Feature(
            "export predictions main --out out.tsv",
            page=f"{study}/export/ do=predictions&threshold=0.5&ending=tsv&max_rank=20",
            api=f"POST {study}/export/predictions",
        ),
        "export bundle": Feature(
            "export bundle main --out out.zip",
            page=f"{study}/export/ do=bundle",
            api=f"POST {study}/export/bundle",
        ),
        "extend --least-sure": Feature(
            "extend main --train 50 --least-sure", page=f"{study}/runs/3/ train=50"
        ),
        "backup": Feature("backup backup.zip"),
        "delete": Feature("delete study b --yes"),
        "--help": Feature("--help"),
    }


def write_inputs(size: str) -> tuple[str, str]:
    """Write the files that the features read. Return the two words with the most attributes."""
    demo = ROOT / "annotate/demo/counts.tsv.xz"
    counts = simcore.read_counts(demo) if size == "demo" else as_counts(synthetic_matrix("syntax"))
    sentence = "1\t{}\t_\tADJ\t_\t_\t2\tamod\t_\t_\n2\t{}\t_\tNOUN\t_\t_\t0\troot\t_\t_\n"
    repeated = pl.format(sentence, "attribute", "word").repeat_by(pl.col("count").cast(int))
    sentences = counts_frame(counts).select(repeated.explode().shuffle(0))
    sentences.write_csv("corpus.conllu", include_header=False, quote_style="never")
    counts.save(Path("counts"))
    (table := simcore.rank(counts)).save(Path("table"))
    write_golds(counts.words, Path())[0].rename("main.tsv")
    points = np.random.default_rng(0).normal(size=(len(counts.words), 300))
    with Path("words.vec").open("wb") as file:
        write_vectors(simcore.Vectors(points, counts.words), file)

    pairs = simcore.sample(table, PAIRS[size] * 4 // 5, PAIRS[size] // 5)
    rng, closeness = np.random.default_rng(0), 1 - pairs["Rank"].to_numpy() / 21
    judgments = (
        pairs.select("Head", "Tail", "Split").with_columns(
            Sense=np.where(closeness + rng.normal(0, 0.3, len(pairs)) > 0.5, "good", "bad"),
            Ease=rng.choice(["sure", "sure", "unsure"], len(pairs)),
            Annotator=pl.lit(f"model-{k}"),
            Kind=pl.lit("model"),
        )
        for k in range(3)
    )
    (rows := pl.concat(judgments)).write_csv("judgments.tsv", separator="\t")
    items = rows.drop("Split").head(MOST_API_ITEMS).write_json()
    Path("judgments.json").write_text(f'{{"judgments": {items}}}', encoding="utf-8")
    head, tail = np.argsort(-np.diff(counts.matrix.indptr))[:2]
    return counts.words[head], counts.words[tail]


def in_library(lines: str) -> tuple[float, float]:
    before, _, timed = lines.rpartition("\n")
    peak = peak_memory([sys.executable, "-c", LIBRARY.format(before, timed)])[1]
    return float(Path("seconds").read_text()), peak


def costs(feature: Feature, site: Installation, researcher: Researcher) -> Iterator[str]:
    took, peak = peak_memory([*site.program, *feature.command.split()])
    found = (
        (took.wall, peak),
        feature.library and in_library(feature.library),
        feature.page and researcher.cost(partial(researcher.page, feature.page)),
        feature.api and researcher.cost(partial(researcher.api, feature.api)),
    )
    return ("{:.2f} s, {:.1f} GB".format(*cost) if cost else "" for cost in found)


def measure(size: str) -> None:
    head, tail = write_inputs(size)
    site = Installation(Path("home").resolve())
    os.environ.update(site.environment)
    features = table_features(head, tail) | study_features(PAIRS[size])
    site.start()
    try:
        researcher = Researcher(site)
        print_table(
            [size, "Command", "Library", "Page", "API"],
            ((name, *costs(feature, site, researcher)) for name, feature in features.items()),
        )
        site.kill()
        site.start()
        starts = ["/", *(features[name].page for name in ("neighbours", "explain", "compare"))]
        starts += ["/studies/main/runs/compare/?first=1&second=2"]
        pages = Researcher(site).crawl(starts, "main")
        print_table([f"{size}, after a restart", "First ms", "Again ms"], pages)
    finally:
        site.kill()


def main() -> None:
    sizes = sys.argv[1:] or ["demo", "thesis", "tenfold"]
    if not {*sizes} <= PAIRS.keys():
        sys.exit(__doc__)
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            measure(size)


if __name__ == "__main__":
    main()
