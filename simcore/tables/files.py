"""Tables as rows of head, tail and score."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from simcore.counts.matrix import Counts
from simcore.errors import HeadtailError, InputError, quoted, require_choice
from simcore.files.rows import Layout, Rows, read_rows
from simcore.tables.measures import MEASURES
from simcore.tables.table import Table, untagged_rows
from simcore.words import split_tags

DIRECTIONS = ("larger", "smaller")
SHOWN_TAILS = 5

# The names of a score column that say which scores are better. "score" itself does not.
_SIMILARITIES = [
    *("similarity", "sim", "similarity score", "sim score", "relatedness"),
    *("cosine similarity", "cosine sim", "cos sim", "cos"),
    *(name for name, measure in MEASURES.items() if not measure.smaller_is_better),
]
_DISTANCES = [
    *("distance", "dist", "dissimilarity", "divergence", "cosine distance", "euclidean distance"),
    *(name for name, measure in MEASURES.items() if measure.smaller_is_better),
]

LAYOUT = Layout(
    {
        "head": ("word1", "word", "entry1", "entry", "jo1"),
        "tail": ("word2", "neighbour", "neighbor", "entry2", "jo2"),
        "score": (*_SIMILARITIES, *_DISTANCES),
    },
    {"rank": (), "better": (), "wordnet": ()},
    header_is_optional=True,
    may_be_compact=True,
)
_SCORE_NAMES = Layout({"larger": _SIMILARITIES, "smaller": _DISTANCES})


def read_table(
    path: Path | str,
    counts: Counts | None = None,
    better: str | None = None,
    top: int | None = None,
    encoding: str | None = None,
    header: bool | None = None,
) -> Table:
    r"""Read a table that another program has ranked.

    Parameters
    ----------
    path : str or Path
        A file in any format of docs/formats.md, with the columns head, tail and score.
    counts : Counts, optional
        The counts of the words, which supply the variables such as NShared.
    better : {"larger", "smaller"}, optional
        Which scores are more similar. By default the file must show it, by its ranks, its header or
        the order of its rows.
    top : int, optional
        The most tails to keep in a list. By default all are kept.
    encoding : str, optional
        The encoding of the text. By default it is detected.
    header : bool, optional
        Whether the first row is a header. By default the reader works that out.

    Returns
    -------
    Table
        The lists. A word is not its own tail, and equal scores go by code point.

    Examples
    --------
    >>> _ = Path("pets.csv").write_text("head,tail,sim\ncat,dog,0.9\ncat,car,0.2")
    >>> simcore.read_table("pets.csv")
    <Table: 3 words, 2 pairs>
    """
    if top is not None and top < 1:
        raise HeadtailError("The length of a list must be at least 1.")
    return _table_of(read_rows(Path(path), LAYOUT, encoding, header=header), counts, better, top)


def first_list_of(rows: Rows, better: str | None = None) -> str:
    """Say how the first rows of a file would be ranked, for a preview."""
    return _table_of(replace(rows), None, better, None).report["how_ranked"]


def _how_ranked(table: Table, better: str, reason: str, head: str) -> str:
    """Give the direction and one list, so that a table read upside down is seen at once."""
    tails = table.neighbours(head)
    shown = [f"{neighbour.tail} ({neighbour.score:g})" for neighbour in tails[:SHOWN_TAILS]]
    if len(tails) > SHOWN_TAILS:
        shown.append("and so on")
    return (
        f"{better.capitalize()} scores are more similar, {reason}. "
        f"The first list is {head}: {', '.join(shown)}."
    )


def _table_of(rows: Rows, counts: Counts | None, better: str | None, top: int | None) -> Table:
    rows.require("head", "tail")
    rows.frame = rows.frame.with_columns(
        score=rows.numbers("score", required=True),
        rank=rows.numbers("rank"),
        better=rows.choices("better", DIRECTIONS),
    )
    rows.refuse_if_wrong()
    listed = sorted(pl.concat([rows.frame["head"].unique(), rows.frame["tail"].unique()]).unique())
    words, row_of = _words(rows.name, listed, counts)
    pairs = _distinct_pairs(rows, row_of, len(words))
    first_head = words[pairs["head_row"][0]]
    better, reason = (better, "as you chose") if better else _direction(rows, pairs)
    require_choice("direction", better, DIRECTIONS)

    descending = [False, better == "larger", False]
    pairs = pairs.sort("head_row", "score", "tail", descending=descending)
    heads = pairs["head_row"].to_numpy()
    places = np.arange(len(heads)) - np.searchsorted(heads, heads)
    top = min(top or len(words), int(places.max()) + 1)
    kept = places < top
    recipe = {
        "imported_from": rows.name,
        "read_as": rows.how_read,
        "top": top,
        "smaller_is_better": better == "smaller",
        "word_tags": sorted(set(split_tags(listed).tags) - {""}) or None,
        # Predictions and thesauri name the wordnets that their model learnt from.
        "wordnets": sorted(set(rows.frame["wordnet"].unique()) - {""}) or None,
        "rows_dropped": len(rows.frame) - int(kept.sum()),
        "words_without_counts": len(words) - len(counts.words) if counts else None,
    }
    tails, scores = pairs["tail_row"].to_numpy()[kept], pairs["score"].to_numpy()[kept]
    lengths = np.bincount(heads[kept], minlength=len(words))
    table = Table(words, tails.astype(np.int32), scores, recipe, counts, lengths)
    table.report["how_ranked"] = _how_ranked(table, better, reason, first_head)
    return table


def _words(file: str, listed: list[str], counts: Counts | None) -> tuple[list[str], dict[str, int]]:
    """Return the table's words, which begin with those of the counts, and each listed word's row.

    A word such as mouse#NN takes the row of mouse, if the counts have it only without the tag.
    """
    counted = counts.words if counts else []
    rows = {word: row for row, word in enumerate(counted)}
    for bare, place in untagged_rows(listed).items():
        if bare in rows:
            rows.setdefault(listed[place], rows[bare])
    others = [word for word in listed if word not in rows]
    if counts and len(others) == len(listed):
        cause = "none of its words is in the counts. Are they the right ones?"
        raise InputError(file, None, cause)
    rows |= {word: row for row, word in enumerate(others, len(counted))}
    return [*counted, *others], rows


def _distinct_pairs(rows: Rows, row_of: dict[str, int], n_words: int) -> pl.DataFrame:
    """Number the words, and drop repeated pairs and those of a word with itself."""
    head, tail = pl.col("head_row"), pl.col("tail_row")
    numbers = pl.col("head", "tail").replace_strict(row_of, return_dtype=pl.Int64)
    rows.frame = rows.frame.with_columns(numbers.name.suffix("_row"))
    rows.frame = rows.frame.with_columns(pair=head * n_words + tail)
    if rows.frame["pair"].n_unique() < len(rows.frame):
        differs = pl.col("score") != pl.col("score").first().over("pair")
        rows.forbid(differs, "{head} and {tail} are on an earlier line with another score.")
        rows.refuse_if_wrong()
    pairs = rows.frame.unique("pair", keep="first", maintain_order=True).filter(head != tail)
    if pairs.is_empty():
        raise InputError(rows.name, None, "pairs every word with itself only.")
    return pairs


def _direction(rows: Rows, pairs: pl.DataFrame) -> tuple[str, str]:
    """Return which scores are better and how that is known, by the file's most explicit sign.

    Ranks come before the header, because the thesis's Sim is a distance. The order of the rows
    comes last, because sorting a spreadsheet reverses it.
    """
    if len(stated := pairs["better"].drop_nulls().unique()) == 1:
        return (str(stated[0]), "as the column “better” says")
    if better := _order_of_lists(pairs.drop_nulls("rank"), "rank"):
        return (better, "as the ranks show")
    header = rows.spelling.get("score", "")
    for better, _ in _SCORE_NAMES.find([header]):
        return (better, f"as the header {quoted(header)} says")
    if better := _order_of_lists(pairs.with_row_index("place"), "place"):
        return (better, "going by the order of the rows")
    raise InputError(
        rows.name,
        None,
        "its lists are not in order, so they do not show which scores are the best. Say whether "
        "larger or smaller scores are better (--better).",
    )


def _order_of_lists(pairs: pl.DataFrame, by: str) -> str | None:
    """Say whether larger or smaller scores come first, if all lists agree on that."""
    within_a_list = (pl.col("head_row").diff() == 0) & (pl.col(by).diff() != 0)
    steps = pairs.sort("head_row", by).select(pl.col("score").diff().filter(within_a_list))["score"]
    rises, falls = (steps > 0).any(), (steps < 0).any()
    if rises == falls:
        return None
    return "smaller" if rises else "larger"


def table_frame(table: Table) -> pl.DataFrame:
    heads, tails, ranks = table.lists.pairs()
    words = pl.Series(table.words, dtype=pl.Categorical)
    columns = {
        "head": words.gather(heads),
        "tail": words.gather(tails),
        "score": table.lists.without_gaps().scores,
        "rank": ranks,
    }
    better = "smaller" if table.recipe["smaller_is_better"] else "larger"
    return pl.DataFrame(columns).with_columns(better=pl.lit(better, pl.Categorical))
