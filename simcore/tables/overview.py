"""A first look at a whole table: some of its lists, and whether its corpus was large enough."""

import numpy as np

from simcore.defaults import MAX_RANK
from simcore.tables.table import Table
from simcore.tables.variables import overlaps

TRUSTED_NSHARED = 5
SAMPLED_PAIRS = 2000  # from which the median NShared is estimated


def example_lists(table: Table, heads: int = 8, tails: int = 5) -> dict[str, list[str]]:
    """Draw some heads, with their first tails. With counts, they are of the most frequent fifth."""
    rows = np.flatnonzero(table.lists.lengths)
    if table.counts and len(counted := rows[rows < len(table.counts.words)]):
        by_frequency = counted[np.argsort(-table.counts.frequency[counted], kind="stable")]
        rows = by_frequency[: max(heads, len(counted) // 5)]
    return {
        table.words[row]: [table.words[tail] for tail in table.lists.of_head(row)[0][:tails]]
        for row in np.random.default_rng(0).permutation(rows)[:heads]
    }


def warning_if_too_small(table: Table) -> str | None:
    """Warn when words share too few attributes with their first tails for the lists to mean much.

    An imported table gets no warning, since its lists were not made from its counts.
    """
    if table.measure is None or table.counts is None:
        return None
    heads, tails, _ = table.lists.pairs(MAX_RANK)
    if not len(heads):
        return "No two words share an attribute: the corpus is too small to trust."
    size = min(len(heads), SAMPLED_PAIRS)
    some = np.random.default_rng(0).choice(len(heads), size, replace=False)
    median = np.median(overlaps(table.counts, heads[some], tails[some])["NShared"])
    if median >= TRUSTED_NSHARED:
        return None
    return (
        f"The corpus is too small to trust: the median number of attributes that a word shares "
        f"with its top {MAX_RANK} tails is {median:g}. With fewer than {TRUSTED_NSHARED}, the "
        "order of a list is mostly chance."
    )
