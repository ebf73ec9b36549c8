"""What every gold standard does: observe a table item by item, and sum the observations up."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property, reduce
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from simcore.evaluation.matching import Vocabulary
from simcore.files.store import Folder, save_folder
from simcore.similarity.table import Table

Result = dict[str, Any]
Paths = str | Path | Sequence[str | Path]
LOW_COVERAGE = 0.1


class Seen(NamedTuple):
    """The items (cues, nouns or pairs) that a table covers, ascending, with a row of values each.

    `facts` holds the coverage, and whatever else describes the match rather than the score.
    """

    items: np.ndarray
    values: np.ndarray
    facts: Result


@dataclass(eq=False, repr=False)
class Gold:
    """A subclass adds its arrays as fields. `about` gives the source and its sizes."""

    kind: ClassVar[str]
    unit: ClassVar[str]  # what coverage is a share of
    needs_lists: ClassVar[bool] = True

    words: list[str]
    about: dict[str, Any]

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self.words):,} words>"

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.words)

    def observe(self, table: Table) -> Seen:
        raise NotImplementedError

    def summarise(self, values: np.ndarray) -> Result:
        raise NotImplementedError

    def aligned(self, values: list[np.ndarray]) -> list[np.ndarray]:
        """Adjust several tables' values for the same items, before they are compared."""
        return values

    def coverage(self, matched: int, total: int, notes: Sequence[str] = ()) -> Result:
        notes = list(notes)
        if not matched or matched < LOW_COVERAGE * total:
            notes.append(
                f"Only {matched:,} of {total:,} {self.unit} matched. Are the table and the gold "
                "standard in the same language, and lemmatised alike?"
            )
        share = matched / total if total else None
        return {"coverage": share, "matched": matched, "total": total, "notes": notes}

    @property
    def parts(self) -> dict[str, Any]:
        return {f.name: getattr(self, f.name) for f in fields(self) if f.name != "about"}

    def save(self, folder: Path) -> None:
        save_folder(folder, {"kind": self.kind, "gold": self.about}, self.parts)

    @classmethod
    def load(cls, folder: Path) -> Self:
        stored = Folder(folder)
        arrays = (stored.array(field.name) for field in fields(cls)[2:])
        return cls(stored.json("words"), stored.about["gold"], *arrays)


def as_paths(paths: Paths) -> list[Path]:
    return [Path(path) for path in ([paths] if isinstance(paths, str | Path) else paths)]


def evaluate(table: Table, gold: Gold) -> Result:
    """Score a table on association norms, a wordnet, ratings or labels."""
    seen = gold.observe(table)
    return seen.facts | gold.summarise(seen.values)


def on_shared_items(gold: Gold, seen: Sequence[Seen]) -> list[Result]:
    """Score tables on the items that all of them cover, with each one's own score as `own`.

    A table that covers nothing gets no scores, and takes nothing from the others.
    """
    covered = [one.items for one in seen if len(one.items)]
    shared = reduce(np.intersect1d, covered) if covered else np.empty(0, int)
    kept = gold.aligned([one.values[np.isin(one.items, shared)] for one in seen])
    results = []
    for one, values in zip(seen, kept, strict=True):
        scores = gold.summarise(values)
        is_same = np.array_equal(values, one.values, equal_nan=True)
        own = scores if is_same else gold.summarise(one.values)
        results.append(one.facts | scores | {"own": own})
    return results
