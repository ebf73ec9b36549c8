"""The features that counts give to pairs. `simcore.terms.FEATURES` says what each means."""

from functools import partial

import numpy as np
import polars as pl
from scipy import sparse

from simcore.features.neighbours import (
    Columns,
    Neighbours,
    dot,
    in_batches,
    low_and_high,
    neighbourhoods,
)
from simcore.features.providers import rounded
from simcore.features.relations import sum_columns
from simcore.features.spaces import Spaces
from simcore.progress import Progress, silent
from simcore.studies.sampling import known_pairs
from simcore.tables.table import Table
from simcore.terms import LINKED_SPACES, SPACES

LINKED = 20  # Linked looks for coordination between this many neighbours of each word.
_DENSE_CELLS = 1_000_000


def pair_features(
    table: Table, spaces: Spaces | None, pairs: pl.DataFrame, progress: Progress = silent
) -> pl.DataFrame:
    """Return Head, Tail and the features, for the distinct pairs whose words the table has."""
    words, heads, tails = known_pairs(table, pairs.sort("Head"))  # Sorting saves work.
    columns = count_features(table, spaces, heads, tails, progress)
    return pl.DataFrame(columns).fill_nan(None).with_columns(words)


def count_features(
    table: Table,
    spaces: Spaces | None,
    heads: np.ndarray,
    tails: np.ndarray,
    progress: Progress = silent,
) -> dict[str, np.ndarray]:
    """Return a column for each feature that is available, with NaN where the counts lack a word.

    `heads` and `tails` are rows of the table. A pair's values do not depend on the other pairs, and
    a pair has the same values as its reverse.
    """

    def of_batch(h: np.ndarray, t: np.ndarray) -> dict[str, np.ndarray]:
        columns = dict(_from_lists(table, h, t))
        if spaces and spaces.arrays:
            known = np.maximum(h, t) < len(spaces.arrays["Total"])
            for name, values in _from_spaces(spaces, *np.where(known, [h, t], 0)):
                columns[name] = np.where(known, values, np.nan)
        return columns

    columns = in_batches(of_batch, heads, tails, progress)
    return {name: rounded(values) for name, values in columns.items()}


def _from_lists(table: Table, heads: np.ndarray, tails: np.ndarray) -> Columns:
    """Compare the two words' lists in the table. A tail weighs less the lower it stands."""

    def around(rows: np.ndarray) -> sparse.csr_array:
        listed = table.lists.first_tails(rows, min(table.top, 100))
        weights = np.broadcast_to(1 / np.sqrt(np.arange(listed.shape[1]) + 3), listed.shape)
        return neighbourhoods(rows, listed, weights, len(table.words))

    yield "ListCommon", dot(around(heads), around(tails))


def _from_spaces(spaces: Spaces, heads: np.ndarray, tails: np.ndarray) -> Columns:
    arrays = spaces.arrays
    terms = arrays["Pmi"][heads] * arrays["Pmi"][tails]
    cosine = terms.sum(axis=1)
    for space in SPACES:
        if space in arrays:
            in_space = cosine if space == "Pmi" else dot(arrays[space][heads], arrays[space][tails])
            for name, values in Neighbours(*spaces.nearest(space)).features(heads, tails, in_space):
                yield space + name, values
    for space in LINKED_SPACES if "Links" in arrays else ():
        yield f"{space}Linked", _linked(spaces, space, heads, tails)
    yield "Spelling", np.sqrt(dot(arrays["Spelling"][heads], arrays["Spelling"][tails]))
    yield "TopShare", terms.max(axis=1).toarray() / np.maximum(cosine, 1e-9)
    if "Roles" in arrays:
        by_relation = sum_columns(terms, arrays["relation"], arrays["Roles"].shape[1])
        yield "Relations", cosine**2 / np.maximum(dot(by_relation, by_relation), 1e-18)
        yield "RoleCos", dot(arrays["Roles"][heads], arrays["Roles"][tails])
    for name in ("Mutual", "OneWay"):
        if name in arrays:
            yield name, arrays[name][heads, tails] if len(heads) else np.empty(0)
    for name in ("Total", "Peak"):
        yield from low_and_high(name, arrays[name][heads], arrays[name][tails])


def _linked(spaces: Spaces, space: str, heads: np.ndarray, tails: np.ndarray) -> np.ndarray:
    """Return the log of the summed links from the head's neighbours to the tail's.

    Rare words are seldom coordinated themselves, but their neighbours are.
    """
    around = partial(Neighbours(*spaces.nearest(space)).around, n=LINKED, dtype=np.float64)
    links, sums = spaces.arrays["Links"], np.zeros(len(heads))
    distinct, place = np.unique(heads, return_inverse=True)
    of_heads, of_tails = around(distinct), around(tails)
    # A head's neighbours may be linked to most words, so a few heads at a time get dense rows.
    step = max(_DENSE_CELLS // links.shape[1], 1)
    for first in range(0, len(distinct), step):
        reached = _dense_product(of_heads[first : first + step], links)
        pairs = np.flatnonzero((place >= first) & (place < first + step))
        cells = of_tails[pairs].tocoo()
        found = reached[place[pairs][cells.row] - first, cells.col]
        sums[pairs] = np.bincount(cells.row, cells.data * found, len(pairs))
    return np.log(sums + 1e-3)


def _dense_product(weights: sparse.csr_array, links: sparse.csr_array) -> np.ndarray:
    """Return `weights @ links` as an array, which is several times quicker than a sparse product.

    The weighted rows of `links` are set end to end, and `toarray` adds up the repeated columns.
    """
    rows = links[weights.indices]
    values = rows.data * np.repeat(weights.data.astype(np.float64), np.diff(rows.indptr))
    parts = (values, rows.indices, rows.indptr[weights.indptr])
    return sparse.csr_array(parts, (weights.shape[0], links.shape[1])).toarray()
