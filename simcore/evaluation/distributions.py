"""The shape of a corpus's counts: deciles and Zipf plots, as in Piitulainen's chapter 3."""

from typing import Any

import numpy as np

from simcore import figures
from simcore.counts.matrix import Counts

# The title of each distribution, and what it has one value for.
DISTRIBUTIONS = {
    "frequency": ("Word frequency", "words"),
    "attributes": ("Attributes per word", "words"),
    "words": ("Words per attribute", "attributes"),
}
POINTS = 150


def _values(counts: Counts, name: str) -> np.ndarray:
    if name == "frequency":
        return counts.frequency
    return np.diff(counts.matrix.indptr) if name == "attributes" else counts.attribute_words


def deciles(counts: Counts) -> dict[str, dict[str, Any]]:
    """Summarise word frequency, attributes per word, and words per attribute.

    Parameters
    ----------
    counts : Counts
        The counts to describe.

    Returns
    -------
    dict
        Under "frequency", "attributes" and "words", the number of values "n" and the 11 "deciles"
        from the minimum to the maximum.

    Notes
    -----
    Deciles are interpolated as by R's `quantile` (type 7), as in Piitulainen (2011), chapter 3.

    Examples
    --------
    >>> matrix = np.array([[2, 1], [2, 1], [0, 3]])
    >>> counts = simcore.Counts(matrix, ["cat", "dog", "car"], ["pet", "old"])
    >>> simcore.deciles(counts)["words"]["deciles"][::5]
    [2.0, 2.5, 3.0]
    """
    found = {}
    for name in DISTRIBUTIONS:
        values = _values(counts, name)
        cuts = np.quantile(values, np.arange(11) / 10).round(6).tolist() if len(values) else None
        found[name] = {"n": len(values), "deciles": cuts or [None] * 11}
    return found


def zipf_plot(counts: Counts, name: str, ending: str = "svg") -> bytes:
    """Draw the values against their ranks, and how many items have at most each value.

    Parameters
    ----------
    counts : Counts
        The counts to describe.
    name : {"frequency", "attributes", "words"}
        The distribution, as in `deciles`.
    ending : {"svg", "pdf"}
        The format of the picture.

    Returns
    -------
    bytes
        The contents of the file.

    Examples
    --------
    >>> matrix = np.array([[2, 1], [2, 1], [0, 3]])
    >>> counts = simcore.Counts(matrix, ["cat", "dog", "car"], ["pet", "old"])
    >>> b"<svg" in simcore.zipf_plot(counts, "frequency")
    True
    """
    title, items = DISTRIBUTIONS[name]
    values = np.sort(_values(counts, name))
    values = values[values > 0]  # A logarithmic axis has no place for 0.
    ranks = np.unique(np.geomspace(1, max(len(values), 1), POINTS).round().astype(int))
    ranks = ranks[: len(values)]
    distinct, times = np.unique(values, return_counts=True)
    by_rank = figures.Panel(
        [figures.Line(ranks, values[::-1][ranks - 1], width=0.8, dots=2)],
        figures.Axis("Rank", log=True),
        figures.Axis(title, log=True),
    )
    steps = np.repeat(distinct, 2)[1:], np.repeat(np.cumsum(times), 2)[:-1]
    by_value = figures.Panel(
        [figures.Line(*steps)],
        figures.Axis(title, log=True),
        figures.Axis(f"{items.capitalize()} with this value or less", start=0),
    )
    return figures.Figure([by_rank, by_value], (8, 3), columns=2).file(ending)
