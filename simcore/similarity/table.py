"""A table: each head's ranked tails."""

from collections.abc import Iterable
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from simcore.counting.counts import Counts
from simcore.errors import HeadtailError, quoted
from simcore.files.store import Folder, save_folder
from simcore.similarity import variables
from simcore.similarity.variables import Explanation
from simcore.words import normal

if TYPE_CHECKING:
    import pandas as pd


MOST_ENTRIES = 200_000_000  # words × top


class Neighbour(NamedTuple):
    tail: str
    rank: int
    score: float


class Table:
    """`tails` and `scores` have a row for each of `words`, best first.

    Tails are row numbers; past the end of a list they are -1 and the scores NaN. Where the table
    has `counts`, its words begin with theirs, in the same order.
    """

    def __init__(
        self,
        words: list[str],
        tails: np.ndarray,
        scores: np.ndarray,
        recipe: dict[str, Any],
        counts: Counts | None = None,
    ) -> None:
        self.words, self.tails, self.scores = words, tails, scores
        self.recipe, self.counts = recipe, counts

    def __repr__(self) -> str:
        return "<Table: {words:,} words, {pairs:,} pairs>".format(**self.sizes)

    @cached_property
    def rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    @property
    def sizes(self) -> dict[str, int]:
        lengths = (self.tails >= 0).sum(axis=1)
        return {
            "words": len(self.words),
            "pairs": int(lengths.sum()),
            "short_lists": int((lengths < self.tails.shape[1]).sum()),
            "empty_lists": int((lengths == 0).sum()),
        }

    def row(self, word: str) -> int:
        """Return a word's row, or refuse it with the nearest spellings."""
        if (row := self.rows.get(normal(word))) is not None:
            return row
        near = ", ".join(self.spelt_like(word))
        hint = f" Did you mean {near}?" if near else ""
        raise HeadtailError(f"The table has no word {quoted(word)}.{hint}")

    def spelt_like(self, word: str, most: int = 5) -> list[str]:
        """Return words that differ in case or compound marks, or else by a slip of the pen."""

        def bare(text: str) -> str:
            return text.casefold().replace("#", "").replace("|", "")

        wanted = bare(normal(word))
        alike = [known for known in self.words if bare(known[:1]) == wanted[:1]]
        same = [known for known in alike if bare(known) == wanted]
        return same[:most] or get_close_matches(wanted[:100], alike, most, cutoff=0.75)

    def neighbours(self, word: str) -> list[Neighbour]:
        row = self.row(word)
        listed = zip(self.tails[row].tolist(), self.scores[row].tolist(), strict=True)
        return [
            Neighbour(self.words[tail], rank, score)
            for rank, (tail, score) in enumerate(listed, 1)
            if tail >= 0
        ]

    def variables(self, pairs: Iterable[tuple[str, str]]) -> "pd.DataFrame":
        """Return a frame with a row for each (head, tail): Head, Tail and the variables."""
        import pandas as pd

        rows = np.array([(self.row(h), self.row(t)) for h, t in pairs], np.int64).reshape(-1, 2)
        heads, tails = ([self.words[row] for row in side] for side in rows.T)
        return pd.DataFrame({"Head": heads, "Tail": tails, **variables.of_pairs(self, *rows.T)})

    def explain(self, head: str, tail: str) -> Explanation:
        return variables.explain(self, self.row(head), self.row(tail))

    def save(self, folder: Path) -> None:
        parts = {"words": self.words, "tails": self.tails, "scores": self.scores}
        save_folder(folder, {"recipe": self.recipe}, parts)

    @classmethod
    def load(cls, folder: Path, counts: Counts | None = None) -> Self:
        stored = Folder(folder)
        tails, scores = stored.array("tails"), stored.array("scores")
        return cls(stored.json("words"), tails, scores, stored.about["recipe"], counts)
