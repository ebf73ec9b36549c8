"""Counts as rows of word, attribute and count."""

from array import array
from itertools import compress
from pathlib import Path

import numpy as np
import polars as pl
from scipy import sparse

from simcore.counts.cutoffs import without_empty
from simcore.counts.dropped import DroppedWords
from simcore.counts.matrix import MOST_COUNT, Counts
from simcore.errors import InputError
from simcore.files.rows import Layout, Rows, read_batches
from simcore.ordering import places

LAYOUT = Layout(
    {
        "word": ("lemma", "entry", "term", "target", "jo"),
        "attribute": ("feature", "context", "bim"),
        "count": ("frequency", "freq", "n"),
    },
    header_is_optional=True,
    may_be_compact=True,
)
# Byblo adds up all that it has filtered out under this name, which is no word or attribute.
BYBLO_FILTERED = "___FILTERED___"


def read_counts(
    path: Path | str, encoding: str | None = None, header: bool | None = None
) -> Counts:
    r"""Read counts from a file. Rows for the same word and attribute add up.

    Parameters
    ----------
    path : str or Path
        A file in any format of docs/formats.md, with the columns word, attribute and count.
    encoding : str, optional
        The encoding of the text. By default it is detected.
    header : bool, optional
        Whether the first row is a header. By default the reader works that out.

    Returns
    -------
    Counts
        The counts, with words and attributes in code point order.

    Examples
    --------
    >>> _ = Path("counts.csv").write_text("cat,pet,2\ndog,pet,1\ncat,pet,3")
    >>> simcore.read_counts("counts.csv").matrix.toarray().tolist()
    [[5.0], [1.0]]
    """
    # The file is read in batches, and only numbers are kept of each row, to save memory.
    words, attributes, values = _TextColumn(), _TextColumn(), array("d")
    n_rows = n_filtered = 0
    for rows in read_batches(Path(path), LAYOUT, encoding, header=header):
        checked = check_counts(rows)
        cells = checked.filter(pl.all_horizontal(pl.col("word", "attribute") != BYBLO_FILTERED))
        n_rows += len(checked)
        n_filtered += len(checked) - len(cells)
        words.add(cells["word"])
        attributes.add(cells["attribute"])
        values.frombytes(cells["count"].to_numpy().tobytes())
    (word_list, row), (attribute_list, column) = words.in_order(), attributes.in_order()
    matrix = sparse.csr_array(
        (np.frombuffer(values), (row, column)), (len(word_list), len(attribute_list))
    )
    del words, attributes, values, row, column
    matrix.eliminate_zeros()
    if not matrix.nnz:
        raise InputError(rows.name, None, "every count is 0.")

    has_cells = np.diff(matrix.indptr) > 0
    matrix, is_used = without_empty(matrix)
    empty = np.flatnonzero(~has_cells)
    steps = [
        {"count": n_filtered, "what": "rows", "why": f"that Byblo marked {BYBLO_FILTERED}"},
        {"count": len(empty), "what": "words", "why": "left without attributes"},
    ]
    return Counts(
        matrix,
        list(compress(word_list, has_cells)),
        list(compress(attribute_list, is_used)),
        dropped_words=DroppedWords.of(
            {"because it has no attributes": empty}, word_list, np.zeros(len(word_list), np.int64)
        ),
        recipe={"imported_from": rows.name},
        report={
            "rows": n_rows,
            "read_as": rows.how_read,
            "dropped": [step for step in steps if step["count"]],
        },
    )


def check_counts(rows: Rows) -> pl.DataFrame:
    """Return the rows with their counts as numbers, or refuse those that are wrong."""
    rows.require("word", "attribute")
    counts = rows.numbers("count", whole=True, required=True)
    rows.forbid(counts < 0, "count {count} is negative.")
    rows.forbid(counts > MOST_COUNT, f"count {{count}} is past the limit of {MOST_COUNT:,}.")
    rows.refuse_if_wrong()
    return rows.frame.with_columns(count=counts)


class _TextColumn:
    """A column of strings that grows batch by batch, held as four bytes a row."""

    def __init__(self) -> None:
        self._strings = pl.Categories.random()
        self._type = pl.Categorical(self._strings)
        self._in_use = pl.Series(dtype=self._type)  # polars forgets strings that nothing refers to.
        self._numbers = array("i")

    def add(self, texts: pl.Series) -> None:
        self._numbers.frombytes(texts.cast(self._type).to_physical().to_numpy().tobytes())

    def in_order(self) -> tuple[list[str], np.ndarray]:
        """Return the distinct strings in code point order, and each row's place among them."""
        strings, numbers = self._strings.to_series(), np.frombuffer(self._numbers, np.int32)
        order = strings.arg_sort()
        self._numbers = array("i")
        return strings.gather(order).to_list(), places(order.to_numpy().astype(np.int32))[numbers]


def counts_frame(counts: Counts) -> pl.DataFrame:
    cells = counts.matrix.tocoo()
    whole = (cells.data == np.rint(cells.data)).all() and cells.data.max(initial=0) < 2**53
    return pl.DataFrame(
        {
            "word": pl.Series(counts.words, dtype=pl.Categorical).gather(cells.row),
            "attribute": pl.Series(counts.attributes, dtype=pl.Categorical).gather(cells.col),
            "count": cells.data.astype(np.int64) if whole else cells.data,
        }
    )
