"""Raising the cut-offs of counts that exist, for a sweep or for one table."""

import numpy as np

from simcore.corpus.recipe import CountRecipe
from simcore.counts.cutoffs import Cutoffs
from simcore.counts.dropped import DroppedWords
from simcore.counts.matrix import Counts


def with_higher_cutoffs(counts: Counts, min_cell: int | None, min_row_sum: int | None) -> Counts:
    """Drop small cells, then small rows. If there are none, return the same counts."""
    if min_cell is None and min_row_sum is None:
        return counts
    cutoffs = Cutoffs(CountRecipe(min_cell=min_cell, min_row_sum=min_row_sum))
    matrix, rows, columns = cutoffs.cells(counts.matrix.copy(), np.arange(len(counts.words)))
    if not cutoffs.dropped:
        return counts
    dropped = DroppedWords.of(cutoffs.words_by_reason, counts.words, counts.frequency)
    if earlier := counts.dropped_words:
        dropped = DroppedWords(
            text=np.append(earlier.text, dropped.text[1:]),
            frequency=np.append(earlier.frequency, dropped.frequency),
            reasons=[*earlier.reasons, *dropped.reasons],
        )
    return Counts(
        matrix,
        [counts.words[row] for row in rows.tolist()],
        [counts.attributes[column] for column in columns.tolist()],
        frequency=counts.frequency[rows],
        is_name=counts.is_name[rows],
        word_classes=None if counts.word_classes is None else counts.word_classes[rows],
        sentences=counts.sentences,
        dropped_words=dropped,
        recipe=counts.recipe | {"min_cell": min_cell, "min_row_sum": min_row_sum},
        report=counts.report | {"dropped": [*counts.report.get("dropped", ()), *cutoffs.dropped]},
    )
