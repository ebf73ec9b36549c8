"""What is known of a pair of words: its score, its variables and its shared attributes."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy import sparse

from simcore.counting.counts import Counts
from simcore.similarity.measures import DECIMALS, MEASURES, Measure
from simcore.similarity.weights import Cells
from simcore.terms import ABSENT, VARIABLES, WHOLE_VARIABLES

if TYPE_CHECKING:
    from simcore.similarity.table import Table

BATCH_CELLS = 4_000_000
TRUSTED_NSHARED = 5


class Shared(NamedTuple):
    attribute: str
    head_count: float
    tail_count: float
    contribution: float | None  # None where the table was not ranked here


class Explanation(NamedTuple):
    variables: dict[str, float]
    shared: list[Shared]  # largest contribution first


def of_pairs(table: "Table", heads: np.ndarray, tails: np.ndarray) -> dict[str, np.ndarray]:
    """Return a column for each variable that the table can give; NaN where a pair lacks one."""
    rank, knar = _place(table, heads, tails), _place(table, tails, heads)
    listed = rank != ABSENT
    sim = np.where(listed, table.scores[heads, np.where(listed, rank - 1, 0)], np.nan)
    columns = {"Sim": sim, "Rank": rank, "Knar": knar}
    if table.counts is None:
        return columns
    if (measure := _measure(table)) and not listed.all():
        weight = table.recipe["weight"]
        sim[~listed] = score(table.counts, measure, weight, heads[~listed], tails[~listed])
    known = np.maximum(heads, tails) < len(table.counts.words)
    for name, values in overlaps(table.counts, heads[known], tails[known]).items():
        columns[name] = values if known.all() else np.full(len(heads), np.nan)
        columns[name][known] = values
    return columns


def as_records(columns: dict[str, np.ndarray]) -> list[dict[str, float]]:
    """Turn columns into one plain dictionary a pair, without the variables that it lacks."""
    names = [name for name in VARIABLES if name in columns]
    rows = zip(*(columns[name].tolist() for name in names), strict=True)
    if not any(np.isnan(columns[name]).any() for name in names):
        return [dict(zip(names, row, strict=True)) for row in rows]
    return [
        {
            n: int(v) if n in WHOLE_VARIABLES else v
            for n, v in zip(names, row, strict=True)
            if v == v
        }
        for row in rows
    ]


def overlaps(counts: Counts, heads: np.ndarray, tails: np.ndarray) -> dict[str, np.ndarray]:
    """NHead to TShared, from the counts themselves. A word without attributes has shares of 0."""
    lengths, totals = np.diff(counts.matrix.indptr), counts.matrix.sum(axis=1)
    n_shared = np.zeros(len(heads), np.int64)
    on_head, on_tail = np.zeros((2, len(heads)))
    for batch in _batches(counts, heads, tails):
        head, tail = counts.matrix[heads[batch]], counts.matrix[tails[batch]]
        pair, head_cell, tail_cell = _shared_cells(head, tail)
        size = head.shape[0]
        n_shared[batch] = np.bincount(pair, minlength=size)
        on_head[batch] = np.bincount(pair, head.data[head_cell], size)
        on_tail[batch] = np.bincount(pair, tail.data[tail_cell], size)

    def share(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
        return part / np.where(whole > 0, whole, 1)

    return {
        "NShared": n_shared,
        "NHead": lengths[heads],
        "NTail": lengths[tails],
        "PHead": share(on_head, totals[heads]),
        "PTail": share(on_tail, totals[tails]),
        "HShared": share(n_shared, lengths[heads]),
        "TShared": share(n_shared, lengths[tails]),
    }


def score(
    counts: Counts, measure: Measure, weight: str | None, heads: np.ndarray, tails: np.ndarray
) -> np.ndarray:
    """Score any pairs, on a list or not. A ratio with nothing to divide by is 0."""
    scores = np.empty(len(heads))
    for batch in _batches(counts, heads, tails):
        head, tail = Cells(counts, heads[batch]), Cells(counts, tails[batch])
        pair, head_cell, tail_cell = _shared_cells(head.matrix, tail.matrix)
        terms, a, b = _terms(measure, weight, head, tail, head_cell, tail_cell)
        with np.errstate(invalid="ignore"):
            scores[batch] = measure.finish(np.bincount(pair, terms, len(a)), a, b)
    return np.round(np.nan_to_num(scores), DECIMALS) + 0.0


def explain(table: "Table", head_row: int, tail_row: int) -> Explanation:
    heads, tails = np.array([head_row]), np.array([tail_row])
    (values,) = as_records(of_pairs(table, heads, tails))
    if table.counts is None or "NShared" not in values:
        return Explanation(values, [])
    head, tail = Cells(table.counts, heads), Cells(table.counts, tails)
    _, head_cell, tail_cell = _shared_cells(head.matrix, tail.matrix)
    terms = [None] * len(head_cell)
    if measure := _measure(table):
        weight = table.recipe["weight"]
        terms = _terms(measure, weight, head, tail, head_cell, tail_cell)[0].tolist()
    attributes = [table.counts.attributes[a] for a in head.matrix.indices[head_cell].tolist()]
    counts = (map(_plain, c.tolist()) for c in (head.count[head_cell], tail.count[tail_cell]))
    shared = list(map(Shared, attributes, *counts, terms))
    shared.sort(
        key=lambda s: (-(s.contribution or 0), -min(s.head_count, s.tail_count), s.attribute)
    )
    return Explanation(values, shared)


def warning_if_too_small(table: "Table") -> str | None:
    """Say so when the median NShared of the top 20 is under 5, as estimated on 2,000 pairs."""
    heads, ranks = np.nonzero(table.tails[:, :20] >= 0)
    if not len(heads):
        return "No two words share an attribute: the corpus is too small to trust."
    if table.counts is None:
        return None
    some = np.random.default_rng(0).choice(len(heads), min(len(heads), 2000), replace=False)
    n_shared = of_pairs(table, heads[some], table.tails[heads[some], ranks[some]])["NShared"]
    median = np.median(np.nan_to_num(n_shared))
    if median >= TRUSTED_NSHARED:
        return None
    return (
        f"The corpus is too small to trust: a word shares a median of {median:g} attributes with "
        f"its top 20 tails, and under {TRUSTED_NSHARED} the lists rest on chance and ties."
    )


def _measure(table: "Table") -> Measure | None:
    return MEASURES.get(table.recipe.get("measure", ""))


def _plain(count: float) -> float:
    return int(count) if count.is_integer() else count


def _place(table: "Table", heads: np.ndarray, tails: np.ndarray) -> np.ndarray:
    places = np.full(len(heads), ABSENT)
    step = BATCH_CELLS // table.tails.shape[1] + 1
    for start in range(0, len(heads), step):
        batch = slice(start, start + step)
        pair, column = np.nonzero(table.tails[heads[batch]] == tails[batch, None])
        places[start + pair] = column + 1
    return places


def _batches(counts: Counts, heads: np.ndarray, tails: np.ndarray) -> Iterator[slice]:
    lengths = np.diff(counts.matrix.indptr).astype(np.int64)
    batch_of = np.cumsum(lengths[heads] + lengths[tails]) // BATCH_CELLS
    starts = [0, *np.flatnonzero(np.diff(batch_of)) + 1]
    return map(slice, starts, [*starts[1:], len(heads)])


def _shared_cells(
    head: sparse.csr_array, tail: sparse.csr_array
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each attribute that a row of both has, return the row and the two cells' positions."""

    def numbered(matrix: sparse.csr_array, step: int) -> sparse.csr_array:
        numbers = np.arange(step, step * (matrix.nnz + 1), step, dtype=np.int64)
        return sparse.csr_array((numbers, matrix.indices, matrix.indptr), shape=matrix.shape)

    # One merge of the rows carries both positions, in the two halves of an integer.
    either = numbered(head, 1 << 32) + numbered(tail, 1)
    both = np.flatnonzero((either.data >= 1 << 32) & (either.data.astype(np.uint32) > 0))
    pair = np.searchsorted(either.indptr, both, side="right") - 1
    return pair, (either.data[both] >> 32) - 1, (either.data[both] & 0xFFFFFFFF) - 1


def _terms(
    measure: Measure,
    weight: str | None,
    head: Cells,
    tail: Cells,
    head_cell: np.ndarray,
    tail_cell: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the measure's term for each shared attribute, and the heads' and tails' totals."""
    (x, gx, a), (y, gy, b) = measure.weigh(head, weight), measure.weigh(tail, weight)
    seen = (x[head_cell] != 0) & (y[tail_cell] != 0)
    h, t = head_cell[seen], tail_cell[seen]
    terms = np.zeros(len(seen))
    terms[seen] = measure.term(x[h], y[t], gx[h], gy[t])
    return terms, a, b
