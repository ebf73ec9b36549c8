"""Gold standards made of judged pairs: similarity ratings, and a study's labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from simcore.evaluation.bootstrap import area_under_curve, spearman
from simcore.evaluation.gold import Gold, Seen
from simcore.evaluation.matching import WordMatcher
from simcore.evaluation.scores import Auc, LabelScores, RatingScores
from simcore.tables.table import Table
from simcore.words import split_tags


@dataclass(eq=False, repr=False)
class _Pairs(Gold):
    needs_lists = False

    pairs: np.ndarray  # pairs × 2 word numbers
    judged: np.ndarray  # pairs × what people said of each

    @cached_property
    def vocabulary(self) -> WordMatcher:
        """Pairs that were sampled from a tagged table have its tags, as in mouse#NN."""
        return WordMatcher(split_tags(self.words).words)

    def observe(self, table: Table, part_of_speech: str | None = None) -> Seen:
        """Values are the score, signed so that larger is more similar, then the judged columns."""
        rows, _ = self.vocabulary.match(table, with_list=False)
        # Of run#NN and run#VB, a tagged word takes its own row.
        rows[:-1] = [table.rows.get(w, row) for w, row in zip(self.words, rows, strict=False)]
        if table.vectors:  # A word of the counts that has no vector is as good as unknown.
            rows[table.vector_rows[rows] < 0] = -1
        heads, tails = rows[self.pairs].T
        known = np.flatnonzero((heads >= 0) & (tails >= 0))
        scores = _scores(table, heads[known], tails[known])
        scored = ~np.isnan(scores)
        notes = []
        if unlisted := int((~scored).sum()):
            notes.append(
                f"An imported table has scores only for the pairs on its lists. That leaves out "
                f"{unlisted:,} pairs of known words, mostly the dissimilar ones."
            )
        sign = -1 if table.recipe.get("smaller_is_better") else 1
        values = np.column_stack([sign * scores, self.judged[known]])[scored]
        words = {"words": len(self.words), "words_matched": int((rows >= 0).sum())}
        match = self.coverage(len(values), len(self.pairs), notes, unlisted=unlisted, **words)
        return Seen(known[scored], values, match)


def _scores(table: Table, heads: np.ndarray, tails: np.ndarray) -> np.ndarray:
    """Score each pair directly. An imported table can only look it up, in either direction."""
    there = table.pair_scores(heads, tails)
    if table.scores_any_pair:
        return there
    return np.where(np.isnan(there), table.pair_scores(tails, heads), there)


def numbered(heads: Sequence[str], tails: Sequence[str]) -> tuple[list[str], np.ndarray]:
    """Return the distinct words, and each pair as two positions among them."""
    numbers = {word: number for number, word in enumerate(sorted({*heads, *tails}))}
    sides = [[numbers[word] for word in side] for side in (heads, tails)]
    return list(numbers), np.array(sides, np.int64).T


@dataclass(eq=False, repr=False)
class Ratings(_Pairs):
    kind = "ratings"

    def summarise(self, values: np.ndarray) -> RatingScores:
        return RatingScores(len(values), *spearman(*values.T))


@dataclass(eq=False, repr=False)
class LabelsAsRatings(Ratings):
    """The labels of a study whose question is a scale."""

    def observe(self, table: Table, part_of_speech: str | None = None) -> Seen:
        items, values, match = super().observe(table, part_of_speech)
        return Seen(items, values, replace(match, is_of_study=True))


@dataclass(eq=False, repr=False)
class LabelsAsGold(_Pairs):
    """`judged` says whether each pair is good, sure, and labelled by a model."""

    kind = "labels"

    def summarise(self, values: np.ndarray) -> LabelScores:
        scores, (good, sure, by_model) = values[:, 0], values[:, 1:].T > 0

        def area(chosen: np.ndarray) -> Auc:
            estimate = area_under_curve(scores[chosen], good[chosen])
            return Auc(int(chosen.sum()), int(good[chosen].sum()), *estimate)

        return LabelScores(len(values), int(by_model.sum()), area(np.ones_like(sure)), area(sure))


def labels_as_gold(labels: pl.DataFrame) -> LabelsAsGold:
    """Turn a study's labels into a gold standard.

    Parameters
    ----------
    labels : polars.DataFrame
        Head, Tail and Sense ("good" or "bad"), and perhaps Ease and Kind, as `export` writes them.
        Rows without a Sense are left out.

    Returns
    -------
    LabelsAsGold
        A gold standard for `evaluate` and `sweep`.

    Notes
    -----
    The score is AUC: the chance that a good pair scores better than a bad one, where a tie counts
    half.

    Examples
    --------
    >>> import polars as pl
    >>> labels = pl.DataFrame({"Head": "cat", "Tail": ["dog", "car"], "Sense": ["good", "bad"]})
    >>> simcore.labels_as_gold(labels)
    <LabelsAsGold: 3 words>
    """
    labels = labels.filter(pl.col("Sense").is_not_null())
    marks = [
        labels[column].eq_missing(value) if column in labels else np.zeros(len(labels))
        for column, value in (("Sense", "good"), ("Ease", "sure"), ("Kind", "model"))
    ]
    words, pairs = numbered(labels["Head"].to_list(), labels["Tail"].to_list())
    return LabelsAsGold(words, {"pairs": len(pairs)}, pairs, np.array(marks, float).T)


def labels_as_ratings(
    labels: pl.DataFrame, places: Mapping[str, float] | None, is_reversed: bool
) -> LabelsAsRatings:
    """Turn the labels of a scale into ratings. `labels` has Head, Tail, Answer and Kind.

    `places` gives each answer's place on an ordinal scale. On an interval scale it is None, since
    the label is a number. `is_reversed` says that the similar pairs are at the scale's low end.
    """
    labels = labels.filter(pl.col("Answer").is_not_null())
    answers = labels["Answer"].replace_strict(places) if places else labels["Answer"]
    ratings = answers.cast(pl.Float64).to_numpy() * (-1 if is_reversed else 1)
    words, pairs = numbered(labels["Head"].to_list(), labels["Tail"].to_list())
    about: dict[str, Any] = {"pairs": len(pairs)}
    if by_model := (labels["Kind"] == "model").sum():
        about["note"] = f"{by_model:,} of the study's {len(pairs):,} ratings are model-labelled."
    return LabelsAsRatings(words, about, pairs, ratings[:, None])
