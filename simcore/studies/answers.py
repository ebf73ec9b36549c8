"""Reading the answers in a file of labels, however they are spelt and laid out."""

from collections import Counter

import polars as pl

from simcore.errors import InputError, quoted
from simcore.files.cells import BLANKS
from simcore.files.rows import LINE, Rows
from simcore.studies.labels import VOTES, senses_of
from simcore.studies.questions import BUILT_IN, Question

# A spreadsheet or pandas writes 1 as 1.0 in a column that has gaps.
TRUE = ("true", "t", "yes", "y", "1", "1.0", "1,0")
FALSE = ("false", "f", "no", "n", "0", "0.0", "0,0")
SKIP = ""  # the answer of someone who did not know the words, as the database has it
_MEAN_DECIMALS = 6  # as in the labels that are exported
_SKIP_WORDS = ("skip", "skipped")
_NO_ANSWER = (*BLANKS, "<na>", "#n/a", "-")
# Columns that sum up the annotators' columns beside them, and are nobody's answers.
_SUMMARIES = {
    *("majority", "gold", "consensus", "final", "adjudicated", "agree", "agreement", "unanimous"),
    *("disagreement", "mean", "average", "median", "mode", "sum", "total", "id", "index"),
    *("stdev", "variance"),
    *(name.lower() for name in VOTES),
}


def answer_column(question: Question) -> str:
    """The name under which files have the answers."""
    return question.columns[0]


def read_answers(rows: Rows, question: Question) -> None:
    """Make Answer a value, `SKIP` or null, and each annotator's own column into rows of theirs."""
    own = answer_column(question)
    if question.is_sense:
        _take_answer_for_sense(rows, question)
    annotators = {} if rows.fills("Annotator") else _annotator_columns(rows, question)
    if not annotators:
        rows.refuse_unknown(own)
    answers = [_with_skips(rows, column, name, question) for column, name in annotators.items()]
    own_answers = _own_answers(rows, question)
    if not question.is_sense:
        _check_sense(rows, own_answers, question, has_others=bool(annotators))
    frame = rows.frame.with_columns(Answer=own_answers).drop("Sense", "Skipped", *rows.others)
    if annotators:
        # An Ease beside several answers cannot be put down to any one of them.
        judgments = (
            frame.with_columns(Annotator=pl.lit(name), Answer=given, Ease=pl.lit(""))
            for name, given in zip(annotators.values(), answers, strict=True)
        )
        unused = ["Ease"] if rows.fills("Ease") and not frame["Answer"].count() else []
        rows.ignored = [name for name in rows.ignored if name not in annotators.values()] + unused
        rows.how_read += f", a column for each of the annotators {_listed(annotators)}"
        # The line itself stays if it has a ready-made label, or if it is all there is of its pair.
        is_answered = pl.any_horizontal(given.is_not_null() for given in answers)
        lines = frame.filter(pl.col("Answer").is_not_null() | ~is_answered)
        frame = pl.concat([lines, *(part.drop_nulls("Answer") for part in judgments)])
        frame = frame.sort(LINE, maintain_order=True)
    rows.frame, rows.others = frame, {}


def read_values(rows: Rows, column: str, question: Question, required: bool = False) -> pl.Series:
    """Read a column of the question's answers, without skips or means."""
    cells = rows.frame[column]
    values = _values(cells, question)
    _forbid_unread(rows, column, column, values, question)
    if required:
        rows.forbid(values.is_null() & ~_is_unread(cells, values), f"{column} is empty.")
    return values


def _own_answers(rows: Rows, question: Question) -> pl.Series:
    """Read the column of answers, where a ready-made label on an interval scale may be a mean."""
    own, is_label = answer_column(question), rows.frame["Annotator"] == ""
    answers = _values_or_skips(rows.frame[own], question)
    if question.level == "interval":
        numbers = question.numbers
        means = _numbers(rows.frame[own]).round(_MEAN_DECIMALS)
        is_mean = means.is_between(min(numbers.values()), max(numbers.values())) & is_label
        spelt = means.replace_strict(
            {number: value for value, number in numbers.items()},
            default=means.cast(pl.String),
            return_dtype=pl.String,
        )
        answers = answers.fill_null(pl.select(pl.when(is_mean).then(spelt)).to_series())
    _forbid_unread(rows, own, own, answers, question)
    is_skipped = rows.choices("Skipped", TRUE + FALSE).is_in(TRUE).fill_null(False)
    rows.forbid(is_skipped & (answers != SKIP), f"Skipped is true, but {own} is {{{own}}}.")
    answers = answers.set(is_skipped, SKIP)
    rows.forbid(is_label & (answers == SKIP), "a skip needs the Annotator who skipped.")
    return answers


def _with_skips(rows: Rows, column: str, name: str, question: Question) -> pl.Series:
    answers = _values_or_skips(rows.frame[column], question)
    _forbid_unread(rows, column, name, answers, question)
    return answers


def _values_or_skips(cells: pl.Series, question: Question) -> pl.Series:
    values = _values(cells, question)
    return values.set(values.is_null() & cells.str.to_lowercase().is_in(_SKIP_WORDS), SKIP)


def _values(cells: pl.Series, question: Question) -> pl.Series:
    """A cell may hold an answer's value or label in any letter case, or 3.0 for the value 3."""
    labels = Counter(answer.label.lower() for answer in question.answers)
    spellings = {a.label.lower(): a.value for a in question.answers if labels[a.label.lower()] == 1}
    spellings |= {value.lower(): value for value in question.values}
    if question.is_sense:
        spellings |= dict.fromkeys(TRUE, "good") | dict.fromkeys(FALSE, "bad")
    values = pl.Series(question.values)
    numbers = {n: v for n, v in zip(_numbers(values), values, strict=True) if n is not None}
    distinct = cells.unique()
    text = distinct.str.to_lowercase()
    tidied = text.str.normalize("NFKC").str.replace(r"(\w)\.$", "${1}")
    found = {
        cell: spellings.get(lower) or spellings.get(tidy) or numbers.get(number)
        for cell, lower, tidy, number in zip(distinct, text, tidied, _numbers(text), strict=True)
    }
    return cells.replace_strict(found, default=None, return_dtype=pl.String)


def _numbers(cells: pl.Series) -> pl.Series:
    return cells.str.replace_many({",": ".", "−": "-"}).cast(pl.Float64, strict=False)


def _is_unread(cells: pl.Series, answers: pl.Series) -> pl.Series:
    return answers.is_null() & ~cells.str.to_lowercase().is_in(_NO_ANSWER)


def _forbid_unread(
    rows: Rows, column: str, name: str, answers: pl.Series, question: Question
) -> None:
    allowed = f"one of {', '.join(question.values)}"
    if question.is_sense:
        allowed = "good or bad (or 1 or 0, yes or no, true or false)"
    elif question.level == "interval":
        allowed += ". Only a label without an Annotator may be a mean between them"
    # The cause is a format string.
    name, allowed = (text.replace("{", "{{").replace("}", "}}") for text in (name, allowed))
    rows.forbid(
        _is_unread(rows.frame[column], answers), f"{name} is {{{column}}}, but must be {allowed}."
    )


def _take_answer_for_sense(rows: Rows, sense: Question) -> None:
    """A column Answer may hold Sense. If it holds anything else, the question is another one."""
    if "Answer" not in rows.spelling:
        return
    cells = rows.frame["Answer"]
    unread = cells.filter(_is_unread(cells, _values_or_skips(cells, sense)))
    if len(unread):
        fitting = (q.name for q in BUILT_IN.values() if _values(unread, q).count())
        raise InputError(
            rows.name,
            None,
            f"has a column Answer with values such as {quoted(unread[0])}, but the question is "
            "Sense, which takes good or bad. Import the file as a new study and choose its "
            f"question (--question {next(fitting, 'FILE.toml')}), or delete that column.",
        )
    if rows.fills("Sense"):
        rows.ignored = [*rows.ignored, rows.spelling["Answer"]]
    else:
        rows.frame = rows.frame.with_columns(Sense="Answer")
        rows.spelling = {**rows.spelling, "Sense": rows.spelling["Answer"]}


def _check_sense(rows: Rows, answers: pl.Series, question: Question, has_others: bool) -> None:
    """Under any other question than Sense, Sense follows from the answer and is never stored."""
    senses = _values(rows.frame["Sense"], BUILT_IN["sense"])
    if not has_others:
        rows.forbid(
            senses.is_not_null() & (rows.frame["Answer"] == ""),
            "Sense is {Sense}, but this study asks another question, and Answer is empty.",
        )
    derived = senses_of(answers.replace(SKIP, None), question)
    if (senses != derived).any():
        rows.ignored = [*rows.ignored, "Sense, since other answers count as good here"]


def _annotator_columns(rows: Rows, question: Question) -> dict[str, str]:
    """Return the unknown columns that hold answers, each with its annotator's name.

    Yes, no and numbers may answer any question. So they count only if there are several such
    columns, and no other column holds the answers.
    """
    plain: dict[str, str] = {}
    coded: dict[str, str] = {}
    for column, name in rows.others.items():
        cells = rows.frame[column]
        answers = _values_or_skips(cells, question)
        if name.lower() in _SUMMARIES or answers.count() <= _is_unread(cells, answers).sum():
            continue
        words = cells.filter(answers != SKIP).str.to_lowercase()
        is_code = words.is_in(TRUE + FALSE) | _numbers(words).is_not_null()
        (coded if is_code.all() else plain)[column] = name
    if rows.fills(answer_column(question)):
        return plain if len(plain) > 1 else {}
    if plain and coded:
        spelt_out = "good and bad" if question.is_sense else "the answers spelt out"
        raise InputError(
            rows.name,
            None,
            f"has {spelt_out} in {_listed(plain)}, but other words or numbers in "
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
