"""Association norms: how many of a cue's first tails did people give as responses?"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from simcore.errors import HeadtailError, InputError
from simcore.evaluation.bootstrap import ratios
from simcore.evaluation.gold import Gold, Paths, Result, Seen, as_paths
from simcore.evaluation.matching import Vocabulary, distinct, first_tails
from simcore.files.rows import Layout, read_rows
from simcore.similarity.table import Table

KS = (1, 5, 20, 50)
LAYOUT = Layout(
    {"Cue": ("stimulus",), "Response": ("target", "associate", "r1", "asso1")},
    {"R2": ("asso2",), "R3": ("asso3",)},
    n_words=1,  # People respond with anything, and published norms hold the likes of 1-Apr.
)
# What Small World of Words writes in place of a response.
_NO_RESPONSE = ["", "No more responses", "Unknown word"]


@dataclass(eq=False, repr=False)
class Associations(Gold):
    kind = "associations"
    unit = "cues"

    pairs: np.ndarray  # cue × number of words + response, ascending

    def observe(self, table: Table) -> Seen:
        """A tail that is not among the responses is wrong. A response counts once."""
        rows, numbers = self.vocabulary.match(table, with_list=True)
        all_cues = np.unique(self.pairs // len(self.words))
        cues = all_cues[rows[all_cues] >= 0]
        tails = first_tails(table, rows[cues], max(KS))
        asked = cues[:, None] * len(self.words) + numbers[tails]
        right = np.flatnonzero(np.isin(asked, self.pairs) & (numbers[tails] >= 0))
        hits = np.zeros(asked.shape)
        hits.flat[right[np.unique(asked.flat[right], return_index=True)[1]]] = 1
        within = hits.cumsum(axis=1)[:, np.subtract(KS, 1)]
        notes = []
        if (top := table.tails.shape[1]) < max(KS):
            notes.append(f"Lists end at {top} tails, which holds down precision further on.")
        facts = self.coverage(len(cues), len(all_cues), notes)
        known = {"tails": int((tails >= 0).sum()), "tails_known": int((numbers[tails] >= 0).sum())}
        return Seen(cues, within, facts | known)

    def summarise(self, values: np.ndarray) -> Result:
        found = dict(zip(map(str, KS), ratios(values, np.ones_like(values) * KS), strict=True))
        return {
            "n": len(values),
            "precision": {k: one.value for k, one in found.items()},
            "intervals": {k: one.interval for k, one in found.items()},
        }


def read_associations(paths: Paths, encoding: str | None = None) -> Associations:
    """Read one set of norms from files of cue and response, or of cue, R1, R2 and R3."""
    files, given = as_paths(paths), []
    if not files:
        raise HeadtailError("Give at least one file of association norms.")
    for path in files:
        rows = read_rows(path, LAYOUT, encoding)
        rows.forbid((pl.col("Cue") == "") & (pl.col("Response") != ""), "Cue is empty.")
        rows.forbid(
            pl.col("Response").str.contains("\n", literal=True),
            "Response {Response} holds a line break. Is a quotation mark left open?",
        )
        rows.refuse_if_wrong()
        has_three = (rows.frame["R2"] != "").any()
        absent = [*_NO_RESPONSE, "NA"] if has_three else _NO_RESPONSE
        columns = [rows.frame.select("Cue", Response=name) for name in ("Response", "R2", "R3")]
        found = pl.concat(columns).unique()
        found = found.filter(~pl.col("Response").is_in(absent) & (pl.col("Cue") != ""))
        if found.is_empty():
            raise InputError(path.name, None, "has no responses.")
        given.append(found)
    pairs = pl.concat(given)
    spelt = pl.concat([pairs["Cue"], pairs["Response"]]).unique().to_list()
    # Capitals throughout, as in the USF norms, say nothing of how a word is spelt.
    in_capitals = sum(map(str.isupper, spelt)) > len(spelt) / 2
    words = distinct(map(str.lower, spelt) if in_capitals else spelt)
    numbers = Vocabulary(words).numbers(spelt)
    cues, responses = (side.replace_strict(spelt, numbers).to_numpy() for side in pairs)
    codes = np.unique(cues * len(words) + responses)
    about = {"files": [path.name for path in files], "cues": len(np.unique(cues))}
    return Associations(words, about | {"pairs": len(codes)}, codes)
