"""Providers: each gives any pairs of words the features of one source, in columns of its own."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
import polars as pl

from simcore.progress import Progress, silent
from simcore.tables.table import Table
from simcore.terms import KNOWN, SOURCE_FEATURES

DECIMALS = 4  # Values are rounded, so that they come back unchanged from any file format.


class Provider(ABC):
    """A source of features. `simcore.terms.SOURCE_FEATURES` declares the columns of each kind."""

    kind: str

    def __init__(self, name: str) -> None:
        self.name, self.source = name, f"{self.kind}:{name}"

    @property
    def columns(self) -> list[str]:
        return [f"{self.source}:{feature}" for feature in SOURCE_FEATURES[self.kind]]

    @abstractmethod
    def find(self, words: list[str]) -> np.ndarray:
        """Return the source's own number for each word, or -1 if it lacks the word."""

    @abstractmethod
    def compare(
        self, numbers: np.ndarray, heads: np.ndarray, tails: np.ndarray, progress: Progress
    ) -> dict[str, np.ndarray]:
        """Compute every feature but Known. `heads` and `tails` are positions in `numbers`."""

    def features(self, pairs: pl.DataFrame, progress: Progress = silent) -> pl.DataFrame:
        """Return the `columns` for each Head and Tail, in order.

        Where the source lacks a word, Known is 0 and the rest are null. A pair's values do not
        depend on the other pairs, and a pair has the same values as its reverse.
        """
        listed = pl.concat([pairs["Head"], pairs["Tail"]])
        places = listed.rank("dense").to_numpy().astype(np.int64) - 1
        ends = self.find(listed.unique().sort().to_list())[places].reshape(2, -1)
        known = np.minimum(ends[0], ends[1]) >= 0
        columns = {name: np.full(len(pairs), np.nan) for name in SOURCE_FEATURES[self.kind]}
        columns[KNOWN] = known.astype(np.float64)
        if known.any():
            numbers, positions = np.unique(ends[:, known], return_inverse=True)
            heads, tails = positions.reshape(2, -1)
            for name, values in self.compare(numbers, heads, tails, progress).items():
                columns[name][known] = values
        return pl.DataFrame(list(map(rounded, columns.values())), self.columns).fill_nan(None)


def with_sources(
    pairs: pl.DataFrame, providers: Sequence[Provider], progress: Progress = silent
) -> pl.DataFrame:
    """Add each provider's columns to pairs that have a Head and a Tail. They need no table."""
    for provider in providers:
        pairs = pairs.with_columns(provider.features(pairs, progress).get_columns())
    return pairs


def source_columns(
    providers: Sequence[Provider],
    table: Table,
    heads: np.ndarray,
    tails: np.ndarray,
    progress: Progress = silent,
) -> dict[str, np.ndarray]:
    """As `with_sources`, for rows of a table. Ask once for all pairs: each word costs time."""
    if not providers:
        return {}
    words = pl.Series(table.words, dtype=pl.String)
    pairs = pl.DataFrame({"Head": words.gather(heads), "Tail": words.gather(tails)})
    found = with_sources(pairs, providers, progress).drop(pairs.columns)
    return {column.name: column.to_numpy() for column in found}


def rounded(values: np.ndarray) -> np.ndarray:
    return values.astype(np.float64).round(DECIMALS) + 0.0  # Adding 0.0 turns -0.0 into 0.0.
