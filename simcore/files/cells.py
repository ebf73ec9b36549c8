"""How a word is spelt inside a cell, so that the reader undoes exactly what the writer does."""

import re

import polars as pl

BLANKS = ("", "na", "n/a", "nan", "null", "none")  # in columns of numbers and keywords only
NUMBER = re.compile(r"[-+−]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?")
FULL_WIDTH = dict(zip("０１２３４５６７８９．，－", "0123456789.,-", strict=True))
IN_DOUBT = r"^[-+−]?[1-9]\d{0,2}[.,]\d{3}$"  # 1,000 and 1.000 may mean one or a thousand

_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
# What a spreadsheet leaves in a CSV file of such words as -teos, 1e5 and 3/4.
MANGLED = (
    r"(?:#(?:NAME\?|VALUE!|REF!|DIV/0!|NUM!)|Err:5\d\d|\d[.,]\d+E[-+]\d\d+"
    rf"|\d\d?-{_MONTH}|{_MONTH}-\d\d)$"
)
# A spreadsheet runs a cell that starts with one of these signs. An apostrophe in front stops it.
_ESCAPED = rf"'*(?:[=+\-@\t\r]|{MANGLED})"
_NEEDED_QUOTES = r'^"(?:[^"]|"")*(?:""|[,;])(?:[^"]|"")*"$'


def escaped(text: pl.Expr) -> pl.Expr:
    return pl.when(text.str.contains(f"^{_ESCAPED}")).then("'" + text).otherwise(text)


def unescaped(text: pl.Expr) -> pl.Expr:
    return pl.when(text.str.contains(f"^'{_ESCAPED}")).then(text.str.slice(1)).otherwise(text)


def cleaned(text: pl.Expr) -> pl.Expr:
    return text.fill_null("").str.strip_chars().str.normalize("NFC")


def ungrouped(numbers: pl.Series, in_doubt: str = IN_DOUBT) -> pl.Series:
    """Drop the mark between thousands, if some cell shows that it cannot be the decimal one."""
    for mark, decimal in (("[ \xa0\u2009\u202f'’]", "[.,]"), (",", r"\."), (r"\.", ",")):
        marked = numbers.filter(numbers.str.contains(mark))
        grouped = rf"^[-+−]?[1-9]\d{{0,2}}({mark}\d{{3}})+({decimal}\d+)?$"
        if marked.str.contains(grouped).all() and not marked.str.contains(in_doubt).all():
            return numbers.str.replace_all(mark, "")
    return numbers


def look_quoted(cells_with_quotes: pl.Series) -> bool:
    """Tell TSV as spreadsheets and pandas quote it from verbatim TSV, in which " is a word."""
    return len(cells_with_quotes) > 0 and cells_with_quotes.str.contains(_NEEDED_QUOTES).all()


def spelt(number: pl.Expr) -> pl.Expr:
    """Write stored numbers as text. 1.125 becomes 1.1250, which no one can take for 1,125."""
    text = number.cast(pl.String).str.strip_suffix(".0")
    return pl.when(text.str.contains(r"^[1-9]\d{0,2}\.\d{3}$")).then(text + "0").otherwise(text)


def text_of(value: object) -> str | None:
    """As `spelt`, for one stored value of any type."""
    if isinstance(value, float):
        text = repr(value).removesuffix(".0")
        return f"{text}0" if re.match(IN_DOUBT, text) else text
    return None if value is None else str(value)
