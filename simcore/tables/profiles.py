"""What stands out about one word, and about one pair."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from simcore.counts.matrix import Counts
from simcore.tables.table import Table
from simcore.tables.variables import Shared
from simcore.tables.weights import Cells, ppmi

CARRIES = 0.5  # An attribute with over this share of the contributions carries the similarity.


class Attribute(NamedTuple):
    name: str
    tokens: float
    strength: float  # as a share of the word's strongest


def strongest(
    counts: Counts, row: int, most: int, without: Collection[str] = ()
) -> list[Attribute]:
    """A word's attributes by count × ppmi, which favours those both frequent and telling."""
    cells = Cells(counts, np.array([row]))
    strength = cells.count * ppmi(cells)
    found: list[Attribute] = []
    for cell in np.lexsort((-cells.count, -strength)):
        if len(found) == most:
            break
        if (name := counts.attributes_at([cells.matrix.indices[cell]])[0]) not in without:
            found.append(Attribute(name, cells.count[cell], strength[cell] / (strength.max() or 1)))
    return found


class Lister(NamedTuple):
    head: str
    rank: int


def listed_by(table: Table, row: int, top: int | None = None) -> list[Lister]:
    """The heads that have the word among their first `top` tails, those that rank it best first."""
    heads, ranks = table.lists.heads_of(row)
    found = (
        Lister(table.words[head], rank)
        for head, rank in zip(heads.tolist(), ranks.tolist(), strict=True)
        if top is None or rank <= top
    )
    return sorted(found, key=lambda lister: (lister.rank, lister.head))


def shares(shared: list[Shared]) -> list[float]:
    """Each shared attribute's part in the similarity. Under `pmi` a term can count against it."""
    sizes = [abs(attribute.contribution or 0) for attribute in shared]
    total = sum(sizes) or 1
    return [size / total for size in sizes]


def carrier(shared: list[Shared]) -> tuple[str, float] | None:
    """The one attribute that carries a pair's similarity, if there is one, and its share."""
    first = shares(shared)[0] if shared else 0
    return (shared[0].attribute, first) if first > CARRIES else None
