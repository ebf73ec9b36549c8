"""Association norms: how many of a cue's first tails did people give as responses?"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from simcore.errors import HeadtailError, InputError
from simcore.evaluation.bootstrap import ratios
from simcore.evaluation.gold import Gold, Seen
from simcore.evaluation.matching import WordMatcher, distinct
from simcore.evaluation.scores import AssociationScores
from simcore.evaluation.sources import Paths, data_files
from simcore.files.rows import Layout, Rows, read_rows
from simcore.tables.table import Table

KS = (1, 5, 20, 50)
LAYOUT = Layout(
    {"Cue": ("stimulus",), "Response": ("target", "associate", "r1", "asso1")},
    {"R2": ("asso2",), "R3": ("asso3",)},
    n_words=1,  # Responses are not checked as words: published norms have some such as 1-Apr.
)
# What Small World of Words writes in place of a response.
_NO_RESPONSE = ["", "No more responses", "Unknown word"]


@dataclass(eq=False, repr=False)
class Associations(Gold):
    kind = "associations"

    pairs: np.ndarray  # cue × number of words + response, ascending

    def observe(self, table: Table, part_of_speech: str | None = None) -> Seen:
        """A tail that is not among the responses is wrong. A response counts once."""
        rows, numbers = self.vocabulary.match(table, with_list=True)
        all_cues = np.unique(self.pairs // len(self.words))
        cues = all_cues[rows[all_cues] >= 0]
        tails = table.lists.first_tails(rows[cues], max(KS))
        asked = cues[:, None] * len(self.words) + numbers[tails]
        right = np.flatnonzero(np.isin(asked, self.pairs) & (numbers[tails] >= 0))
        hits = np.zeros(asked.shape)
        hits.flat[right[np.unique(asked.flat[right], return_index=True)[1]]] = 1
        within = hits.cumsum(axis=1)[:, np.subtract(KS, 1)]
        notes = []
        if table.top < max(KS):
            notes.append(f"Lists end at {table.top} tails, which lowers precision at larger k.")
        known = {"tails": int((tails >= 0).sum()), "tails_known": int((numbers[tails] >= 0).sum())}
        return Seen(cues, within, self.coverage(len(cues), len(all_cues), notes, **known))

    def summarise(self, values: np.ndarray) -> AssociationScores:
        found = dict(zip(map(str, KS), ratios(values, np.ones_like(values) * KS), strict=True))
        precision = {k: one.value for k, one in found.items()}
        intervals = {k: one.interval for k, one in found.items()}
        return AssociationScores(len(values), precision, intervals)


def association_rows(
    path: Path, encoding: str | None = None, header: bool | None = None, start_only: bool = False
) -> Rows:
    """Return the checked rows of one file of norms."""
    rows = read_rows(path, LAYOUT, encoding, header=header, start_only=start_only)
    rows.forbid((pl.col("Cue") == "") & (pl.col("Response") != ""), "Cue is empty.")
    rows.forbid(
        pl.col("Response").str.contains("\n", literal=True),
        "Response {Response} holds a line break. Is a quotation mark left open?",
    )
    rows.refuse_if_wrong()
    return rows


def read_associations(
    paths: Paths, encoding: str | None = None, header: bool | None = None
) -> Associations:
    r"""Read one set of association norms.

    Parameters
    ----------
    paths : str, Path or a sequence of them
        Files, folders or patterns such as `usf/*`. The files have the columns cue and response, or
        cue, R1, R2 and R3.
    encoding : str, optional
        The encoding of the text. By default it is detected.
    header : bool, optional
        Whether the first row is a header. By default the reader works that out.

    Returns
    -------
    Associations
        A gold standard for `evaluate` and `sweep`.

    Notes
    -----
    The score is precision at k = 1, 5, 20 and 50, as in van der Plas (2008): the number of a cue's
    first k tails that people gave as responses, divided by k, and averaged over the cues.

    Examples
    --------
    >>> _ = Path("norms.csv").write_text("cue,response\ncat,dog\ncat,mouse")
    >>> simcore.read_associations("norms.csv")
    <Associations: 3 words>
    """
    files, given = data_files(paths), []
    if not files:
        raise HeadtailError("Give at least one file of association norms.")
    for path in files:
        rows = association_rows(path, encoding, header)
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
    # The USF norms write every word in capitals, so their letter case means nothing.
    in_capitals = sum(map(str.isupper, spelt)) > len(spelt) / 2
    words = distinct(map(str.lower, spelt) if in_capitals else spelt)
    numbers = WordMatcher(words).numbers(spelt)
    cues, responses = (side.replace_strict(spelt, numbers).to_numpy() for side in pairs)
    codes = np.unique(cues * len(words) + responses)
    about = {"files": [path.name for path in files], "cues": len(np.unique(cues))}
    return Associations(words, about | {"pairs": len(codes)}, codes)
