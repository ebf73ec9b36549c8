"""The obvious way to score lists on a wordnet: a loop over wn's own functions. Tests use it too."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import product
from pathlib import Path

import wn
import wn.similarity

from simcore.evaluation.lexicons import require_wn


@contextmanager
def installed(folder: Path, files: Sequence[Path]) -> Iterator[None]:
    """Give wn a data folder of its own, with these wordnets in it."""
    config = require_wn().config
    usual, config.data_directory = config.database_path.parent, folder
    try:
        for file in files:
            wn.add(file, progress_handler=None)
        yield
    finally:
        config.data_directory = usual


def wu_palmer(a: wn.Synset, b: wn.Synset) -> float:
    """wn's own value. Where it would pick any of several deepest hypernyms, try each of them."""
    deepest = a.lowest_common_hypernyms(b, simulate_root=True)
    if len(deepest) == 1:
        return wn.similarity.wup(a, b, simulate_root=True)

    def through(common: wn.Synset) -> float:
        steps = sum(len(one.shortest_path(common, simulate_root=True)) for one in (a, b))
        depth = common.max_depth() + 1
        return 2 * depth / (steps + 2 * depth)

    return max(map(through, deepest))


class Loop:
    def __init__(self, lexicon: str, expand: str = "", pos: str = "n") -> None:
        self.wordnet = wn.Wordnet(lexicon, expand=expand)
        # wn's own look-up prefers the exact letter case, and Headtail ignores case.
        self.words: dict[str, list[wn.Word]] = {}
        for word in self.wordnet.words(pos=pos):
            for form in word.forms():
                self.words.setdefault(form.casefold(), []).append(word)

    def senses(self, head: str, tail: str) -> list[tuple[wn.Synset, wn.Synset]]:
        sides = (
            {synset for word in self.words[side.casefold()] for synset in word.synsets()}
            for side in (head, tail)
        )
        return list(product(*sides))  # type: ignore[arg-type]

    def related(self, head: str, tail: str) -> list[float]:
        """Synonym, hypernym, hyponym, co-hyponym and the best Wu–Palmer, over all senses."""
        senses = self.senses(head, tail)
        return [
            any(a == b for a, b in senses),
            any(b in a.hypernyms() for a, b in senses),
            any(a in b.hypernyms() for a, b in senses),
            any(a != b and {*a.hypernyms()} & {*b.hypernyms()} for a, b in senses),
            max(wu_palmer(a, b) for a, b in senses),
        ]
