"""Gold standards made of judged pairs: similarity ratings, and a study's labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from simcore.evaluation.bootstrap import area_under_curve, spearman
from simcore.evaluation.gold import Gold, Result, Seen
from simcore.files.rows import Layout, Rows, read_rows
from simcore.similarity import variables
from simcore.similarity.measures import MEASURES
from simcore.similarity.table import Table

LAYOUT = Layout(
    {
        "Word1": ("w1", "worda", "term1", "head"),
        "Word2": ("w2", "wordb", "term2", "tail"),
        "Rating": ("simlex999", "human(mean)", "simscore", "score", "similarity", "sim", "mean"),
    },
    header_is_optional=True,
)
_TAG = r"(.)-[nvjar]$"  # as in MEN's sun-n
_FINNISH_MONTHS = ("tammi", "helmi", "maalis", "huhti", "touko", "kesä", "heinä", "elo", "syys")


@dataclass(eq=False, repr=False)
class _Pairs(Gold):
    unit = "pairs"
    needs_lists = False

    pairs: np.ndarray  # pairs × 2 word numbers
    judged: np.ndarray  # pairs × what people said of each

    def observe(self, table: Table) -> Seen:
        """Values are the score, signed so that larger is more similar, then the judged columns."""
        rows, _ = self.vocabulary.match(table, with_list=False)
        heads, tails = rows[self.pairs].T
        known = np.flatnonzero((heads >= 0) & (tails >= 0))
        scores = _scores(table, heads[known], tails[known])
        scored = ~np.isnan(scores)
        notes = [self.about["note"]] if "note" in self.about else []
        if unlisted := int((~scored).sum()):
            notes.append(
                f"An imported table has scores only for the pairs on its lists. That leaves out "
                f"{unlisted:,} pairs of known words, mostly the dissimilar ones."
            )
        sign = -1 if table.recipe.get("smaller_is_better") else 1
        values = np.column_stack([sign * scores, self.judged[known]])[scored]
        facts = self.coverage(len(values), len(self.pairs), notes)
        words = {"words": len(self.words), "words_matched": int((rows >= 0).sum())}
        return Seen(known[scored], values, facts | words)


def _scores(table: Table, heads: np.ndarray, tails: np.ndarray) -> np.ndarray:
    """Score each pair directly. An imported table can only look it up, in either direction."""
    measure = MEASURES.get(table.recipe.get("measure", ""))
    if not len(heads):
        return np.empty(0)
    if measure and table.counts is not None:
        return variables.score(table.counts, measure, table.recipe["weight"], heads, tails)
    lists = Table(table.words, table.tails, table.scores, table.recipe)
    there, back = (
        variables.of_pairs(lists, *way)["Sim"] for way in ((heads, tails), (tails, heads))
    )
    return np.where(np.isnan(there), back, there)


def _numbered(heads: Sequence[str], tails: Sequence[str]) -> tuple[list[str], np.ndarray]:
    numbers = {word: number for number, word in enumerate(sorted({*heads, *tails}))}
    sides = [[numbers[word] for word in side] for side in (heads, tails)]
    return list(numbers), np.array(sides, np.int64).T


@dataclass(eq=False, repr=False)
class Ratings(_Pairs):
    kind = "ratings"

    def summarise(self, values: np.ndarray) -> Result:
        rho = spearman(*values.T)
        return {"n": len(values), "spearman": rho.value, "interval": rho.interval}


def read_ratings(path: str | Path, encoding: str | None = None) -> Ratings:
    """Read rows of two words and a rating, higher for the more similar."""
    rows = read_rows(Path(path), LAYOUT, encoding)
    rows.require("Word1", "Word2")
    notes = _undo_dates(rows)
    ratings = rows.numbers("Rating", required=True)
    rows.refuse_if_wrong()
    sides = [rows.frame["Word1"], rows.frame["Word2"]]
    if all(side.str.contains(_TAG).all() for side in sides):
        sides = [side.str.replace(_TAG, "${1}") for side in sides]
    if all((side == side.str.to_uppercase()).all() for side in sides):
        sides = [side.str.to_lowercase() for side in sides]
    words, pairs = _numbered(*(side.to_list() for side in sides))
    about = {"files": [rows.name], "pairs": len(pairs), "words": len(words), **notes}
    return Ratings(words, about, pairs, ratings.to_numpy()[:, None])


def _undo_dates(rows: Rows) -> dict[str, str]:
    """FinnSim-300 is published with 1.8 as 1.elo, a Finnish spreadsheet's first of August.

    1.08 would have become the same, so a file that has ratings with two decimals is left as it is.
    """
    rating = rows.frame["Rating"]
    dates = rating.str.contains(rf"^\d\d?\.({'|'.join(_FINNISH_MONTHS)})$")
    if not dates.any() or rating.str.contains(r"[.,]\d\d$").any():
        return {}
    mended = rating.str.replace_many({m: str(n) for n, m in enumerate(_FINNISH_MONTHS, 1)})
    rows.frame = rows.frame.with_columns(mended.zip_with(dates, rating))
    first = dates.arg_true()[0]
    return {
        "note": f"Ratings that a spreadsheet had turned into dates ({dates.sum():,}) were read "
        f"as numbers again: {rating[first]} as {mended[first]}."
    }


@dataclass(eq=False, repr=False)
class Labels(_Pairs):
    """`judged` says whether each pair is good, sure, and labelled by a model."""

    kind = "labels"

    def summarise(self, values: np.ndarray) -> Result:
        scores, (good, sure, by_model) = values[:, 0], values[:, 1:].T > 0
        result: Result = {"n": len(values), "model_labelled": int(by_model.sum())}
        for name, chosen in {"all": np.ones_like(sure), "sure": sure}.items():
            area = area_under_curve(scores[chosen], good[chosen])
            sizes = {"n": int(chosen.sum()), "good": int(good[chosen].sum())}
            result[name] = sizes | {"auc": area.value, "interval": area.interval}
        return result


def labels_as_gold(labels: pl.DataFrame) -> Labels:
    """Take a frame with Head, Tail and Sense, and perhaps Ease and Kind, as `export` writes it."""
    labels = labels.filter(pl.col("Sense").is_not_null())
    marks = [
        labels[column].eq_missing(value) if column in labels else np.zeros(len(labels))
        for column, value in (("Sense", "good"), ("Ease", "sure"), ("Kind", "model"))
    ]
    words, pairs = _numbered(labels["Head"].to_list(), labels["Tail"].to_list())
    return Labels(words, {"pairs": len(pairs)}, pairs, np.array(marks, float).T)
