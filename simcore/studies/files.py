"""Reading a file of labels or judgments, and checking it against itself and against a study."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from simcore.files.cells import BLANKS, ungrouped
from simcore.files.rows import LINE, Layout, Rows, read_rows
from simcore.studies.answers import FALSE, TRUE, answer_column, read_answers, read_values
from simcore.studies.bundle import Bundle
from simcore.studies.draw_columns import read_draw_columns
from simcore.studies.example_columns import EXAMPLE_COLUMNS, check_examples
from simcore.studies.feature_columns import read_feature_columns
from simcore.studies.labels import MARKS, PAIR, VOTES, Records, as_labels, labelled
from simcore.studies.questions import Question
from simcore.terms import (
    ANNOTATOR_KINDS,
    EASES,
    EVERY_VARIABLE,
    FEATURES,
    MOST_WORD_LENGTH,
    SPLITS,
    WHOLE_VARIABLES,
    variables_in,
)

WORDS = ["Head", "Tail"]
FLAGS = {name: False for name in MARKS if name != "Skipped"} | {"Random": True}
NUMBERS = ("Ms", "Sequence", "Guidelines")
PAIR_COLUMNS = [*PAIR, "Random", *EVERY_VARIABLE, *EXAMPLE_COLUMNS]
TEST_SHARE = 0.2


def layout_for(question: Question) -> Layout:
    own, other_names = answer_column(question), ("label", "judgment", "judgement")
    plain = ("Answer", "Sense", "Annotator", "Ease", "Split", "Kind", "Ruling", "Time", "Skipped")
    return Layout(
        {"Head": ("word1", "w1"), "Tail": ("word2", "w2")},
        {
            **dict.fromkeys((*plain, *FLAGS, *NUMBERS, *EVERY_VARIABLE), ()),
            **EXAMPLE_COLUMNS,
            own: other_names if question.is_sense else (*other_names, "rating", "relation"),
        },
        header_is_optional=True,
        expected={own: [value.lower() for value in question.values]},
        keeps_others=True,
    )


def pairs_frame(records: Records, also: Sequence[str] = ()) -> pl.DataFrame:
    """One row for each pair, labelled or not, in the study's order."""
    pairs = as_labels(labelled(records), records.question)
    examples = [records.pairs[name] for name in EXAMPLE_COLUMNS if name in records.pairs]
    return pairs.select(*PAIR, "Random", *variables_in(pairs.columns), *also).hstack(examples)


def read_labels(
    path: Path,
    question: Question,
    encoding: str | None = None,
    header: bool | None = None,
    start_only: bool = False,
) -> Rows:
    rows = read_rows(path, layout_for(question), encoding, header=header, start_only=start_only)
    return check_labels(rows, question)


def read_bundle(bundle: Bundle, question: Question, start_only: bool = False) -> Rows:
    """Return a bundle's pairs, in their order, and then its judgments."""
    tables = [read_labels(path, question, "utf-8", start_only=start_only) for path in bundle.tables]
    return Rows(
        " and ".join(rows.name for rows in tables),
        pl.concat([rows.frame for rows in tables], how="diagonal_relaxed"),
        "a bundle",
        is_whole=all(rows.is_whole for rows in tables),
    )


def check_labels(rows: Rows, question: Question) -> Rows:
    """Return one checked row for each pair and annotator.

    Annotator is "" on a ready-made label. A row without Answer only says that there is such a pair.
    """
    rows.require(*WORDS)
    _forbid_doubtful_na(rows)
    read_feature_columns(rows)
    read_draw_columns(rows)
    if not question.ease and rows.fills("Ease"):
        rows.ignored = [*rows.ignored, "Ease, which the question does not ask"]
        rows.frame = rows.frame.with_columns(Ease=pl.lit(""))
    read_answers(rows, question)
    check_examples(rows)
    rows.forbid(
        pl.col("Annotator").str.len_chars() > MOST_WORD_LENGTH,
        f"Annotator {{Annotator}} is past the limit of {MOST_WORD_LENGTH} characters.",
    )
    flags = {
        name: rows.choices(name, TRUE + FALSE).is_in(TRUE).fill_null(default)
        for name, default in FLAGS.items()
    }
    rows.frame = rows.frame.drop(name for name in FEATURES if not rows.fills(name))
    variables = [name for name in EVERY_VARIABLE if name in rows.frame]
    rows.frame = rows.frame.with_columns(
        *(_counts(rows, n, 2**53) if n in WHOLE_VARIABLES else rows.numbers(n) for n in variables),
        *(_counts(rows, name, 2**31 - 1).cast(pl.Int64, strict=False) for name in NUMBERS),
        rows.choices("Ease", EASES),
        rows.choices("Split", SPLITS),
        rows.choices("Kind", ANNOTATOR_KINDS),
        read_values(rows, "Ruling", question),
        _times(rows),
        **flags,
    )
    _forbid_contradictions(rows)
    _merge_repeats(rows)
    rows.refuse_if_wrong()
    rows.ignored = [name for name in rows.ignored if name not in VOTES]
    return rows


def _forbid_doubtful_na(rows: Rows) -> None:
    if (is_na := rows.frame["Annotator"] == "NA").any():
        others = rows.frame.drop(LINE, *WORDS, "Annotator")
        rows.forbid(
            is_na & any((column == "NA").any() for column in others),
            "Annotator “NA” may be a name or, as in other columns, a missing value. "
            'Leave missing values empty (in R, na = "").',
        )


def _counts(rows: Rows, name: str, most: int) -> pl.Series:
    """Read whole numbers. 1,840 can only have a thousands mark, but 1,000 might also be 1."""
    rows.frame = rows.frame.with_columns(ungrouped(rows.frame[name], r"^\d{1,3}[.,]000$"))
    values = rows.numbers(name, whole=True)
    wrong = (values != values.round()) | (values < 0) | (values > most)
    rows.forbid(wrong, f"{name} {{{name}}} is not a whole number from 0 to {most:,}.")
    return values


def _times(rows: Rows) -> pl.Series:
    """Read ISO times. A spreadsheet may have rewritten them; then the judgment has no time."""
    text = (
        rows.frame["Time"].str.replace(" ", "T").str.replace(r"(:\d\d:\d\d[.\d]*)Z?$", "${1}+00:00")
    )
    times = text.str.to_datetime(
        "%Y-%m-%dT%H:%M:%S%.f%#z", strict=False, time_unit="us", time_zone="UTC"
    )
    times = pl.select(pl.when(times.dt.year().is_between(1900, 2999)).then(times)).to_series()
    if not text.filter(times.is_null()).str.to_lowercase().is_in(BLANKS).all():
        rows.ignored = [*rows.ignored, "Time, where it is not like 2026-03-14T12:00:00Z"]
    return times


def unordered_pair() -> pl.Expr:
    """A key that a pair shares with its reverse."""
    ends = pl.min_horizontal(WORDS), pl.max_horizontal(WORDS)
    return pl.concat_str(ends, separator="\0").alias("unordered_pair")


def item_key(question: Question) -> pl.Expr:
    """A key that is the same for pairs that an annotator would take for one item."""
    key = pl.concat_str(WORDS, separator="\0") if question.directed else unordered_pair()
    return key.alias("item")


def _differs(column: str, *keys: str | pl.Expr) -> pl.Expr:
    return pl.col(column) != pl.col(column).first(ignore_nulls=True).over(keys)


def _forbid_contradictions(rows: Rows) -> None:
    rows.forbid(pl.col("Head").replace("", None) == pl.col("Tail"), "{Head} is paired with itself.")
    rows.forbid(
        _differs("Split", unordered_pair()),
        "{Head} and {Tail}, or their reverse, stand above in the other split.",
    )
    rows.forbid(_differs("Ruling", *WORDS), "{Head} and {Tail} have another Ruling above.")
    named = pl.col("Annotator") != ""
    rows.forbid(named & _differs("Kind", "Annotator"), "{Annotator} has another Kind above.")


def _merge_repeats(rows: Rows) -> None:
    """Rows that repeat an answer become one, with whatever any of them says."""
    key, marks = [*WORDS, "Annotator"], [name for name in MARKS if name in FLAGS]
    if rows.frame.n_unique(key) < len(rows.frame):
        rows.forbid(
            _differs("Answer", *key) | _differs("Ease", *key),
            "{Head} and {Tail} have another answer above. Several answers need an Annotator each.",
        )
        rows.frame = rows.frame.group_by(key, maintain_order=True).agg(
            pl.col(marks).any(), pl.exclude(*key, *marks).first(ignore_nulls=True)
        )


def assign_splits(rows: Rows, known: pl.DataFrame, seed: int) -> int:
    """Give every row a split: its pair's or its reverse's, or else one drawn 80/20.

    `known` has the Head, Tail and Split of the study's pairs. The draw depends on the seed and
    the words alone, not on the order of the rows. Return the number of pairs drawn.
    """
    stored_split = known.select(unordered_pair(), stored_split="Split").unique("unordered_pair")
    rows.frame = rows.frame.with_columns(unordered_pair()).join(
        stored_split, on="unordered_pair", how="left", maintain_order="left"
    )
    rows.forbid(
        pl.col("Split") != pl.col("stored_split"),
        "{Head} and {Tail}, or their reverse, are already in the study's {stored_split} split.",
    )
    split = pl.coalesce(
        "stored_split", pl.col("Split").first(ignore_nulls=True).over("unordered_pair")
    )
    frame = rows.frame.with_columns(Split=split)
    open_pairs = sorted(
        frame.filter(pl.col("Split").is_null())["unordered_pair"].unique(),
        key=lambda pair: hashlib.blake2b(f"{seed} {pair}".encode(), digest_size=8).digest(),
    )
    test = open_pairs[: round(TEST_SHARE * len(open_pairs))]
    drawn = (
        pl.when(pl.col("unordered_pair").is_in(test))
        .then(pl.lit("test"))
        .otherwise(pl.lit("train"))
    )
    rows.frame = frame.with_columns(Split=pl.coalesce("Split", drawn)).drop(
        "stored_split", "unordered_pair"
    )
    return len(open_pairs)
