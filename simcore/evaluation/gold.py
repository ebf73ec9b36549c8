"""What every gold standard does: observe a table item by item, and sum the observations up."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property, reduce
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from simcore.evaluation.kinds import GOLD_KINDS
from simcore.evaluation.matching import WordMatcher
from simcore.evaluation.results import Evaluation, Match
from simcore.evaluation.scores import Scores
from simcore.files.store import Folder, save_folder
from simcore.tables.table import Table

LOW_COVERAGE = 0.1


class Seen(NamedTuple):
    """The items (cues, heads or pairs) that a table covers, ascending, with their values."""

    items: np.ndarray
    values: np.ndarray
    match: Match


@dataclass(eq=False, repr=False)
class Gold:
    """A subclass adds its arrays as fields. `about` gives the source and its sizes."""

    kind: ClassVar[str]
    needs_lists: ClassVar[bool] = True

    words: list[str]
    about: dict[str, Any]

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self.words):,} words>"

    @cached_property
    def vocabulary(self) -> WordMatcher:
        return WordMatcher(self.words)

    def observe(self, table: Table, part_of_speech: str | None = None) -> Seen:
        """Score each item that the table covers. Only wordnets use `part_of_speech`."""
        raise NotImplementedError

    def summarise(self, values: np.ndarray) -> Scores:
        """Turn the items' values into figures with intervals."""
        raise NotImplementedError

    def aligned(self, values: list[np.ndarray]) -> list[np.ndarray]:
        """Adjust several tables' values for the same items, before they are compared."""
        return values

    def coverage(self, matched: int, total: int, notes: Sequence[str], **details: Any) -> Match:
        notes = [self.about["note"], *notes] if "note" in self.about else list(notes)
        if not matched or matched < LOW_COVERAGE * total:
            notes.insert(
                0,
                f"Only {matched:,} of {total:,} {GOLD_KINDS[self.kind].unit} matched. Are the "
                "table and the gold standard in the same language, and lemmatised in the same way?",
            )
        return Match(matched / total if total else None, matched, total, notes, **details)

    @property
    def parts(self) -> dict[str, Any]:
        return {f.name: getattr(self, f.name) for f in fields(self) if f.name != "about"}

    def save(self, folder: Path | str) -> None:
        save_folder(folder, {"kind": self.kind, "gold": self.about}, self.parts)

    @classmethod
    def load(cls, folder: Path | str) -> Self:
        stored = Folder(folder)
        arrays = (stored.array(field.name) for field in fields(cls)[2:])
        return cls(stored.json("words"), stored.about["gold"], *arrays)


def evaluate(table: Table, gold: Gold, part_of_speech: str | None = None) -> Evaluation:
    r"""Score a table on association norms, a wordnet, ratings or labels.

    Parameters
    ----------
    table : Table
        The table to score.
    gold : Gold
        From `read_associations`, `read_wordnet`, `read_ratings` or `labels_as_gold`. Each of them
        says how its scores are defined.
    part_of_speech : str, optional
        On a wordnet, score all words as this: noun, verb, adjective or adverb. By default each
        word's own part of speech decides.

    Returns
    -------
    Evaluation
        The coverage in `match` and the scores in `scores`. The fields of both are also its keys.

    Notes
    -----
    Intervals are 95% percentile bootstrap intervals, from 1,000 resamples of the cues, heads or
    pairs.

    Examples
    --------
    >>> _ = Path("pets.csv").write_text("head,tail,sim\ncat,dog,0.9\ncat,car,0.2")
    >>> table = simcore.read_table("pets.csv")
    >>> _ = Path("rated.csv").write_text("cat,dog,9\ncat,car,1")
    >>> result = simcore.evaluate(table, simcore.read_ratings("rated.csv"))
    >>> result.match.coverage, result.scores.spearman, result["n"]
    (1.0, 1.0, 2)
    """
    seen = gold.observe(table, part_of_speech)
    return Evaluation(seen.match, gold.summarise(seen.values))


def on_shared_items(gold: Gold, seen: Sequence[Seen]) -> list[Evaluation]:
    """Score tables on the items that all of them cover, with each one's own score as `own`.

    A table that covers no item is left out: it gets no scores, and does not limit the others.
    """
    covered = [one.items for one in seen if len(one.items)]
    shared = reduce(np.intersect1d, covered) if covered else np.empty(0, int)
    kept = gold.aligned([one.values[np.isin(one.items, shared)] for one in seen])
    results = []
    for one, values in zip(seen, kept, strict=True):
        scores = gold.summarise(values)
        is_same = np.array_equal(values, one.values, equal_nan=True)
        own = scores if is_same else gold.summarise(one.values)
        results.append(Evaluation(one.match, scores, own))
    return results
