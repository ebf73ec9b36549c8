"""Ranking: every word's best tails, exactly, on several threads or a cluster."""

from contextlib import nullcontext

import numpy as np
from threadpoolctl import threadpool_limits

from simcore.counts.matrix import Counts
from simcore.defaults import TOP
from simcore.errors import HeadtailError
from simcore.ordering import code_point_order, places
from simcore.progress import Progress, silent
from simcore.tables.dense_scorer import vector_scorer
from simcore.tables.filling import Scorer, filled_lists
from simcore.tables.sparse_scorer import count_scorer
from simcore.tables.table import Table, unranked
from simcore.threads import thread_count
from simcore.vectors.matrix import Vectors

MOST_ENTRIES = 200_000_000  # words × top


def rank(
    source: Counts | Vectors | None = None,
    measure: str | None = None,
    weight: str | None = None,
    top: int = TOP,
    *,
    counts: Counts | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Table:
    """Give every word its most similar words, exactly and best first.

    Parameters
    ----------
    source : Counts or Vectors
        The words, with their attributes or their vectors. By default `counts`.
    measure : str, optional
        A measure of docs/tables.md, such as "radius", "cosine" or "dice". Vectors are always ranked
        by cosine, and take no weight.
    weight : {"frequency", "binary", "log", "pmi", "ppmi", "ttest"}, optional
        What a count weighs. By default "frequency" for the measures between distributions, and
        "ppmi" for the others. Some measures have weights of their own, and take none.
    top : int
        The most tails in a list.
    counts : Counts, optional
        With vectors, these give the words to rank, and their variables such as NShared.
    threads : int, optional
        By default the number of cores, up to 8.
    scheduler : str, optional
        The address of a Dask cluster, which gives the same result.
    progress : callable, optional
        Called with a stage's name and the share of it that is done.

    Returns
    -------
    Table
        The lists. Equal scores go by code point. A tail shares at least one attribute of non-zero
        weight with its head, so a list can be short. A word without a vector has no tails.

    Notes
    -----
    The default measure is the information radius (Jensen–Shannon divergence) of the two words'
    distributions p and q, in bits, as in Piitulainen (2011)::

        radius(p, q) = (KL(p ‖ m) + KL(q ‖ m)) / 2,  where m = (p + q) / 2

    Examples
    --------
    >>> matrix = np.array([[2, 1], [2, 1], [0, 3]])
    >>> counts = simcore.Counts(matrix, ["cat", "dog", "car"], ["pet", "old"])
    >>> [(tail, round(score, 2)) for tail, _, score in simcore.rank(counts).neighbours("cat")]
    [('dog', 0.0), ('car', 0.46)]
    >>> vectors = simcore.Vectors(np.array([[1, 0], [3, 4], [0, 1]]), ["cat", "dog", "car"])
    >>> simcore.rank(vectors, top=1).neighbours("cat")
    [Neighbour(tail='dog', rank=1, score=0.6)]
    """
    empty = unranked(source or counts, measure, weight, counts)
    n_words, threads = len(empty.words), thread_count(threads)
    if top < 1:
        raise HeadtailError("The length of a list must be at least 1.")
    if n_words * top > MOST_ENTRIES:
        raise HeadtailError(
            f"{n_words:,} lists of {top:,} are past the limit of {MOST_ENTRIES:,} entries. "
            "Ask for shorter lists."
        )
    progress("Weighting the counts" if empty.measure else "Preparing the vectors", 0)
    scorer: Scorer
    if empty.vectors:
        order, scorer = vector_scorer(empty.vectors, empty.vector_rows)
    else:
        assert empty.counts and empty.measure
        order, scorer = count_scorer(empty.counts, empty.measure, empty.recipe["weight"], threads)
    width, by_spelling = max(min(top, n_words - 1), 1), code_point_order(empty.words)
    spelling = places(by_spelling)[order]
    # Each of our threads multiplies its own vectors, so the BLAS must not start more.
    with threadpool_limits(1, "blas") if empty.vectors else nullcontext():
        lists = filled_lists(scorer, spelling, width, threads, scheduler, progress)
    del scorer  # This frees its memory for the table.

    tails, scores = np.full((n_words, width), -1, np.int32), np.full((n_words, width), np.nan)
    # The lists number tails in code point order. The appended -1 leaves an empty place empty.
    tails[order] = np.append(by_spelling, np.int32(-1))[lists.tails]
    merits = lists.merits
    merits *= -1.0 if empty.recipe["smaller_is_better"] else 1.0
    merits += 0.0  # This turns −0.0 into 0.0.
    merits[lists.tails < 0] = np.nan
    scores[order] = merits
    recipe = empty.recipe | {"top": top}
    return Table(empty.words, tails, scores, recipe, empty.counts, vectors=empty.vectors)
