"""Piitulainen's first look at a table: random words of similar frequency, with their neighbours."""

from typing import NamedTuple

import numpy as np

from simcore.errors import HeadtailError
from simcore.tables.profiles import listed_by
from simcore.tables.table import Table

WORDS, TOP = 30, 3


class Audited(NamedTuple):
    word: str
    frequency: float | None
    tails: list[str]  # its top three
    heads: list[str]  # the words that have it among their top three


def audit(table: Table, decile: int = 9, seed: int = 0) -> list[Audited]:
    """Draw from a tenth of the words (the 10th is the most frequent), or without counts all."""
    if not 1 <= decile <= 10:
        raise HeadtailError("A decile is a number from 1 to 10.")
    rows = np.arange(len(table.words))
    if counts := table.counts:
        rows = np.array_split(np.argsort(counts.frequency, kind="stable"), 10)[decile - 1]
    drawn = np.random.default_rng(seed).permutation(rows)[:WORDS]
    return sorted(
        Audited(
            table.words[row],
            float(counts.frequency[row]) if counts else None,
            [neighbour.tail for neighbour in table.neighbours(table.words[row])[:TOP]],
            [lister.head for lister in listed_by(table, row, TOP)],
        )
        for row in drawn
    )
