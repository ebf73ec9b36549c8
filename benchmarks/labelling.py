"""Labelling: key to next pair, judgments a second, a crowd, the cost by size, and the dashboard.

python -m benchmarks.labelling [PART…] [--doccano ITS_PYTHON] [--database postgresql://…/EMPTY]
"""

import argparse
import random
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import polars as pl

from benchmarks import doccano
from benchmarks.installation import ROOT, Installation
from benchmarks.timing import best_of, print_table
from benchmarks.visitor import Load, Visitor, for_seconds, under_load

PAIRS, SECONDS, TURNS = 50_000, 10, 5
LOAD = ("Requests", "A second", "Median ms", "p95 ms", "Worst ms")

# From the key's own time stamp until the frame that shows the next pair has been drawn.
_STOPWATCH = """
window.waits = [];
addEventListener("keydown", ({timeStamp}) => {
  const before = pair.textContent;
  const look = () => pair.textContent === before || !head.textContent
    ? requestAnimationFrame(look) : setTimeout(() => waits.push(performance.now() - timeStamp));
  requestAnimationFrame(look);
}, true)"""


def make_study(site: Installation, name: str, pairs: int, judges: int = 0) -> None:
    """Import so many made-up pairs, each with so many made-up judgments."""
    k, rng = pl.int_range(pairs, eager=True).cast(pl.String), random.Random(0)
    frame = pl.DataFrame({"Head": "head" + k, "Tail": "tail" + k})
    if judges:
        frame = pl.concat(frame.with_columns(Annotator=pl.lit(f"model-{j}")) for j in range(judges))
        choices = {"Sense": ["good", "bad"], "Ease": ["sure", "unsure"], "Ms": range(500, 5000)}
        frame = frame.with_columns(
            pl.Series(c, rng.choices(v, k=len(frame))) for c, v in choices.items()
        )
    frame.write_csv(file := site.home / f"{name}.csv")
    site.run("import_labels", name, file, "--kind", "model")


@contextmanager
def serving(database: str) -> Iterator[Installation]:
    """A running server with one study, on SQLite unless a database is given."""
    with tempfile.TemporaryDirectory() as home:
        site = Installation(home, database)
        make_study(site, "usual", PAIRS)
        site.start()
        try:
            yield site
        finally:
            site.kill()


def annotators(site: Installation, study: str, number: int) -> list[Callable[[], object]]:
    """A step for each annotator, which sends one judgment as the page does."""

    def seated(path: str) -> Callable[[], object]:
        visitor, exchange = Visitor(site.url), f"/studies/{study}/exchange/"
        key = visitor.fetch(path).decode().split('data-as="')[1].split('"')[0]
        pairs = visitor.json(exchange, {"as": key, "want": 60})["pairs"]

        def step() -> None:
            answer = {"pair": pairs[0]["id"], "sense": "good", "ease": "sure", "ms": 1500}
            reply = visitor.json(exchange, {"as": key, "judgments": [answer], "want": 60})
            assert reply["saved"] == [answer["pair"]]
            pairs[:] = reply["pairs"]

        return step

    names = (f"{time.time_ns()}-{k}" for k in range(number))
    return [seated(i["path"]) for i in site.run("invite", study, *names)["invitations"]]


def keys(site: Installation, options: argparse.Namespace) -> None:
    from playwright.sync_api import sync_playwright

    def rows() -> Iterator[tuple[Any, ...]]:
        for delay in (0, 300):
            page = browser.new_page(bypass_csp=True)
            sizes: list[int] = []
            network = page.context.new_cdp_session(page)
            conditions = {
                "offline": False,
                "latency": delay,
                "downloadThroughput": -1,
                "uploadThroughput": -1,
            }
            network.send("Network.enable")
            network.send("Network.emulateNetworkConditions", conditions)
            network.on(
                "Network.loadingFinished",
                lambda event, s=sizes: s.append(event["encodedDataLength"]),
            )
            page.goto(
                site.url + site.run("invite", "usual", f"typist-{delay}")["path"],
                wait_until="networkidle",
            )
            page.keyboard.press("Enter")
            size = sum(sizes) / 1000
            page.evaluate(_STOPWATCH)
            for key in random.choices("dfjk", k=200):
                page.keyboard.press(key)
                page.wait_for_timeout(random.uniform(60, 100))
            waits = page.evaluate("waits")
            yield (
                delay,
                len(waits),
                statistics.median(waits),
                statistics.quantiles(waits, n=20)[-1],
                size,
            )

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        print_table(["Network delay ms", "Keys", "Median ms", "p95 ms", "Page kB"], rows())


def throughput(site: Installation, options: argparse.Namespace) -> None:
    """The servers take turns, so that a drift in the machine's speed affects them alike."""
    with ExitStack() as stack:
        teams = {"Headtail": annotators(site, "usual", 8)}
        if options.database:
            teams["Headtail on SQLite"] = annotators(stack.enter_context(serving("")), "usual", 8)
        if options.doccano:
            steps = stack.enter_context(doccano.annotators(options.doccano, 8, PAIRS))
            teams |= {"doccano": steps(True), "doccano, only storing": steps(False)}
        turns: dict[str, list[Load]] = {name: [] for name in teams}
        for name in list(teams) * TURNS:
            turns[name].append(under_load(teams[name], for_seconds(SECONDS / TURNS)))
    # The turns are equally long, so sorting them by their requests puts the median in the middle.
    middle = ((name, *sorted(loads)[TURNS // 2]) for name, loads in turns.items())
    print_table(["8 annotators, the median turn", *LOAD], middle)


def crowd(site: Installation, options: argparse.Namespace) -> None:
    def research() -> None:
        site.run("import_counts", "c", ROOT / "annotate/demo/counts.tsv.xz")
        site.run("rank", "t", "--counts", "c")
        site.run("import_labels", "s", ROOT / "annotate/demo/judgments.tsv", "--table", "t")
        site.run("retrain", "s")

    steps = annotators(site, "usual", 200)
    rows: list[tuple[str, Load]] = [("alone", under_load(steps, for_seconds(2 * SECONDS), 2))]
    with ThreadPoolExecutor() as pool:
        work = pool.submit(research)
        rows.append(
            ("beside a table build and a retraining", under_load(steps, lambda: not work.done(), 2))
        )
        work.result()
    print_table(["200 annotators, a pair in 2 s", *LOAD], ((name, *load) for name, load in rows))


def sizes(site: Installation, options: argparse.Namespace) -> None:
    def row(pairs: int) -> tuple[Any, ...]:
        make_study(site, f"of-{pairs}", pairs)
        turns = iter(range(300, -1, -1))
        return pairs, *under_load(annotators(site, f"of-{pairs}", 1), lambda: bool(next(turns)))

    print_table(["Pairs in the study", *LOAD], map(row, (500, PAIRS, 500_000)))


def dashboard(site: Installation, options: argparse.Namespace) -> None:
    make_study(site, "judged", PAIRS, judges=3)
    site.run("study", "judged", "--overlap", 4)
    (step,) = annotators(site, "judged", 1)
    visitor = site.researcher()
    visitor.fetch("/studies/usual/")

    def row(page: str) -> tuple[Any, ...]:
        times = []
        for _ in range(6):
            step()
            times.append(1000 * best_of(1, lambda: visitor.fetch(f"/studies/judged/{page}")).wall)
        return page or "dashboard", times[0], statistics.median(times[1:])

    print_table(
        ["150,000 judgments", "First ms", "After a new judgment ms"],
        map(row, ("", "agreement/", "adjudicate/", "pairs/")),
    )


def main() -> None:
    parts = {part.__name__: part for part in (keys, throughput, crowd, sizes, dashboard)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--doccano", type=Path, help="the Python of an environment that has it")
    parser.add_argument("--database", default="", help="an empty PostgreSQL database")
    options = parser.parse_args()
    with serving(options.database) as site:
        for name in options.parts or parts:
            parts[name](site, options)


if __name__ == "__main__":
    main()
