"""The pairs that a thesaurus chooses from: the tables' lists, and the vectors' neighbours.

A set of lists is a sparse matrix of ranks, with a row and a column for each word of a study's first
table. Words that it lacks are left out, since a model's variables come from that table.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from simcore.defaults import MOST_TAILS, TAILS, TOP
from simcore.features.from_vectors import most_frequent
from simcore.features.linear_algebra import MOST_CANDIDATES, centred, nearest_among
from simcore.features.spaces import Spaces
from simcore.studies.population import common_spellings
from simcore.tables.table import Table
from simcore.terms import SPACES
from simcore.vectors.matrix import Vectors

FUSION = 60  # the constant of reciprocal rank fusion (Cormack, Clarke and Büttcher 2009)


def shortlist(
    tables: Sequence[Table], vectors: Sequence[Vectors], spaces: Spaces | None, is_name: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the heads and tails of each head's `MOST_TAILS` candidates with the most votes.

    A table's first `TAILS` tails are always added, so that poor vectors cannot crowd them out.
    Each table and each set of vectors has one vote. The first table shares its vote with the spaces
    of its counts, which propose no candidates of their own.
    """
    table, listed = tables[0], _table_lists(tables)
    first, *rest = [*listed, *(_vector_lists(table, one) for one in vectors)]
    of_counts = [first, *_space_lists(table, spaces)]
    votes = sum(map(_votes, rest), sum(map(_votes, of_counts[1:]), _votes(first)) / len(of_counts))
    found = (votes + votes.T).multiply(sum(rest, first) > 0).tocoo()
    allowed = ~is_name[found.row] & ~is_name[found.col]
    heads, tails, scores = found.row[allowed], found.col[allowed], found.data[allowed]
    order = np.lexsort((tails, -scores, heads))
    heads, tails = heads[order].astype(np.int64), tails[order].astype(np.int64)
    is_best = np.arange(len(heads)) - np.searchsorted(heads, heads) < MOST_TAILS
    for ranks in listed:
        rank = ranks[heads, tails] if len(heads) else np.empty(0)
        is_best |= (rank > 0) & (rank <= TAILS)
    return heads[is_best], tails[is_best]


def _votes(ranks: sparse.csr_array) -> sparse.csr_array:
    return sparse.csr_array((1 / (FUSION + ranks.data), ranks.indices, ranks.indptr), ranks.shape)


def _table_lists(tables: Sequence[Table]) -> list[sparse.csr_array]:
    spellings = common_spellings(tables)
    rows = {word: row for row, word in reversed(list(enumerate(spellings[0])))}
    found = [_ranks(tables[0], *tables[0].lists.pairs(TOP))]
    for table, words in zip(tables[1:], spellings[1:], strict=True):
        in_first = np.array([rows.get(word, -1) for word in words], np.int64)
        heads, tails, ranks = table.lists.pairs(TOP)
        found.append(_ranks(tables[0], in_first[heads], in_first[tails], ranks))
    return found


def _vector_lists(table: Table, vectors: Vectors) -> sparse.csr_array:
    rows, by_frequency = vectors.rows_of(table.words), most_frequent(table)
    known = by_frequency[rows[by_frequency] >= 0]
    if len(known) < 2:
        return _ranks(table, *np.empty((3, 0), np.int64))
    may_be_tails = np.arange(min(len(known), MOST_CANDIDATES))
    nearest, _ = nearest_among(centred(vectors.matrix[rows[known]]), may_be_tails, len(known))
    heads, places = np.nonzero(nearest >= 0)
    return _ranks(table, known[heads], known[nearest[heads, places]], places + 1)


def _space_lists(table: Table, spaces: Spaces | None) -> list[sparse.csr_array]:
    found = []
    for space in SPACES:
        if spaces and space in spaces.arrays:
            nearest, _ = spaces.nearest(space)
            heads, places = np.nonzero(nearest >= 0)
            found.append(_ranks(table, heads, nearest[heads, places], places + 1))
    return found


def _ranks(
    table: Table, heads: np.ndarray, tails: np.ndarray, ranks: np.ndarray
) -> sparse.csr_array:
    real, size = (heads >= 0) & (tails >= 0) & (heads != tails), len(table.words)
    cells = heads[real].astype(np.int32), tails[real].astype(np.int32)
    return sparse.csr_array((ranks[real].astype(np.float32), cells), (size, size))
