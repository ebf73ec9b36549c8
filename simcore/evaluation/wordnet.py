"""A wordnet: how are a noun's first tails related to it?"""

from dataclasses import dataclass

import numpy as np

from simcore.evaluation.bootstrap import ratios
from simcore.evaluation.gold import Gold, Result, Seen
from simcore.evaluation.matching import first_tails, frequencies
from simcore.similarity.table import Table

KS = (1, 5)
FIGURES = ("synonyms", "hypernyms", "hyponyms", "cohyponyms", "wu_palmer")
BAND = 1000


@dataclass(eq=False, repr=False)
class Wordnet(Gold):
    """Its words are the nouns. `relations.Hierarchy` describes the arrays."""

    kind = "wordnet"
    unit = "heads"

    sense_starts: np.ndarray
    senses: np.ndarray
    depths: np.ndarray
    ancestor_starts: np.ndarray
    ancestors: np.ndarray
    steps: np.ndarray

    def related(self, heads: np.ndarray, tails: np.ndarray) -> np.ndarray:
        """Return the `FIGURES` of each pair of word numbers."""
        from simcore.evaluation.relations import Hierarchy, related

        # One compiled kernel serves both fresh arrays and memory-mapped ones, which are read-only.
        arrays = [getattr(self, name).view() for name in Hierarchy._fields]
        for array in arrays:
            array.flags.writeable = False
        return related(Hierarchy(*arrays), heads, tails)

    def observe(self, table: Table) -> Seen:
        """A head's values are its frequency, then for each k its pairs and their summed figures.

        A pair is discarded if the tail is no noun here, or is the head in another spelling.
        """
        numbers = np.append(self.vocabulary.numbers(table.words), -1)
        has_list, frequency = table.tails[:, 0] >= 0, frequencies(table)
        rows = np.flatnonzero(has_list & (numbers[:-1] >= 0))
        # Of heads that spell one noun (apple, Apple), two tables share the commonest, and so on.
        rows = rows[np.lexsort((-np.nan_to_num(frequency[rows]), numbers[rows]))]
        spelling = np.arange(len(rows)) - np.searchsorted(numbers[rows], numbers[rows])
        items, order = np.unique(spelling * len(self.words) + numbers[rows], return_index=True)
        rows = rows[order]
        heads, tails = numbers[rows], numbers[first_tails(table, rows, max(KS))]
        kept = (tails >= 0) & (tails != heads[:, None])
        found = np.zeros((*tails.shape, 1 + len(FIGURES)))
        found[kept, 0] = 1
        found[kept, 1:] = self.related(heads[np.nonzero(kept)[0]], tails[kept])
        sums = (found[:, :k].sum(axis=1) for k in KS)
        values = np.column_stack([frequency[rows], *sums])
        notes = []
        if table.counts is None:
            notes.append("The table has no counts, so it has no frequency bands of its own.")
        return Seen(items, values, self.coverage(len(rows), int(has_list.sum()), notes))

    def aligned(self, values: list[np.ndarray]) -> list[np.ndarray]:
        """Give all tables the same bands, by the first one that knows the frequencies."""
        known = [one[:, 0] for one in values if np.isfinite(one[:, 0]).any()]
        return [
            np.column_stack([known[0], one[:, 1:]]) if known and len(one) else one for one in values
        ]

    def summarise(self, values: np.ndarray) -> Result:
        counted = values[np.isfinite(values[:, 0])]
        by_frequency = counted[np.argsort(-counted[:, 0], kind="stable")]
        n, size = len(counted), min(BAND, len(counted) // 3)
        starts = {"high": 0, "middle": (n - size) // 2, "low": n - size}
        bands = {"all": values} | {name: by_frequency[s : s + size] for name, s in starts.items()}
        return {"n": len(values), "bands": {name: _pooled(band) for name, band in bands.items()}}


def _pooled(values: np.ndarray) -> Result:
    """Pool the heads' pairs. Whole heads are resampled, as one head's pairs are not independent."""
    sums = values[:, 1:].reshape(len(values), len(KS), 1 + len(FIGURES))
    parts = sums[:, :, 1:].reshape(len(values), len(KS) * len(FIGURES))
    found = iter(ratios(parts, np.repeat(sums[:, :, 0], len(FIGURES), axis=1)))
    band: Result = {"heads": len(values)}
    for k, pairs in zip(KS, sums[:, :, 0].sum(axis=0), strict=True):
        own = {name: next(found) for name in FIGURES}
        band[str(k)] = {
            "pairs": int(pairs),
            **{name: one.value for name, one in own.items()},
            "intervals": {name: one.interval for name, one in own.items()},
        }
    return band
