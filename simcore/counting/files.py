"""Counts as rows of word, attribute and count."""

from pathlib import Path

import numpy as np
import polars as pl
from scipy import sparse

from simcore.counting.counts import MOST_COUNT, Counts
from simcore.errors import InputError
from simcore.files.rows import Layout, read_rows

LAYOUT = Layout(
    {
        "word": ("lemma", "entry", "term", "target", "jo"),
        "attribute": ("feature", "context", "bim"),
        "count": ("frequency", "freq", "n"),
    },
    header_is_optional=True,
)


def read_counts(path: Path | str, encoding: str | None = None) -> Counts:
    """Read counts. Rows for the same word and attribute add up."""
    rows = read_rows(Path(path), LAYOUT, encoding)
    rows.require("word", "attribute")
    counts = rows.numbers("count", whole=True, required=True)
    rows.forbid(counts < 0, "count {count} is negative.")
    rows.forbid(counts > MOST_COUNT, f"count {{count}} is past the limit of {MOST_COUNT:,}.")
    rows.refuse_if_wrong()
    if not (counts > 0).any():
        raise InputError(rows.name, None, "every count is 0.")
    cells = rows.frame.with_columns(count=counts).filter(pl.col("count") > 0)
    (words, row), (attributes, column) = numbered(cells["word"]), numbered(cells["attribute"])
    matrix = sparse.csr_array(
        (cells["count"].to_numpy(), (row, column)), (len(words), len(attributes))
    )
    empty = rows.frame["word"].n_unique() - len(words) if len(cells) < len(counts) else 0
    dropped = [{"count": empty, "what": "words", "why": "left without attributes"}] if empty else []
    report = {"rows": len(counts), "read_as": rows.how_read, "dropped": dropped}
    return Counts(matrix, words, attributes, recipe={"imported_from": rows.name}, report=report)


def numbered(texts: pl.Series) -> tuple[list[str], np.ndarray]:
    """Return the distinct strings in code point order, and each row's place among them."""
    distinct = texts.unique().sort()
    return distinct.to_list(), texts.cast(pl.Enum(distinct)).to_physical().to_numpy().astype(
        np.int32
    )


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
