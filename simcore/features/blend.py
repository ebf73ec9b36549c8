"""A space in which a wordnet has taught the vectors and the counts what similarity looks like.

The words' vectors and their Svd space are set side by side, and stretched along the directions on
which the wordnet's close words agree. The lesson carries over to words that the wordnet lacks.
"""

from collections.abc import Sequence

import numpy as np
from threadpoolctl import threadpool_limits

from simcore.features.from_vectors import VectorFeatures, most_frequent
from simcore.features.from_wordnet import WordnetFeatures
from simcore.features.linear_algebra import MOST_CANDIDATES, centred, stretching, unit_rows
from simcore.features.spaces import DIMENSIONS, Spaces
from simcore.tables.table import Table
from simcore.vectors.matrix import Vectors


class BlendFeatures(VectorFeatures):
    """Has the table's words only. It is named after its wordnet."""

    kind = "blend"

    def __init__(
        self,
        table: Table,
        spaces: Spaces | None,
        vectors: Sequence[VectorFeatures],
        wordnet: WordnetFeatures,
    ) -> None:
        parts = [_rows(one.vectors.matrix, one.find(table.words)) for one in vectors]
        if spaces and (svd := spaces.arrays.get("Svd")) is not None:
            rows = np.arange(len(table.words))
            parts.append(_rows(svd, np.where(rows < len(svd), rows, -1)))
        joined, taught = np.hstack(parts), most_frequent(table)[:MOST_CANDIDATES]
        links = wordnet.links([table.words[row] for row in taught])
        with threadpool_limits(1):  # BLAS threads would change the order of sums.
            strongest = stretching(joined[taught], links)[:, -DIMENSIONS:]
            blended = unit_rows(joined @ strongest.astype(np.float32))
        super().__init__(wordnet.name, Vectors(blended, table.words), table)


def _rows(matrix: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Take some rows and centre them. Row -1 gives zeros."""
    return centred(np.where(rows[:, None] >= 0, matrix[rows], 0))
