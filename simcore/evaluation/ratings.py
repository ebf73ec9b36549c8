"""Reading similarity ratings: one for each pair, or one from each rater."""

import re
from pathlib import Path

import polars as pl

from simcore.errors import InputError, quoted
from simcore.evaluation.pairs import Ratings, numbered
from simcore.files import cells
from simcore.files.headers import NoHeader
from simcore.files.rows import LINE, Layout, Rows, read_rows
from simcore.words import split_tags

_WORDS = {"Word1": ("w1", "worda", "term1", "head"), "Word2": ("w2", "wordb", "term2", "tail")}
_RATER = ("annotator", "judge", "subject", "participant", "worker")
_RATING = ("simlex999", "human(mean)", "simscore", "score", "similarity", "sim", "mean")
LAYOUT = Layout(
    {**_WORDS, "Rating": _RATING},
    {"Rater": ("raterid", *_RATER, *(f"{name}id" for name in _RATER))},
    header_is_optional=True,
)
# A file in which no column has one of the usual names of a rating.
_WORDS_AND_OTHERS = Layout(_WORDS, keeps_others=True)

# These match a column's name, in lower case and with spaces between its words.
_NO_RATING = re.compile(
    r"\b(id|idx|index|nr?|no|num\w*|row|line|rank|sd|se|std\w*|dev\w*|var|variance|error|min|max"
    r"|median|sum|total|count|\w*freq\w*|conc|concreteness|len|length|time|rt|age|pos|set|fold"
    r"|agreement|confidence|unnamed)\b"
)
_MEAN = re.compile(r"\b(mean|average|avg|gold|mittelwert|moyenne|media|keskiarvo|gemiddelde)\b")
_ONE_RATER = re.compile(rf"({'|'.join(_RATER)}|rater|ann\w*|rating|score|[arjsp])? ?\d+( \w+)?")
_FINNISH_MONTHS = ("tammi", "helmi", "maalis", "huhti", "touko", "kesä", "heinä", "elo", "syys")


def read_ratings(
    path: str | Path, encoding: str | None = None, header: bool | None = None
) -> Ratings:
    r"""Read pairs of words that people have rated for similarity.

    Parameters
    ----------
    path : str or Path
        A file in any format of docs/formats.md, with two words and a rating that is higher for the
        more similar. If it has a column or a row for each rater, and no mean, each pair gets the
        raters' mean.
    encoding : str, optional
        The encoding of the text. By default it is detected.
    header : bool, optional
        Whether the first row is a header. By default the reader works that out.

    Returns
    -------
    Ratings
        A gold standard for `evaluate` and `sweep`.

    Notes
    -----
    The score is Spearman's ρ between the ratings and the table's scores. Distances are negated
    first, so higher is always better.

    Examples
    --------
    >>> _ = Path("rated.csv").write_text("cat,dog,9\ncat,car,1")
    >>> simcore.read_ratings("rated.csv")
    <Ratings: 3 words>
    """
    rows, notes = _rated(Path(path), encoding, header, start_only=False)
    words = split_tags(pl.concat([rows.frame["Word1"], rows.frame["Word2"]]).to_list()).words
    if all(word == word.upper() for word in words):
        words = [word.lower() for word in words]
    words, pairs = numbered(words[: len(rows.frame)], words[len(rows.frame) :])
    about = {"files": [rows.name], "pairs": len(pairs), "words": len(words)}
    if notes:
        about["note"] = " ".join(notes)
    return Ratings(words, about, pairs, rows.frame["Rating"].to_numpy()[:, None])


def rating_rows(
    path: Path, encoding: str | None = None, header: bool | None = None, start_only: bool = False
) -> Rows:
    """Return the checked columns Word1, Word2 and Rating as text, for a preview."""
    rows, _ = _rated(path, encoding, header, start_only)
    rows.frame = rows.frame.with_columns(pl.col("Rating").round(4).cast(pl.String))
    return rows


def _rated(
    path: Path, encoding: str | None, header: bool | None, start_only: bool
) -> tuple[Rows, list[str]]:
    """Return a row for each pair with its rating as a number, and notes on how that was found."""
    try:
        rows = read_rows(path, LAYOUT, encoding, header=header, start_only=start_only)
    except NoHeader as no_rating:
        try:
            rows = read_rows(path, _WORDS_AND_OTHERS, encoding, header, start_only=start_only)
        except NoHeader:
            raise no_rating from None
        if not (columns := _rating_columns(rows)):
            raise no_rating from None
        notes = _take_mean_of_columns(rows, columns)
    else:
        notes = _undo_dates(rows)
        has_raters = rows.fills("Rater")
        rows.frame = rows.frame.with_columns(rows.numbers("Rating", required=not has_raters))
        notes += _take_mean_of_rows(rows) if has_raters else []
    rows.require("Word1", "Word2")
    rows.refuse_if_wrong()
    rows.frame = rows.frame.select(LINE, "Word1", "Word2", "Rating")
    return rows, notes


def _rating_columns(rows: Rows) -> list[str]:
    """Choose the column of means, or else the raters' columns, among those that hold numbers."""
    names = {
        column: " ".join(re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))
        for column, name in rows.others.items()
        if _holds_numbers(rows.frame[column])
    }
    names = {column: n.lower() for column, n in names.items() if not _NO_RATING.search(n.lower())}
    means = [column for column, name in names.items() if _MEAN.search(name)]
    raters = [column for column, name in names.items() if _ONE_RATER.fullmatch(name)]
    columns = means or raters or list(names)
    if len(columns) > 1 and (means or not (raters or _share_a_scale(rows, columns))):
        listed = ", ".join(quoted(rows.others[column]) for column in columns[:5])
        raise InputError(
            rows.name,
            None,
            f"the rating could be in any of {listed}. Name the right column Rating, or name the "
            "raters' columns Rater 1, Rater 2 and so on.",
        )
    return columns


def _holds_numbers(column: pl.Series) -> bool:
    """Most cells decide, so that one mistyped rating is reported and its column is not lost."""
    filled = column.filter(~column.str.to_lowercase().is_in(cells.BLANKS))
    return 2 * sum(bool(cells.NUMBER.fullmatch(cell)) for cell in filled) >= len(filled) > 0


def _share_a_scale(rows: Rows, columns: list[str]) -> bool:
    """Could these be raters under their own names, giving whole or half points on one scale?"""
    text = rows.frame.select(pl.col(columns).str.replace(",", ".", literal=True))
    values = text.cast(pl.Float64, strict=False)
    highest = [value or 0 for value in values.max().row(0)]
    are_points = all((2 * column % 1 == 0).all() for column in values)
    return are_points and max(highest) <= max(10, 2 * min(highest))


def _take_mean_of_columns(rows: Rows, columns: list[str]) -> list[str]:
    given = pl.DataFrame([rows.numbers(column) for column in columns])
    rows.refuse_if_wrong()
    rows.frame = rows.frame.with_columns(Rating=given.mean_horizontal())
    rows.forbid(pl.col("Rating").is_null(), "{Word1} and {Word2} have no rating.")
    names = [rows.others[column] for column in columns]
    rows.ignored = [name for name in rows.ignored if name not in names]
    if len(names) == 1:
        return [f"The ratings are those of the column {quoted(names[0])}."]
    return [f"Each rating is the mean of the columns {', '.join(map(quoted, names))}."]


def _take_mean_of_rows(rows: Rows) -> list[str]:
    rows.refuse_if_wrong()
    pairs = rows.frame.group_by("Word1", "Word2", maintain_order=True)
    rows.frame = pairs.agg(pl.col(LINE).first(), pl.col("Rating").mean())
    rows.forbid(pl.col("Rating").is_null(), "{Word1} and {Word2} have no rating.")
    return ["Each rating is the mean of the pair's raters."]


def _undo_dates(rows: Rows) -> list[str]:
    """Mend ratings that a Finnish spreadsheet took for dates, as in the published FinnSim-300.

    There 1.8 has become 1.elo, the first of August. So would 1.08, which makes the mending
    ambiguous in a file that has ratings with two decimals. Such a file is left as it is.
    """
    rating = rows.frame["Rating"]
    dates = rating.str.contains(rf"^\d\d?\.({'|'.join(_FINNISH_MONTHS)})$")
    if not dates.any() or rating.str.contains(r"[.,]\d\d$").any():
        return []
    mended = rating.str.replace_many({m: str(n) for n, m in enumerate(_FINNISH_MONTHS, 1)})
    rows.frame = rows.frame.with_columns(mended.zip_with(dates, rating))
    first = dates.arg_true()[0]
    return [
        f"Ratings that a spreadsheet had turned into dates ({dates.sum():,}) were read "
        f"as numbers again: {rating[first]} as {mended[first]}."
    ]
