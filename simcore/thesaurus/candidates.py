"""The pairs that a thesaurus chooses from: the tables' lists, and the vectors' neighbours."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from simcore.defaults import TOP
from simcore.features.from_vectors import most_frequent
from simcore.features.linear_algebra import MOST_CANDIDATES, centred, nearest_among
from simcore.studies.population import common_spellings
from simcore.tables.table import Table
from simcore.vectors.matrix import Vectors


def listed_pairs(tables: Sequence[Table], max_rank: int = TOP) -> list[pl.DataFrame]:
    """Return each table's head, tail and rank. Words go by their rows in the first table.

    Words that the first table lacks are left out, since a model's variables come from that table.
    """
    spellings = common_spellings(tables)
    rows = {word: row for row, word in reversed(list(enumerate(spellings[0])))}
    found = []
    for table, words in zip(tables, spellings, strict=True):
        in_first = np.array([rows.get(word, -1) for word in words], np.int64)
        if table is tables[0]:
            in_first = np.arange(len(words))
        heads, tails, ranks = table.lists.pairs(max_rank)
        found.append(_pairs(in_first[heads], in_first[tails], ranks))
    return found


def neighbour_pairs(table: Table, vectors: Vectors) -> pl.DataFrame:
    """Return head, tail and rank for each word's nearest neighbours among the table's words."""
    rows, by_frequency = vectors.rows_of(table.words), most_frequent(table)
    known = by_frequency[rows[by_frequency] >= 0]
    if len(known) < 2:
        return _pairs(*np.empty((3, 0), np.int64))
    may_be_tails = np.arange(min(len(known), MOST_CANDIDATES))
    nearest, _ = nearest_among(centred(vectors.matrix[rows[known]]), may_be_tails, len(known))
    heads, places = np.nonzero(nearest >= 0)
    return _pairs(known[heads], known[nearest[heads, places]], places + 1)


def _pairs(heads: np.ndarray, tails: np.ndarray, ranks: np.ndarray) -> pl.DataFrame:
    pairs = pl.DataFrame({"head": heads, "tail": tails, "rank": ranks}).cast(pl.Int32)
    head, tail = pl.col("head"), pl.col("tail")
    return pairs.filter(head >= 0, tail >= 0, head != tail)
