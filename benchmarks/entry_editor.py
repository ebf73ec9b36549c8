"""The entry editor: the time from a key press until the next entry is drawn, on the demo.

python -m benchmarks.entry_editor
"""

import shutil
import tempfile
from collections.abc import Iterator

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.installation import ROOT, Installation

MOVES = 40
PAUSES = {"after a second's reading": 1000, "without a pause": 0}  # in milliseconds
_SIGN_IN = (
    "from annotate.services.accounts import *; print(one_time_path(first_researcher(), 'demo'))"
)
_TIMED_MOVE = """() => new Promise((done) => {
  const began = performance.now();
  new MutationObserver((_, observer) => {
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => done(performance.now() - began)));
  }).observe(document.getElementById("entry"), { childList: true });
  document.body.dispatchEvent(new KeyboardEvent("keydown", { code: "ArrowRight", bubbles: true }));
})"""


def prepare(headtail: Installation) -> None:
    demo = ROOT / "annotate/demo"
    headtail.run("import_counts", "demo", demo / "counts.tsv.xz")
    headtail.run("rank", "demo", "--counts", "demo")
    headtail.run("import_labels", "demo", demo / "judgments.tsv", "--table", "demo")
    headtail.run("retrain", "demo")
    headtail.run("export", "thesaurus", "demo", "--out", headtail.home / "thesaurus.tsv")


def milliseconds(headtail: Installation) -> Iterator[tuple[str, list[float]]]:
    """Move through the most frequent words, which have the most contexts to compare."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(base_url=headtail.url)
        page.goto(headtail.attempt("shell", "-v0", "-c", _SIGN_IN).stdout.strip())
        page.goto("/studies/demo/thesaurus/correct/")
        for name, pause in PAUSES.items():
            times = []
            for _ in range(MOVES):
                page.wait_for_timeout(pause)
                times.append(page.evaluate(_TIMED_MOVE))
            yield name, times


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        prepare(headtail := Installation(home))
        headtail.start()
        try:
            for name, times in milliseconds(headtail):
                median, slow = np.percentile(times, [50, 95])
                print(f"Next entry {name}: median {median:.0f} ms, 95th percentile {slow:.0f} ms")
        finally:
            headtail.kill()


if __name__ == "__main__":
    main()
