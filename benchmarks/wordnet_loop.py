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


class Loop:
    def __init__(self, lexicon: str, expand: str = "") -> None:
        self.wordnet = wn.Wordnet(lexicon, expand=expand)
        # wn's own look-up prefers the exact letter case, and Headtail ignores case.
        self.nouns: dict[str, list[wn.Word]] = {}
        for word in self.wordnet.words(pos="n"):
            for form in word.forms():
                self.nouns.setdefault(form.casefold(), []).append(word)

    def senses(self, head: str, tail: str) -> list[tuple[wn.Synset, wn.Synset]]:
        sides = (
            {synset for word in self.nouns[noun.casefold()] for synset in word.synsets()}
            for noun in (head, tail)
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
            max(wn.similarity.wup(a, b, simulate_root=True) for a, b in senses),
        ]

    def is_tied(self, head: str, tail: str) -> bool:
        """Of several deepest common hypernyms, wn takes whichever a set yields first."""
        senses = self.senses(head, tail)
        return any(len(a.lowest_common_hypernyms(b, simulate_root=True)) > 1 for a, b in senses)
