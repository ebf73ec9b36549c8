"""What an attribute's spelling tells: its relation, and the word at its other end."""

from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import sparse

from simcore.counts.matrix import Counts

# Added to each relation's number of links, so that a rare relation cannot look mutual by luck.
SMOOTHING = 200


class Parts(NamedTuple):
    """For each attribute: `-amod-green` has the relation `-amod-` and the other end `green`.

    Relations and ends are given as numbers. `word` is the other end's row in the counts, or -1.
    """

    relation: np.ndarray
    end: np.ndarray
    word: np.ndarray


def parts_of(counts: Counts) -> Parts:
    """Split each attribute into its relation and its word. In a window, the relation is empty."""
    extract = pl.col("name").str.extract
    dependent, governor = r"^(-[^-]+-)(.+)$", r"^(.+)-([^-]+-)$"
    parts = pl.DataFrame({"name": counts.attributes}, {"name": pl.String}).select(
        relation=pl.coalesce(extract(dependent, 1), extract(governor, 2), pl.lit("")),
        end=pl.coalesce(extract(dependent, 2), extract(governor, 1), "name"),
    )
    numbered = parts.select(
        pl.col("relation", "end").rank("dense").cast(pl.Int64) - 1,
        word=pl.col("end").replace_strict(
            counts.words, range(len(counts.words)), default=-1, return_dtype=pl.Int64
        ),
    )
    return Parts(*(column.to_numpy() for column in numbered))


def sum_columns(matrix: sparse.csr_array, into: np.ndarray, width: int) -> sparse.csr_array:
    """Add up columns in groups: column k goes to column `into[k]`, or is dropped if that is -1."""
    kept = np.flatnonzero(into >= 0)
    ones = np.ones(len(kept), matrix.dtype)
    sums = matrix @ sparse.csr_array((ones, (kept, into[kept])), (len(into), width))
    sums.sort_indices()
    return sums


def mutual_attributes(counts: Counts, parts: Parts) -> np.ndarray:
    """Mark the attributes of the relations that hold both ways, whatever they are called.

    "Cats and dogs" makes "dogs and cats" likely, where "cat food" does not make "food cat". A
    relation is mutual if the share of its links whose reverse occurs too is at least half the
    highest such share. In parsed text this finds coordination.
    """
    cells, n_words = counts.matrix.tocoo(), len(counts.words)
    linked = (parts.word[cells.col] >= 0) & (parts.word[cells.col] != cells.row)
    word, column = cells.row[linked].astype(np.int64), cells.col[linked]
    relation, other = parts.relation[column], parts.word[column]
    forward = pl.Series((relation * n_words + word) * n_words + other)
    reverse = pl.Series((relation * n_words + other) * n_words + word)
    size = parts.relation.max(initial=0) + 1
    reversed_too = np.bincount(relation, reverse.is_in(forward.implode()).to_numpy(), size)
    share = reversed_too / (np.bincount(relation, minlength=size) + SMOOTHING)
    return ((share > 0) & (2 * share >= share.max()))[parts.relation]
