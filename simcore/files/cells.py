"""How a word is spelt inside a cell, so that the reader undoes exactly what the writer does."""

import re
from collections.abc import Sequence

import polars as pl

BLANKS = ("", "na", "n/a", "nan", "null", "none")  # in columns of numbers and keywords only
NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?")
QUOTED = re.compile(r'"[^"]+"\t"[^"]+"\t')

# A spreadsheet runs a cell that starts with one of these. An apostrophe in front stops it.
_FORMULA = r"'*[=+\-@\t\r]"
_NEEDED_QUOTES = re.compile(r'"(?=.*[",;].*")(?:[^"]|"")*"')


def escaped(text: pl.Expr) -> pl.Expr:
    return text.str.replace(f"^({_FORMULA})", "'${1}")


def cleaned(text: pl.Expr, is_csv: bool) -> pl.Expr:
    text = text.fill_null("").str.strip_chars().str.normalize("NFC")
    return text.str.replace(f"^'({_FORMULA})", "${1}") if is_csv else text


def look_quoted(cells_with_quotes: Sequence[str]) -> bool:
    """Tell TSV as spreadsheets and pandas quote it from verbatim TSV, in which " is a word."""
    return bool(cells_with_quotes) and all(map(_NEEDED_QUOTES.fullmatch, cells_with_quotes))
