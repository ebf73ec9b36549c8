"""The features that counts give to pairs. `simcore.terms.FEATURES` says what each means."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from simcore.features.linear_algebra import unit_rows
from simcore.features.relations import sum_columns
from simcore.features.spaces import Spaces
from simcore.progress import Progress, silent
from simcore.tables.table import Table
from simcore.terms import LINKED_SPACES, SPACES
from simcore.threads import default_threads, in_threads

BATCH = 4000
DECIMALS = 4  # Values are rounded, so that they come back unchanged from any file format.
CLOSE = 10  # Scaled divides by the mean cosine with this many neighbours.
COMMON = 50  # Common compares this many neighbours of each word.
LINKED = 20  # Linked looks for coordination between this many neighbours of each word.

Columns = Iterator[tuple[str, np.ndarray]]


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

    def of_batch(start: int) -> dict[str, np.ndarray]:
        h, t = heads[start : start + BATCH], tails[start : start + BATCH]
        columns = dict(_from_lists(table, h, t))
        if spaces and spaces.arrays:
            known = np.maximum(h, t) < len(spaces.arrays["Total"])
            for name, values in _from_spaces(spaces, *np.where(known, [h, t], 0)):
                columns[name] = np.where(known, values, np.nan)
        return columns

    batches, starts = [], range(0, max(len(heads), 1), BATCH)
    for batch in in_threads(of_batch, starts, min(len(starts), default_threads())):
        batches.append(batch)
        progress("Computing the additional features", len(batches) / len(starts))
    return {  # Adding 0.0 turns -0.0 into 0.0.
        name: np.concatenate([b[name] for b in batches], dtype=np.float64).round(DECIMALS) + 0.0
        for name in batches[0]
    }


def _from_lists(table: Table, heads: np.ndarray, tails: np.ndarray) -> Columns:
    """Compare the two words' lists in the table. A tail weighs less the lower it stands."""

    def around(rows: np.ndarray) -> sparse.csr_array:
        listed = table.lists.first_tails(rows, min(table.top, 100))
        weights = np.broadcast_to(1 / np.sqrt(np.arange(listed.shape[1]) + 3), listed.shape)
        return _neighbourhoods(rows, listed, weights, len(table.words))

    yield "ListCommon", _dot(around(heads), around(tails))


def _from_spaces(spaces: Spaces, heads: np.ndarray, tails: np.ndarray) -> Columns:
    arrays = spaces.arrays
    terms = arrays["Pmi"][heads] * arrays["Pmi"][tails]
    cosine = terms.sum(axis=1)
    for space in SPACES:
        if space in arrays:
            in_space = (
                cosine if space == "Pmi" else _dot(arrays[space][heads], arrays[space][tails])
            )
            yield from _in_space(spaces, space, heads, tails, in_space)
    for space in LINKED_SPACES if "Links" in arrays else ():
        yield f"{space}Linked", _linked(spaces, space, heads, tails)
    yield "Spelling", np.sqrt(_dot(arrays["Spelling"][heads], arrays["Spelling"][tails]))
    yield "TopShare", terms.max(axis=1).toarray() / np.maximum(cosine, 1e-9)
    if "Roles" in arrays:
        by_relation = sum_columns(terms, arrays["relation"], arrays["Roles"].shape[1])
        yield "Relations", cosine**2 / np.maximum(_dot(by_relation, by_relation), 1e-18)
        yield "RoleCos", _dot(arrays["Roles"][heads], arrays["Roles"][tails])
    for name in ("Mutual", "OneWay"):
        if name in arrays:
            yield name, arrays[name][heads, tails] if len(heads) else np.empty(0)
    for name in ("Total", "Peak"):
        yield from _low_and_high(name, arrays[name][heads], arrays[name][tails])


def _in_space(
    spaces: Spaces, space: str, heads: np.ndarray, tails: np.ndarray, cosine: np.ndarray
) -> Columns:
    """Yield the five features of a space: the cosine, and how it compares with the neighbours'.

    A word's density is its mean cosine with its closest neighbours. The same cosine means less
    in a dense region, where every word has many close neighbours.
    """

    def seen_from(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, sparse.csr_array]:
        near = spaces.arrays[f"{space}-cosines"][rows]
        # The margin keeps a pair from outranking itself through a rounding error.
        place = 1 + (near > cosine[:, None] + 1e-5).sum(axis=1)
        return place, near[:, :CLOSE].mean(axis=1), _neighbours_in(spaces, space, rows, COMMON)

    places, densities, neighbourhoods = zip(seen_from(heads), seen_from(tails), strict=True)
    yield f"{space}Cos", cosine
    yield f"{space}Scaled", cosine / np.maximum(np.sqrt(densities[0] * densities[1]), 0.01)
    yield from _low_and_high(f"{space}Rank", *places)
    yield f"{space}Common", _dot(*neighbourhoods)


def _linked(spaces: Spaces, space: str, heads: np.ndarray, tails: np.ndarray) -> np.ndarray:
    """Return the log of the summed links from the head's neighbours to the tail's.

    Rare words are seldom coordinated themselves, but their neighbours are.
    """
    around = partial(_neighbours_in, spaces, space, n=LINKED, dtype=np.float64)
    links = spaces.arrays["Links"]
    sums = np.zeros(len(heads))
    # A head's neighbours may be linked to most words, so small batches keep the memory down.
    for at in range(0, len(heads), 500):
        distinct, place = np.unique(heads[at : at + 500], return_inverse=True)
        reached, cells = around(distinct).astype(np.float64) @ links, around(tails[at : at + 500])
        reached.sort_indices()
        pair, word = (cells := cells.tocoo()).coords
        sums[at : at + 500] = np.bincount(pair, cells.data * reached[place[pair], word], len(place))
    return np.log(sums + 1e-3)


def _neighbours_in(
    spaces: Spaces, space: str, rows: np.ndarray, n: int, dtype: type = np.float32
) -> sparse.csr_array:
    """Weight each word's n nearest neighbours by how much closer they are than the next one."""
    words, cosines = spaces.nearest(space)
    near: np.ndarray = cosines[rows].astype(dtype)
    weights = near[:, :n] - near[:, n : n + 1].sum(axis=1, keepdims=True)
    return _neighbourhoods(rows, words[rows, :n], weights, len(words))


def _neighbourhoods(
    rows: np.ndarray, listed: np.ndarray, weights: np.ndarray, n_words: int
) -> sparse.csr_array:
    """Turn each word's list into a vector of length 1, with a column for every word.

    The word itself is included, with the weight of its first neighbour.
    """
    words = np.column_stack([rows, listed])
    data = np.where(words >= 0, np.column_stack([weights[:, :1], weights]), 0)
    starts = np.arange(len(rows) + 1) * words.shape[1]
    parts = (data.ravel(), np.maximum(words, 0).ravel(), starts)
    return unit_rows(sparse.csr_array(parts, (len(rows), n_words)))


def _dot(a: Any, b: Any) -> np.ndarray:
    return (a * b).sum(axis=1)


def _low_and_high(name: str, of_head: np.ndarray, of_tail: np.ndarray) -> Columns:
    """Order the two words' values by size, so that a pair and its reverse get the same."""
    yield f"{name}Low", np.minimum(of_head, of_tail)
    yield f"{name}High", np.maximum(of_head, of_tail)
