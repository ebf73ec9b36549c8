"""The features that counts give to pairs. `simcore.terms.FEATURES` says what each means."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from simcore.features.linear_algebra import unit
from simcore.features.relations import merged
from simcore.features.spaces import Spaces
from simcore.progress import Progress, default_threads, in_threads, silent
from simcore.tables.table import Table
from simcore.terms import LINKED_SPACES, SPACES

BATCH = 4000
DECIMALS = 4  # Few enough to come back unchanged from any file format.
CLOSE = 10  # neighbours, whose mean cosine is the density around a word
COMMON = 50  # neighbours, among which common ones are counted
LINKED = 20  # neighbours, whose links count for a word's own

Columns = Iterator[tuple[str, np.ndarray]]


def count_features(
    table: Table,
    spaces: Spaces | None,
    heads: np.ndarray,
    tails: np.ndarray,
    progress: Progress = silent,
) -> dict[str, np.ndarray]:
    """Return a column for each variable that can be had; NaN where the counts lack a word.

    A pair's values do not depend on the other pairs, and are those of its reverse.
    """

    def of_batch(start: int) -> dict[str, np.ndarray]:
        h, t = heads[start : start + BATCH], tails[start : start + BATCH]
        columns = dict(_from_lists(table, h, t))
        if spaces and spaces.arrays:
            known = np.maximum(h, t) < len(spaces.arrays["Total"])
            for name, values in _from_spaces(spaces, h * known, t * known):
                columns[name] = np.where(known, values, np.nan)
        return columns

    batches, starts = [], range(0, max(len(heads), 1), BATCH)
    for batch in in_threads(of_batch, starts, min(len(starts), default_threads())):
        batches.append(batch)
        progress("Computing the additional features", len(batches) / len(starts))
    return {
        name: np.concatenate([b[name] for b in batches], dtype=np.float64).round(DECIMALS) + 0.0
        for name in batches[0]
    }


def _from_lists(table: Table, heads: np.ndarray, tails: np.ndarray) -> Columns:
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
            alike = cosine if space == "Pmi" else _dot(arrays[space][heads], arrays[space][tails])
            yield from _in_space(spaces, space, heads, tails, alike)
    for space in LINKED_SPACES if "Links" in arrays else ():
        yield f"{space}Linked", _linked(spaces, space, heads, tails)
    yield "Spelling", np.sqrt(_dot(arrays["Spelling"][heads], arrays["Spelling"][tails]))
    yield "TopShare", terms.max(axis=1).toarray() / np.maximum(cosine, 1e-9)
    if "Roles" in arrays:
        by_relation = merged(terms, arrays["relation"], arrays["Roles"].shape[1])
        yield "Relations", cosine**2 / np.maximum(_dot(by_relation, by_relation), 1e-18)
        yield "RoleCos", _dot(arrays["Roles"][heads], arrays["Roles"][tails])
    for name in ("Mutual", "OneWay"):
        if name in arrays:
            yield name, arrays[name][heads, tails] if len(heads) else np.empty(0)
    for name in ("Total", "Peak"):
        yield from _both(name, arrays[name][heads], arrays[name][tails])


def _in_space(
    spaces: Spaces, space: str, heads: np.ndarray, tails: np.ndarray, cosine: np.ndarray
) -> Columns:
    words, cosines = spaces.nearest(space)

    def seen_from(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, sparse.csr_array]:
        near = cosines[rows]
        # The pair itself may be on the list, with a cosine that was summed in another order.
        place = 1 + (near > cosine[:, None] + 1e-5).sum(axis=1)
        weights = near[:, :COMMON] - near[:, COMMON : COMMON + 1].sum(axis=1, keepdims=True)
        around = _neighbourhoods(rows, words[rows, :COMMON], weights, len(words))
        return place, near[:, :CLOSE].mean(axis=1), around

    places, densities, arounds = zip(seen_from(heads), seen_from(tails), strict=True)
    yield f"{space}Cos", cosine
    yield f"{space}Scaled", cosine / np.maximum(np.sqrt(densities[0] * densities[1]), 0.01)
    yield from _both(f"{space}Rank", *places)
    yield f"{space}Common", _dot(*arounds)


def _linked(spaces: Spaces, space: str, heads: np.ndarray, tails: np.ndarray) -> np.ndarray:
    """Weigh the links between two words' neighbours, since rare words have few of their own."""
    (words, cosines), links = spaces.nearest(space), spaces.arrays["Links"]

    def around(rows: np.ndarray) -> sparse.csr_array:
        near = cosines[rows].astype(np.float64)
        weights = near[:, :LINKED] - near[:, LINKED : LINKED + 1].sum(axis=1, keepdims=True)
        return _neighbourhoods(rows, words[rows, :LINKED], weights, len(words))

    sums = np.zeros(len(heads))
    # A head's neighbours may be linked to most words, so small batches keep the memory down.
    for at in range(0, len(heads), 500):
        distinct, place = np.unique(heads[at : at + 500], return_inverse=True)
        reached, cells = around(distinct).astype(np.float64) @ links, around(tails[at : at + 500])
        reached.sort_indices()
        pair, word = (cells := cells.tocoo()).coords
        sums[at : at + 500] = np.bincount(pair, cells.data * reached[place[pair], word], len(place))
    return np.log(sums + 1e-3)


def _neighbourhoods(
    rows: np.ndarray, listed: np.ndarray, weights: np.ndarray, n_words: int
) -> sparse.csr_array:
    """Each word's list as a vector of length 1, in which the word weighs as its first tail."""
    words = np.column_stack([rows, listed])
    data = np.column_stack([weights[:, :1], weights]) * (words >= 0)
    starts = np.arange(len(rows) + 1) * words.shape[1]
    parts = (data.ravel(), np.maximum(words, 0).ravel(), starts)
    return unit(sparse.csr_array(parts, (len(rows), n_words)))


def _dot(a: Any, b: Any) -> np.ndarray:
    return (a * b).sum(axis=1)


def _both(name: str, of_head: np.ndarray, of_tail: np.ndarray) -> Columns:
    yield f"{name}Low", np.minimum(of_head, of_tail)
    yield f"{name}High", np.maximum(of_head, of_tail)
