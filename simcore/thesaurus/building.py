"""Building a thesaurus: gathering each head's candidates, and putting them in a model's order."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import polars as pl

from simcore.defaults import MAX_RANK
from simcore.evaluation.matching import frequencies
from simcore.features.from_vectors import VectorFeatures
from simcore.features.spaces import Spaces
from simcore.progress import Progress, silent
from simcore.runs.decisions import rounded_down, with_labels
from simcore.runs.prediction import Predictor
from simcore.studies.files import WORDS
from simcore.studies.population import common_spellings, name_marks, population_of, spelt_as_first
from simcore.tables.table import Table
from simcore.thesaurus.candidates import shortlist
from simcore.thesaurus.lists import Thesaurus
from simcore.vectors.matrix import Vectors

_NO_LABELS = pl.DataFrame(schema=dict.fromkeys([*WORDS, "Sense", "Kind"], pl.String))


def build_thesaurus(
    table: Table,
    probabilities: Callable[[np.ndarray, np.ndarray], np.ndarray],
    *,
    others: Sequence[Table] = (),
    vectors: Sequence[Vectors] = (),
    spaces: Spaces | None = None,
    labels: pl.DataFrame | None = None,
    sampled_rank: int = MAX_RANK,
    names: str = "auto",
    progress: Progress = silent,
) -> Thesaurus:
    """Give each head its best candidates, in the order of a model's probability.

    The candidates are a head's first 100 tails in each table, and its 100 nearest neighbours in
    each set of vectors. Each of those lists gives a pair, and its reverse, a vote of
    1 / (60 + rank). The model rates the 20 candidates of each head that have the most votes, and
    its first 10 tails in each table.

    Parameters
    ----------
    table : Table
        The table that supplies the words and their frequencies.
    probabilities : callable
        Takes the heads and the tails as two arrays of rows in `table`, and returns the probability
        that each pair is good, or NaN if it cannot tell.
    others : sequence of Table
        More tables to take candidates from.
    vectors : sequence of Vectors
        Vectors whose neighbours among the table's words are candidates too.
    spaces : Spaces, optional
        The spaces that retraining prepares from the table's counts. They share the table's vote.
    labels : polars.DataFrame, optional
        Head, Tail, Sense and Kind. A labelled pair is always listed, and its label overrides the
        model. It has a probability only if it would have been a candidate without its label.
    sampled_rank : int
        The highest rank that the labels were sampled from. Pairs past it are marked.
    names : {"auto", "capitals", "keep"}
        Which words are left out as proper names, as in `sample`.
    progress : callable, optional
        Called with a stage's name and the share done.

    Returns
    -------
    Thesaurus
        The heads and their candidates.

    References
    ----------
    Cormack, G. V., Clarke, C. L. A. and Büttcher, S. (2009). Reciprocal rank fusion outperforms
    Condorcet and individual rank learning methods. SIGIR.

    Examples
    --------
    >>> vectors = simcore.Vectors(np.array([[1, 0], [4, 3], [0, 1]]), ["cat", "dog", "car"])
    >>> table = simcore.rank(vectors)
    >>> thesaurus = simcore.build_thesaurus(table, table.pair_scores)
    >>> [one.tail for one in thesaurus.candidates("dog")]
    ['cat', 'car']
    """
    progress("Finding candidates", 0)
    tables, is_name = [table, *others], name_marks(table, names)
    labels = _NO_LABELS if labels is None else labels.drop_nulls("Sense")
    heads, tails = shortlist(tables, vectors, spaces, is_name)
    words = pl.Series(table.words, dtype=pl.String)
    rated = pl.DataFrame(
        {
            "Head": words.gather(heads),
            "Tail": words.gather(tails),
            "Probability": rounded_down(probabilities(heads, tails)),
        }
    ).fill_nan(None)
    unrated = labels.select(WORDS).join(rated, on=WORDS, how="anti")
    are_words = pl.all_horizontal(pl.col(WORDS).is_in(words.filter(~is_name).implode()))
    pairs = pl.concat([rated, unrated.filter(are_words)], how="diagonal")
    pairs = pairs.with_columns(Sampled=_could_be_drawn(pairs, tables, sampled_rank, names))
    pairs = with_labels(pairs, labels).drop_nulls("Source")

    entries = pl.DataFrame({"Head": words, "Frequency": frequencies(table)}).fill_nan(None)
    # An imported table may know a word only as a tail. In a ranked one, an empty list is a result.
    has_list = pl.Series(~is_name & ((table.lists.lengths > 0) | table.is_ranked))
    entries = entries.filter(has_list | words.is_in(pairs["Head"].unique().implode()))
    return Thesaurus(
        entries.sort("Frequency", "Head", descending=[True, False], nulls_last=True),
        pairs.sort("Head", "Probability", "Tail", descending=[False, True, False], nulls_last=True),
    )


def predicted_thesaurus(
    predictor: Predictor,
    others: Sequence[Table],
    labels: pl.DataFrame,
    sampled_rank: int,
    names: str,
    progress: Progress,
) -> Thesaurus:
    """Build a run's thesaurus, with candidates from all the tables and vectors that it used."""
    return build_thesaurus(
        predictor.table,
        partial(predictor.probabilities, progress=progress),
        others=others,
        vectors=[one.vectors for one in predictor.providers if isinstance(one, VectorFeatures)],
        spaces=predictor.spaces,
        labels=spelt_as_first([predictor.table, *others], labels),
        sampled_rank=sampled_rank,
        names=names,
        progress=progress,
    )


def _could_be_drawn(
    pairs: pl.DataFrame, tables: Sequence[Table], sampled_rank: int, names: str
) -> np.ndarray:
    if not sampled_rank:
        return np.zeros(len(pairs), bool)
    shown = dict(zip(tables[0].words, common_spellings(tables)[0], strict=True))
    respelt = pairs.select(pl.col(WORDS).replace(shown))
    return population_of(tables, sampled_rank, names).places_of(respelt) >= 0
