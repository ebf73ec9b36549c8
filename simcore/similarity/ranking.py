"""Ranking: every word's best tails, exactly, on several threads."""

from functools import partial

import numpy as np

from simcore.counting.counts import Counts
from simcore.errors import HeadtailError
from simcore.progress import Progress, default_threads, in_threads, silent
from simcore.similarity.kernel import TILE, Words, sweeps
from simcore.similarity.layout import postings, weighted_rows
from simcore.similarity.lists import Lists, admit, empty_lists, put_best_first
from simcore.similarity.measures import Measure, measure_named
from simcore.similarity.table import MOST_ENTRIES, Table
from simcore.words import code_point_order, places

POSTING_COST = 4  # of one term through a posting list, in lanes of a tile


def rank(
    counts: Counts,
    measure: str = "radius",
    weight: str | None = None,
    top: int = 100,
    *,
    threads: int | None = None,
    progress: Progress = silent,
) -> Table:
    """Give every word its `top` most similar words, best first; equal scores go by code point.

    A tail shares at least one attribute of non-zero weight with its head, so a list can be short.
    """
    chosen = measure_named(measure)
    weight = chosen.weight_name(weight)
    n_words, threads = len(counts.words), threads or default_threads()
    if top < 1 or threads < 1:
        raise HeadtailError("The length of a list and the number of threads must be at least 1.")
    if n_words * top > MOST_ENTRIES:
        raise HeadtailError(
            f"{n_words:,} lists of {top:,} are past the limit of {MOST_ENTRIES:,} entries. "
            "Ask for shorter lists."
        )
    tails, scores = np.full((n_words, top), -1, np.int32), np.full((n_words, top), np.nan)
    if n_words > 1:
        width, by_spelling = min(top, n_words - 1), code_point_order(counts.words)
        order, lists = _sweep(counts, chosen, weight, places(by_spelling), width, threads, progress)
        tails[order, :width] = np.append(by_spelling, -1)[lists.tails]
        scores[order, :width] = np.where(lists.tails >= 0, chosen.sign * lists.merits + 0.0, np.nan)
    recipe = {
        "measure": measure,
        "weight": weight,
        "top": top,
        "smaller_is_better": chosen.smaller_is_better,
    }
    return Table(counts.words, tails, scores, recipe, counts)


def _tiles_are_cheaper(counts: Counts) -> bool:
    """Compare the two sweeps' work. In a tile, a pair costs the length of its shorter row."""
    lengths = np.sort(np.diff(counts.matrix.indptr)).astype(float)
    in_tiles = (lengths * np.arange(len(lengths))[::-1]).sum()
    in_tiles += 2.0 * len(lengths) * np.count_nonzero(counts.attribute_words > 1)  # filling them
    return bool(in_tiles < POSTING_COST * np.square(counts.attribute_words, dtype=float).sum() / 2)


def _sweep(
    counts: Counts,
    measure: Measure,
    weight: str | None,
    spelling: np.ndarray,
    top: int,
    threads: int,
    progress: Progress,
) -> tuple[np.ndarray, Lists]:
    """Return the words that can have tails, and their lists."""
    progress("Weighing", 0)
    tiled, rng = _tiles_are_cheaper(counts), np.random.default_rng(0)
    # Shuffled, since lists take the most work when ever better tails arrive in order.
    order = rng.permutation(len(spelling))
    if tiled:
        order = order[np.argsort(np.diff(counts.matrix.indptr)[order], kind="stable")]
    rows, totals, column_sizes = weighted_rows(counts, measure, weight, order, threads)
    filled = rows.ends > rows.starts
    rows, order = rows._replace(starts=rows.starts[filled], ends=rows.ends[filled]), order[filled]
    lists = empty_lists(len(order), top)
    words = Words(rows, totals[filled], spelling[order], lists.floors, top)

    by_postings, by_tile = sweeps(measure)
    firsts = np.arange(0, len(order), TILE)
    if tiled:
        sweep, firsts = partial(by_tile, words, len(column_sizes)), rng.permutation(firsts)
    else:
        sweep = partial(by_postings, words, *postings(rows, column_sizes, threads))
    work = np.cumsum(firsts + TILE if measure.symmetric else np.ones(len(firsts)))
    found = in_threads(lambda first: sweep(first, min(first + TILE, len(order))), firsts, threads)
    for done, entries in zip(work, found, strict=True):
        admit(lists, entries)
        progress("Ranking", done / work[-1])

    bounds = np.linspace(0, len(order), threads + 1).astype(int)
    list(in_threads(lambda k: put_best_first(lists, *bounds[k : k + 2]), range(threads), threads))
    return order, lists
