"""How long annotators and /health/ wait while many judgments are imported, and then deleted.

python -m benchmarks.large_import [--pairs 200000] [--annotators 5] [--into-existing]
"""

import argparse
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import polars as pl

from benchmarks.installation import Installation
from benchmarks.visitor import Visitor, under_load


def pairs_of(count: int, prefix: str) -> pl.DataFrame:
    number = pl.int_range(count).cast(pl.String)
    return pl.select(Head=pl.lit(prefix) + number, Tail=pl.lit("tail") + number)


def measure(lab: Installation, *command: object) -> None:
    """Run the command while one annotator of the study `live` answers, and a monitor asks."""
    annotator, monitor = Visitor(lab.url), Visitor(lab.url)
    (invited,) = lab.run("invite", "live", "someone")["invitations"]
    annotator.fetch(invited["path"])
    held: list[dict[str, int]] = []

    def exchange() -> None:
        answers = [{"pair": pair["id"], "sense": "good", "ease": "sure"} for pair in held[:1]]
        reply = annotator.json("/studies/live/exchange/", {"judgments": answers, "want": 5})
        held[:] = reply["pairs"]

    start = time.perf_counter()
    with ThreadPoolExecutor(1) as pool:
        work = pool.submit(lab.run, *command)
        steps = [exchange, lambda: monitor.fetch("/health/")]
        load = under_load(steps, lambda: not work.done(), pause=0.1)
        work.result()
    print(
        f"{command[0]}: {time.perf_counter() - start:.0f} s. Of {load.requests} requests, the "
        f"median took {load.median_ms:.0f} ms and the slowest {load.worst_ms:.0f} ms."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=200_000)
    parser.add_argument("--annotators", type=int, default=5)
    parser.add_argument("--into-existing", action="store_true", help="the study being labelled")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        small, large = Path(scratch, "pairs.csv"), Path(scratch, "judgments.csv")
        pairs_of(5000, "live").write_csv(small)
        names = pl.DataFrame({"Annotator": [f"rater{k}" for k in range(options.annotators)]})
        judgments = pairs_of(options.pairs, "head").join(names, how="cross")
        judgments.with_columns(Sense=pl.lit("good")).write_csv(large)
        lab = Installation(Path(scratch, "home"))
        lab.run("import_labels", "live", small)
        lab.start()
        try:
            measure(lab, "import_labels", "live" if options.into_existing else "large", large)
            if not options.into_existing:
                measure(lab, "delete", "study", "large", "--yes", "--with-judgments")
        finally:
            lab.kill()


if __name__ == "__main__":
    main()
