"""Reading CSV, TSV and their kin, as spreadsheets, R, pandas and people write them."""

import re
from dataclasses import replace
from pathlib import Path

import polars as pl

from simcore.errors import InputError
from simcore.files import cells
from simcore.files.layout import (
    LINE,
    SPILLS,
    UNNAMED,
    Grid,
    Header,
    Layout,
    absent_header,
    named_header,
)
from simcore.files.limits import MOST_COLUMNS, MOST_TITLE_LINES, check_shape
from simcore.files.streams import Text, ending

SEPARATORS = {"\t": "tabs", ",": "commas", ";": "semicolons", "|": "bars", " ": "spaces"}
# The lines around a table that was saved from a web page, or copied from Markdown.
_WRAPPER = r"(?i)^\s*(?:(?:</?(?:html|body|pre)>\s*)+|```[a-z]*\s*)$"
# Between quotation marks, spreadsheets write the mark as "", and R's write.table as \".
_INSIDE = {'""': r'(?:[^"]|"")*', r"\"": r'(?:\\"|[^"])*'}
_TEXT = pl.col("text")


def read_delimited(path: Path, source: Text, layout: Layout) -> Grid:
    lines = source.lines()
    top: list[str] = lines["text"].head(2 * MOST_TITLE_LINES).to_list()
    separator, header = _find_header(path.name, top, layout)
    long = lines["text"].filter(lines["text"].str.len_bytes() >= MOST_COLUMNS)
    widths = long.str.count_matches(separator, literal=True) + 1
    check_shape(path, 1, max(widths, default=0))
    check_shape(path, len(lines), header.width)
    lines = lines.slice(header.line).filter(_TEXT != "", ~_TEXT.str.contains(_WRAPPER))
    first = top[header.line - bool(header.names)].strip(" " + separator)
    all_quoted = first.startswith('"') if header.names else _starts_with_quoted_words(first)
    mark = None
    if _has_quoting(lines["text"], separator, all_quoted):
        rows, mark = _split_quoted(path.name, source, header.line, separator)
    elif separator == " ":
        rows = lines.lazy().with_columns(_TEXT.str.extract_all("[^ ]+"))
    else:
        rows = lines.lazy().with_columns(_TEXT.str.split(separator))
    start = rows.head(MOST_TITLE_LINES).collect()["text"].to_list()
    header = _with_row_names(header, start, all_quoted)

    def cell(at: int, may_be_missing: bool = False) -> pl.Expr:
        text = _TEXT.list.get(at, null_on_oob=True)
        if mark is None:
            return text
        text = text.str.strip_suffix(separator).str.strip_chars(" ")
        inside = text.str.slice(1).str.strip_suffix('"').str.replace_all(mark, '"', literal=True)
        # R quotes all text, so its bare NA is a missing value and "NA" is a name.
        bare = pl.when(text != "NA").then(text) if all_quoted and may_be_missing else text
        return pl.when(text.str.starts_with('"')).then(inside).otherwise(bare)

    def filled(texts: pl.Expr) -> pl.Expr:
        blank = separator + " " + '"' * bool(mark)
        return texts.list.join("").str.strip_chars(blank) != ""

    found = {name: cell(at, name not in layout.words) for name, at in header.columns.items()}
    found[SPILLS] = filled(_TEXT.list.slice(header.width))
    if separator == " ":  # An empty cell leaves no trace, and would shift the rest.
        found[SPILLS] = ~_TEXT.list.len().is_in([0, header.width])
    for name in layout.words if mark else ():  # Two bare " words would swallow the rows between.
        found[SPILLS] |= found[name].str.contains(f"[{separator}].*\n").fill_null(False)
    if header.unnamed:
        found[UNNAMED] = filled(_TEXT.list.gather(header.unnamed, null_on_oob=True))
    frame = rows.select(LINE, **found).collect(engine="streaming")
    is_csv = separator in ",;" or ending(path) == ".csv"
    how = f"{source.encoding.replace('_', '-')}, {SEPARATORS[separator]}"
    return Grid(frame, header, how, is_csv, source.is_whole)


def _cell(separator: str, mark: str) -> str:
    """A pattern for one cell, with the separator that follows it."""
    stop = re.escape(separator) if separator == "|" else separator
    filled = f'"{_INSIDE[mark]}" *|[^ "\n{stop}][^\n{stop}]*'
    return f" *(?:{filled})" + "?" * (separator != " ")


def _trial_row(line: str, separator: str) -> list[str]:
    if re.match(_WRAPPER, line):
        return []
    part = f' *"(?:[^"]|"")*" *(?![^{separator}])|[^{separator}]*'
    parts = re.findall(f"({part})[{separator}]", line[:100_000] + separator)
    row = [cell.strip() for cell in parts[: MOST_COLUMNS + 1] if separator != " " or cell]
    return [cell.strip('"').strip() or cell * (cell != '""') for cell in row]


def _find_header(file: str, top: list[str], layout: Layout) -> tuple[str, Header]:
    trials = {}
    for separator in SEPARATORS:
        trials[separator] = [_trial_row(line, separator) for line in top[: MOST_TITLE_LINES + 1]]
        # A title such as "Head and Tail" names the columns too, so spaces come last.
        if separator == " " and _usual_separator(top) != " ":
            break
        if header := named_header(file, trials[separator], layout):
            return separator, header
    usual = _usual_separator(top)
    if layout.header_is_optional and usual == ",":
        # Decimal commas stand in every line as well.
        usual = next((s for s in "; " if _mostly_fits(trials[s], layout)), usual)
    rows = trials[usual]
    if usual == " ":  # A title or comment is one cell, whatever spaces it holds.
        rows = [[" ".join(row)] if row[:1] == ["#"] and row[3:] else row for row in rows]
    return usual, absent_header(file, rows, layout)


def _usual_separator(top: list[str]) -> str:
    """The likeliest separator that at least half of the lines have."""
    lines = [re.sub('"[^"\t]+"', "x", line) for line in top if line.strip()]
    return next((s for s in SEPARATORS if 2 * sum(s in line for line in lines) >= len(lines)), "\t")


def _mostly_fits(rows: list[list[str]], layout: Layout) -> bool:
    numbered = [row for row in rows if layout.fits(row) and not row[0].endswith(",")]
    return len(layout.required) > layout.n_words and 2 * len(numbered) > sum(map(any, rows))


def _starts_with_quoted_words(line: str) -> bool:
    return bool(re.match(r'"[^\t]+"[\t,;| ]"[^\t]+"', line))


def _has_quoting(lines: pl.Series, separator: str, all_quoted: bool) -> bool:
    marked = lines.filter(lines.str.contains('"', literal=True))
    if separator in ",;" or all_quoted or marked.is_empty():
        return len(marked) > 0 or all_quoted
    if separator == " ":  # pandas quotes the words that hold a space.
        marked = marked.str.replace_all('(^| )"([^" ]+ )+[^" ]+"', '${1}","')
    parts = marked.str.split(separator).explode()
    return cells.look_quoted(parts.filter(parts.str.contains('"', literal=True)))


def _split_quoted(file: str, source: Text, above: int, separator: str) -> tuple[pl.LazyFrame, str]:
    """Return each row's line and its cells, still quoted, and how a quotation mark is spelt."""
    text = pl.Series("text", ["".join(source.text.split("\n", above)[above:]) + "\n"])
    stop, broken = f"[{separator}]", []
    for mark in _INSIDE:
        cell = _cell(separator, mark)
        row = f"(?:{cell}{stop})*(?:{cell})? *\n"
        # A row can span lines. What follows a broken row comes as one last piece.
        found = text.str.extract_all(f"{row}|(?s:.+)").explode()
        height = _TEXT.str.count_matches("\n", literal=True)
        rows = found.to_frame().with_columns((height.cum_sum() - height + above + 1).alias(LINE))
        is_sound = found.tail(1).str.contains(f"^{row}$").item()
        if is_sound or (not source.is_whole and found[-1].count("\n") < MOST_TITLE_LINES):
            rows = rows.head(len(rows) - (not is_sound))
            rows = rows.filter(_TEXT != "\n", ~_TEXT.str.contains(_WRAPPER))
            split = (_TEXT.str.strip_suffix("\n") + separator).str.extract_all(cell + stop)
            return rows.lazy().with_columns(split), mark
        broken.append(rows[LINE][-1])
    cause = 'a quotation mark is not closed, or has text after it. Write the word " as """".'
    raise InputError(file, max(broken), cause)


def _with_row_names(header: Header, rows: list[list[str]], all_quoted: bool) -> Header:
    """R's write.table starts each row with its name, and leaves that column out of the header."""
    rows = [row for row in rows if any(cell.strip('\t,;| "') for cell in row)]
    name = '"' if all_quoted else r"\d+$"
    named = all(len(row) == header.width + 1 and re.match(name, row[0]) for row in rows)
    if header.names and named and any(row[-1].strip("\t,;| ") for row in rows):
        columns = {name: at + 1 for name, at in header.columns.items()}
        return replace(header, names=["", *header.names], columns=columns)
    return header
