"""Tables as rows of head, tail and score."""

from pathlib import Path

import numpy as np
import polars as pl

from simcore.counting.counts import Counts
from simcore.errors import HeadtailError, InputError, require_choice
from simcore.files.rows import LINE, Layout, Rows, read_rows
from simcore.similarity.table import MOST_ENTRIES, Table

LAYOUT = Layout(
    {
        "head": ("word1", "word", "entry1", "entry", "jo1"),
        "tail": ("word2", "neighbour", "neighbor", "entry2", "jo2"),
        "score": ("sim", "similarity", "distance"),
    },
    {"rank": (), "better": ()},
    header_is_optional=True,
)
DIRECTIONS = ("larger", "smaller")


def read_table(
    path: Path | str,
    counts: Counts | None = None,
    better: str | None = None,
    top: int | None = None,
    encoding: str | None = None,
) -> Table:
    """Read a ready-made table. A word is not its own tail; equal scores go by code point.

    Unless `better` says whether larger or smaller scores are, the file must show it.
    """
    if top is not None and top < 1:
        raise HeadtailError("The length of a list must be at least 1.")
    rows = read_rows(Path(path), LAYOUT, encoding)
    rows.require("head", "tail")
    rows.frame = rows.frame.with_columns(
        score=rows.numbers("score", required=True),
        rank=rows.numbers("rank"),
        better=rows.choices("better", DIRECTIONS),
    )
    rows.refuse_if_wrong()
    words = _words(rows, counts)
    numbers = (
        pl.col("head", "tail").cast(pl.Enum(words)).to_physical().cast(pl.Int64).name.suffix("_row")
    )
    rows.frame = rows.frame.with_columns(numbers).with_columns(
        pair=pl.col("head_row") * len(words) + pl.col("tail_row")
    )
    if rows.frame["pair"].n_unique() < len(rows.frame):
        differs = pl.col("score") != pl.col("score").first().over("pair")
        rows.forbid(differs, "{head} and {tail} stand above with another score.")
        rows.refuse_if_wrong()
    pairs = rows.frame.unique("pair", maintain_order=True).filter(
        pl.col("head_row") != pl.col("tail_row")
    )
    if pairs.is_empty():
        raise InputError(rows.name, None, "pairs every word with itself only.")
    better = better or _direction(rows, pairs)
    require_choice("direction", better, DIRECTIONS)

    pairs = pairs.sort("head_row", "score", "tail", descending=[False, better == "larger", False])
    heads = pairs["head_row"].to_numpy()
    place = np.arange(len(heads)) - np.searchsorted(heads, heads)
    top = min(top or len(words), int(place.max()) + 1)
    if len(words) * top > MOST_ENTRIES:
        cause = f"{len(words):,} lists of {top:,} are past the limit. Keep fewer tails (--top)."
        raise InputError(rows.name, None, cause)
    kept = place < top
    tails, scores = np.full((len(words), top), -1, np.int32), np.full((len(words), top), np.nan)
    tails[heads[kept], place[kept]] = pairs["tail_row"].to_numpy()[kept]
    scores[heads[kept], place[kept]] = pairs["score"].to_numpy()[kept]
    recipe = {
        "imported_from": rows.name,
        "read_as": rows.how_read,
        "top": top,
        "smaller_is_better": better == "smaller",
        "rows_dropped": len(rows.frame) - int(kept.sum()),
        "words_without_counts": len(words) - len(counts.words) if counts else None,
    }
    return Table(words, tails, scores, recipe, counts)


def _words(rows: Rows, counts: Counts | None) -> list[str]:
    listed = set(pl.concat([rows.frame["head"].unique(), rows.frame["tail"].unique()]))
    known = counts.words if counts else []
    if counts and listed.isdisjoint(known):
        raise InputError(
            rows.name, None, "none of its words is in the counts. Are they the right ones?"
        )
    return [*known, *sorted(listed.difference(known))]


def _direction(rows: Rows, pairs: pl.DataFrame) -> str:
    """Read the direction from the `better` column, or from lists that all run one way."""
    if len(stated := pairs["better"].drop_nulls().unique()) == 1:
        return str(stated[0])
    steps = pairs.sort("head_row", "rank", LINE).select(
        pl.col("score").diff().filter(pl.col("head_row").diff() == 0)
    )["score"]
    rises, falls = (steps > 0).any(), (steps < 0).any()
    if rises == falls:
        raise InputError(
            rows.name,
            None,
            "its lists are not in order, so it is unclear whether larger or smaller scores are "
            "better. Say which (--better larger, or --better smaller).",
        )
    return "smaller" if rises else "larger"


def table_frame(table: Table) -> pl.DataFrame:
    heads, places = np.nonzero(table.tails >= 0)
    words = pl.Series(table.words, dtype=pl.Categorical)
    columns = {
        "head": words.gather(heads),
        "tail": words.gather(table.tails[heads, places]),
        "score": table.scores[heads, places],
        "rank": places + 1,
    }
    better = "smaller" if table.recipe["smaller_is_better"] else "larger"
    return pl.DataFrame(columns).with_columns(better=pl.lit(better, pl.Categorical))
