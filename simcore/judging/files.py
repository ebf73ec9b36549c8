"""Reading a file of labels or judgments, and checking it against itself and against a study."""

import hashlib
from pathlib import Path

import polars as pl

from simcore.files.rows import LINE, Layout, Rows, read_rows
from simcore.terms import EASES, KINDS, MOST_WORD_LENGTH, SENSES, SPLITS, VARIABLES, WHOLE_VARIABLES

WORDS = ["Head", "Tail"]
FLAGS = {"Slip": False, "Excluded": False, "Late": False, "Random": True}
NUMBERS = ("Ms", "Sequence", "Guidelines")
LAYOUT = Layout(
    {"Head": (), "Tail": ()},
    {
        "Sense": (),
        "Annotator": (),
        **dict.fromkeys(
            ("Ease", "Split", "Kind", "Ruling", "Time", *FLAGS, *NUMBERS, *VARIABLES), ()
        ),
    },
)
TEST_SHARE = 0.2
_TRUE, _FALSE = ("true", "1", "yes", "t"), ("false", "0", "no", "f")


def read_labels(path: Path, encoding: str | None = None) -> Rows:
    """Return one checked row for each pair and annotator. Annotator is "" on a ready-made label."""
    rows = read_rows(path, LAYOUT, encoding)
    rows.require(*WORDS)
    if any((rows.frame[column] != "").any() for column in ("Sense", "Ease", "Annotator")):
        rows.choices("Sense", SENSES, required=True)  # Else it is a plain list of pairs.
    for column in (*WORDS, "Annotator"):
        too_long = pl.col(column).str.len_chars() > MOST_WORD_LENGTH
        rows.forbid(
            too_long, f"{column} {{{column}}} is past the limit of {MOST_WORD_LENGTH} characters."
        )
    numbers = [rows.numbers(name, whole=name in WHOLE_VARIABLES) for name in VARIABLES]
    for values in numbers:
        if values.name in WHOLE_VARIABLES:
            wrong = (values != values.round()) | (values < 0) | (values > 2**53)
            rows.forbid(wrong, f"{values.name} {{{values.name}}} is not a count.")
    flags = {
        name: rows.choices(name, _TRUE + _FALSE).is_in(_TRUE).fill_null(default)
        for name, default in FLAGS.items()
    }
    rows.frame = rows.frame.with_columns(
        *numbers,
        *(rows.numbers(name).clip(0, 2**31 - 1).cast(pl.Int64) for name in NUMBERS),
        rows.choices("Sense", SENSES),
        rows.choices("Ease", EASES),
        rows.choices("Split", SPLITS),
        rows.choices("Kind", KINDS),
        rows.choices("Ruling", SENSES),
        _times(rows),
        **flags,
    )
    rows.refuse_if_wrong()
    _refuse_contradictions(rows)
    rows.frame = rows.frame.unique([*WORDS, "Annotator"], keep="first", maintain_order=True)
    return rows


def _times(rows: Rows) -> pl.Series:
    """Read ISO times. A spreadsheet may have rewritten them; then the judgment has no time."""
    text = (
        rows.frame["Time"].str.replace(" ", "T").str.replace(r"(:\d\d:\d\d[.\d]*)Z?$", "${1}+00:00")
    )
    return text.str.to_datetime(
        "%Y-%m-%dT%H:%M:%S%.f%#z", strict=False, time_unit="us", time_zone="UTC"
    )


def either_way() -> pl.Expr:
    """A key that a pair shares with its reverse."""
    ends = pl.min_horizontal(WORDS), pl.max_horizontal(WORDS)
    return pl.concat_str(ends, separator="\0").alias("either_way")


def _refuse_contradictions(rows: Rows) -> None:
    def differs(column: str, *keys: str | pl.Expr) -> pl.Expr:
        return pl.col(column) != pl.col(column).first(ignore_nulls=True).over(keys)

    rows.forbid(pl.col("Head") == pl.col("Tail"), "{Head} is paired with itself.")
    rows.forbid(
        differs("Sense", *WORDS, "Annotator") | differs("Ease", *WORDS, "Annotator"),
        "{Head} and {Tail} have another answer above. Several answers need an Annotator each.",
    )
    rows.forbid(
        differs("Split", either_way()),
        "{Head} and {Tail}, or their reverse, stand above in the other split.",
    )
    rows.forbid(differs("Ruling", *WORDS), "{Head} and {Tail} have another Ruling above.")
    named = pl.col("Annotator") != ""
    rows.forbid(named & differs("Kind", "Annotator"), "{Annotator} has another Kind above.")
    rows.refuse_if_wrong()


def settle_splits(rows: Rows, known: pl.DataFrame, seed: int) -> None:
    """Give every row a split: its pair's or its reverse's, or else one drawn 80/20.

    `known` has the Head, Tail and Split of the study's pairs. The draw depends on the seed and
    the words alone, not on the order of the rows.
    """
    settled = known.select(either_way(), settled="Split").unique("either_way")
    rows.frame = rows.frame.with_columns(either_way()).join(
        settled, on="either_way", how="left", maintain_order="left"
    )
    rows.forbid(
        pl.col("Split") != pl.col("settled"),
        "{Head} and {Tail}, or their reverse, are already in the study's {settled} split.",
    )
    split = pl.coalesce("settled", pl.col("Split").first(ignore_nulls=True).over("either_way"))
    frame = rows.frame.with_columns(Split=split)
    open_pairs = sorted(
        frame.filter(pl.col("Split").is_null())["either_way"].unique(),
        key=lambda pair: hashlib.blake2b(f"{seed} {pair}".encode(), digest_size=8).digest(),
    )
    test = open_pairs[: round(TEST_SHARE * len(open_pairs))]
    drawn = (
        pl.when(pl.col("either_way").is_in(test)).then(pl.lit("test")).otherwise(pl.lit("train"))
    )
    rows.frame = (
        frame.with_columns(Split=pl.coalesce("Split", drawn))
        .drop("settled", "either_way")
        .sort(LINE)
    )
