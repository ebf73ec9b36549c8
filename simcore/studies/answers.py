"""Reading the answers in a file of labels, however they are spelt and laid out."""

import polars as pl

from simcore.errors import InputError, quoted
from simcore.files.cells import BLANKS
from simcore.files.rows import LINE, Rows
from simcore.studies.labels import VOTES
from simcore.terms import SENSES

# A spreadsheet or pandas writes 1 as 1.0 in a column that has gaps.
TRUE = ("true", "t", "yes", "y", "1", "1.0", "1,0")
FALSE = ("false", "f", "no", "n", "0", "0.0", "0,0")
_SPELLINGS = {s: s for s in SENSES} | dict.fromkeys(TRUE, "good") | dict.fromkeys(FALSE, "bad")
_NO_ANSWER = (*BLANKS, "<na>", "#n/a", "-")
# Columns that sum up the annotators' columns beside them, and are nobody's answers.
_SUMMARIES = {
    *("majority", "gold", "consensus", "final", "adjudicated", "agree", "agreement", "unanimous"),
    *("disagreement", "mean", "average", "median", "mode", "sum", "total", "id", "index"),
    *(name.lower() for name in VOTES),
}


def read_answers(rows: Rows) -> None:
    """Turn Sense into good, bad or null, and each annotator's own column into rows of theirs."""
    annotators = {} if rows.fills("Annotator") else _annotator_columns(rows)
    if not annotators:
        rows.refuse_unknown("Sense")
    answers = [_answers(rows, column, name) for column, name in annotators.items()]
    frame = rows.frame.with_columns(_answers(rows, "Sense", "Sense")).drop(*rows.others)
    if annotators:
        # An Ease beside several answers cannot be put down to any one of them.
        judgments = (
            frame.with_columns(Annotator=pl.lit(name), Sense=given, Ease=pl.lit(""))
            for name, given in zip(annotators.values(), answers, strict=True)
        )
        unused = ["Ease"] if rows.fills("Ease") and not frame["Sense"].count() else []
        rows.ignored = [name for name in rows.ignored if name not in annotators.values()] + unused
        rows.how_read += f", a column for each of the annotators {_listed(annotators)}"
        # The line itself stays if it has a ready-made label, or if it is all there is of its pair.
        is_answered = pl.any_horizontal(given.is_not_null() for given in answers)
        lines = frame.filter(pl.col("Sense").is_not_null() | ~is_answered)
        frame = pl.concat([lines, *(part.drop_nulls("Sense") for part in judgments)])
        frame = frame.sort(LINE, maintain_order=True)
    rows.frame, rows.others = frame, {}


def _answers(rows: Rows, column: str, name: str) -> pl.Series:
    text = rows.frame[column].str.to_lowercase()
    answers = text.replace_strict(_SPELLINGS, default=None, return_dtype=pl.String)
    name = name.replace("{", "{{").replace("}", "}}")  # The cause is a format string.
    rows.forbid(
        answers.is_null() & ~text.is_in(_NO_ANSWER),
        f"{name} is {{{column}}}, but must be good or bad (or 1 or 0, yes or no, true or false).",
    )
    return answers


def _annotator_columns(rows: Rows) -> dict[str, str]:
    """Return the unknown columns that hold answers, each with its annotator's name.

    Yes and no may answer any question. So they count only if there are several such columns, and
    no other column holds the answers.
    """
    plain: dict[str, str] = {}
    coded: dict[str, str] = {}
    for column, name in rows.others.items():
        text = rows.frame[column].str.to_lowercase()
        text = text.filter(~text.is_in(_NO_ANSWER))
        if name.lower() in _SUMMARIES or 2 * text.is_in(list(_SPELLINGS)).sum() <= len(text):
            continue
        (plain if text.is_in(SENSES).any() else coded)[column] = name
    if rows.fills("Sense"):
        return plain if len(plain) > 1 else {}
    if plain and coded:
        raise InputError(
            rows.name,
            None,
            f"has good and bad in {_listed(plain)}, but other words or numbers in "
            f"{_listed(coded)}. If each column is an annotator's, spell their answers alike. "
            "Delete any column that is not.",
        )
    found = plain or coded
    if len(set(found.values())) < len(found):
        raise InputError(rows.name, None, "has two annotators' columns of the same name.")
    return found if len(found) > 1 else {}


def _listed(columns: dict[str, str]) -> str:
    names = list(columns.values())
    more = f" and {len(names) - 10} more" if len(names) > 10 else ""
    return ", ".join(map(quoted, names[:10])) + more
