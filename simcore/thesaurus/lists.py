"""The lists of a thesaurus: each head's candidates, in the order of their probability."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from simcore.defaults import TAILS, THRESHOLD
from simcore.runs.decisions import keeps


class Candidate(NamedTuple):
    tail: str
    probability: float | None  # None for a labelled pair that the model has not rated
    source: str  # prediction, label or model-labelled
    label: str | None  # good or bad
    sampled: bool  # whether the pair lies in the range that the study was sampled from


class Thesaurus:
    """Each head's best candidates. `build_thesaurus` makes one.

    The parameters stay as attributes of the same names.

    Parameters
    ----------
    heads : polars.DataFrame
        Head and Frequency, most frequent first. It includes the heads that have no candidates.
        Frequency is null without counts.
    pairs : polars.DataFrame
        Head, Tail, Probability, Source, Label and Sampled. Each head's candidates stand together,
        the most probable first.

    Examples
    --------
    >>> table = simcore.rank(simcore.Vectors(np.array([[1, 0], [3, 4]]), ["cat", "dog"]))
    >>> simcore.build_thesaurus(table, table.pair_scores)
    <Thesaurus: 2 heads, 2 candidates>
    """

    def __init__(self, heads: pl.DataFrame, pairs: pl.DataFrame) -> None:
        self.heads, self.pairs = heads, pairs

    def __repr__(self) -> str:
        return f"<Thesaurus: {len(self.heads):,} heads, {len(self.pairs):,} candidates>"

    @cached_property
    def places(self) -> np.ndarray:
        """Each pair's place among its head's candidates, counted from 0."""
        lengths = self.pairs["Head"].rle().struct.field("len").to_numpy().astype(np.int64)
        return np.arange(len(self.pairs)) - np.repeat(lengths.cumsum() - lengths, lengths)

    @cached_property
    def _spans(self) -> dict[str, tuple[int, int]]:
        """Where each head's candidates start in `pairs`, and how many they are."""
        starts = np.flatnonzero(self.places == 0)
        lengths = np.diff(starts, append=len(self.pairs))
        spans = zip(starts.tolist(), lengths.tolist(), strict=True)
        return dict(zip(self.pairs["Head"].gather(starts), spans, strict=True))

    def candidates(self, head: str) -> list[Candidate]:
        """Look up one head's candidates, whether they are kept or not.

        Parameters
        ----------
        head : str
            A word, spelt as in `heads`. Any other word has no candidates.

        Returns
        -------
        list of Candidate
            Each tail with its probability, source and label, and whether it could have been
            sampled. The most probable comes first.

        Examples
        --------
        >>> table = simcore.rank(simcore.Vectors(np.array([[1, 0], [3, 4]]), ["cat", "dog"]))
        >>> simcore.build_thesaurus(table, table.pair_scores).candidates("cat")
        [Candidate(tail='dog', probability=0.6, source='prediction', label=None, sampled=True)]
        """
        own = self.pairs.slice(*self._spans.get(head, (0, 0)))
        columns = own.select("Tail", "Probability", "Source", "Label", "Sampled")
        return [Candidate(*row) for row in columns.iter_rows()]

    def frame(self, top: int = TAILS, threshold: float = THRESHOLD) -> pl.DataFrame:
        """List every candidate, and say whether it is kept.

        Parameters
        ----------
        top : int
            The most tails that a head keeps.
        threshold : float
            The least probability of a kept pair. A label overrides the probability.

        Returns
        -------
        polars.DataFrame
            The columns of `pairs`, the head's Frequency, and Kept.

        Examples
        --------
        >>> table = simcore.rank(simcore.Vectors(np.array([[1, 0], [3, 4]]), ["cat", "dog"]))
        >>> thesaurus = simcore.build_thesaurus(table, table.pair_scores)
        >>> thesaurus.frame(threshold=0.7)["Kept"].to_list()
        [False, False]
        """
        frequencies = self.heads.select("Head", "Frequency")
        pairs = self.pairs.join(frequencies, on="Head", how="left", maintain_order="left")
        return pairs.with_columns(Kept=is_kept(self, top, threshold))


def is_kept(thesaurus: Thesaurus, top: int, threshold: float) -> np.ndarray:
    """Mark the first `top` of each head's candidates that a label or the threshold lets through."""
    passes = thesaurus.pairs.select(keeps(threshold).fill_null(False)).to_series().to_numpy()
    passed_before = passes.cumsum() - passes
    first_of_head = np.arange(len(passes)) - thesaurus.places
    return passes & (passed_before - passed_before[first_of_head] < top)
