"""Reading CSV, TSV and similar text, as spreadsheets, R, pandas and people write them."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import polars as pl

from simcore.errors import InputError
from simcore.files import cells
from simcore.files.columns import LINE, SPILLS, UNNAMED, Grid, Header, Layout
from simcore.files.headers import absent_header, named_header
from simcore.files.limits import MOST_COLUMNS, MOST_LINE_BYTES, MOST_TITLE_LINES, check_shape
from simcore.files.streams import ending
from simcore.files.text import Text

SEPARATORS = {"\t": "tabs", ",": "commas", ";": "semicolons", "|": "bars", " ": "spaces"}
# The lines around a table that was saved from a web page, or copied from Markdown.
_WRAPPER = r"(?i)^\s*(?:(?:</?(?:html|body|pre)>\s*)+|```[a-z]*\s*)$"
# R quotes all text, so its bare NA is a missing value and "NA" is a word. The csv module does not
# tell them apart, so the bare one gets this mark, which decoded text never holds.
_BARE = "\ufeff"
_TEXT = pl.col("text")

csv.field_size_limit(max(csv.field_size_limit(), MOST_LINE_BYTES))


def read_delimited(path: Path, source: Text, layout: Layout) -> Grid:
    top = source.top(2 * MOST_TITLE_LINES)
    separator, header = _find_header(path.name, top, layout)
    first = top[header.line - bool(header.names)].strip(" " + separator)
    all_quoted = first.startswith('"') if header.names else _starts_with_quoted_words(first)
    is_quoted = all_quoted or separator in ",;" or _has_quoting(source, header, separator)
    is_compact = layout.may_be_compact and separator == "\t" and not header.names
    check_shape(path, 1, first.count(separator) + 1 if header.names else 0)
    check_shape(path, source.n_lines, header.width)

    def body() -> Iterator[pl.DataFrame]:
        for lines in source.lines():
            if not is_compact:
                long = lines["text"].filter(lines["text"].str.len_bytes() >= MOST_COLUMNS)
                widths = long.str.count_matches(separator, literal=True) + 1
                check_shape(path, 1, max(widths, default=0))
            lines = lines.filter(pl.col(LINE) > header.line, ~_TEXT.str.contains(_WRAPPER))
            if all_quoted:
                marked = _TEXT.str.replace_many({f"{separator}NA": f"{separator}{_BARE}NA"})
                lines = lines.with_columns(marked)
            yield lines

    if is_quoted:
        batches = _split_quoted(path.name, body(), separator, source.is_whole)
    else:
        batches = (_split(lines, separator) for lines in body())
    if is_compact:
        batches = map(_one_pair_a_row, batches)
    start = next(batches)
    header = _with_row_names(header, start.head(MOST_TITLE_LINES), top)
    found = _columns(header, layout, separator, all_quoted)
    for name in layout.words if is_quoted else ():
        # If two rows have the word ", everything between them looks like one quoted cell.
        found[SPILLS] |= found[name].str.contains(f"[{separator}].*\n").fill_null(False)
    frames = (
        rows.lazy().select(LINE, **found).collect(engine="streaming")
        for rows in chain([start], batches)
    )
    is_csv = separator in ",;" or ending(path) == ".csv"
    how = f"{source.encoding}, {SEPARATORS[separator]}"
    return Grid(frames, header, how, is_csv, source.is_whole)


def _columns(header: Header, layout: Layout, separator: str, has_bare: bool) -> dict[str, pl.Expr]:
    """How to get a Grid's columns from each row's list of cells."""

    def filled(texts: pl.Expr) -> pl.Expr:
        return texts.list.join("").str.strip_chars() != ""

    found = {}
    for name, at in header.wanted(layout).items():
        text = _TEXT.list.get(at, null_on_oob=True)
        if has_bare and name not in layout.words:
            text = pl.when(text != f"{_BARE}NA").then(text)
        found[name] = text.str.replace_all(_BARE, "", literal=True) if has_bare else text
    found[SPILLS] = filled(_TEXT.list.slice(header.width))
    if separator == " ":  # Between spaces an empty cell is invisible, and shifts the others.
        found[SPILLS] = filled(_TEXT) & (_TEXT.list.len() != header.width)
    if header.unnamed:
        found[UNNAMED] = filled(_TEXT.list.gather(header.unnamed, null_on_oob=True))
    return found


def _split(lines: pl.DataFrame, separator: str) -> pl.DataFrame:
    split = _TEXT.str.extract_all("[^ ]+") if separator == " " else _TEXT.str.split(separator)
    return lines.lazy().filter(_TEXT != "").with_columns(split).collect(engine="streaming")


def _csv_readers(lines: list[str], separator: str) -> Iterator[Any]:
    """Yield a strict reader for each way of quoting, the usual one first."""
    end = f"(?:[{separator}]|$)"
    # R's write.table spells a quotation mark as \", though a word may also end in a backslash.
    # People leave spaces after a closing mark.
    for old, new in [("", ""), (r'\\"', '""'), (rf'\\"(?!{end})', '""'), (f'" +(?={end})', '"')]:
        repaired = (re.sub(old, new, line) for line in lines) if old else lines
        yield csv.reader(repaired, delimiter=separator, skipinitialspace=True, strict=True)


def _split_quoted(
    file: str, batches: Iterable[pl.DataFrame], separator: str, is_whole: bool
) -> Iterator[pl.DataFrame]:
    """A row can span lines, so one that is open at the end of a batch waits for the next."""
    rest = pl.DataFrame(schema={LINE: pl.UInt32, "text": pl.String})
    for batch in batches:
        lines = pl.concat([rest, batch])
        if lines["text"].str.contains('"', literal=True).any():
            rows, rest = _quoted_rows(file, lines, separator, may_go_on=True)
            yield rows
        else:
            yield _split(lines, separator)
    if is_whole and len(rest):
        yield _quoted_rows(file, rest, separator, may_go_on=False)[0]


def _quoted_rows(
    file: str, lines: pl.DataFrame, separator: str, may_go_on: bool
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return each row's line and cells, and the lines that are left over."""
    texts = (lines["text"].str.strip_chars(" ") + "\n").to_list()
    broken, best = 0, None
    for reader in _csv_readers(texts, separator):
        rows, starts = [], [0]
        try:
            for row in reader:
                rows.append("\0".join(row))  # polars takes strings far faster than lists.
                starts.append(reader.line_num)
        except csv.Error:
            broken = max(broken, lines[LINE][starts[-1]])
            if may_go_on and reader.line_num == len(texts):
                best = best or (rows, starts)
        else:
            best = rows, starts
            break
    if not best:
        cause = 'a quotation mark is not closed, or has text after it. Write the word " as """".'
        raise InputError(file, broken, cause)
    rows, starts = best
    frame = pl.DataFrame([lines[LINE].gather(starts[:-1]), pl.Series("text", rows, pl.String)])
    return _split(frame, "\0"), lines.slice(starts[-1])


def _one_pair_a_row(rows: pl.DataFrame) -> pl.DataFrame:
    """Spread out Byblo's compact rows, in which a word is followed by all its pairs of cells."""
    is_long, word = _TEXT.list.len() > 3, _TEXT.list.first()
    if not rows.select(is_long.any()).item():
        return rows
    pairs = rows.select(
        LINE,
        word=word,
        other=_TEXT.list.gather_every(2, 1),
        number=pl.concat_list(_TEXT, pl.lit("")).list.gather_every(2, 2),
        # A word has only one compact row. If it has several, this is a table with extra columns.
        spill=pl.when(is_long & (word == word.shift())).then(_TEXT.list.get(3, null_on_oob=True)),
    ).explode("other", "number", empty_as_null=True)
    is_filled = (pl.col("other") != "") | (pl.col("number") != "")
    is_first = pl.col(LINE).is_first_distinct()
    row = pl.concat_list("word", "other", "number", pl.when(is_first).then("spill"))
    return pairs.filter(is_filled | is_first).select(LINE, text=row.list.drop_nulls())


def _trial_row(line: str, separator: str) -> list[str]:
    if re.match(_WRAPPER, line):
        return []
    row = line.split(separator)
    for reader in _csv_readers([line], separator):
        with suppress(csv.Error):
            row = next(reader, row)
            break
    return [cell.strip() for cell in row[: MOST_COLUMNS + 1] if separator != " " or cell]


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
        # The commas may be decimal commas, so try the other separators first.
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


def _has_quoting(source: Text, header: Header, separator: str) -> bool:
    """Without commas or semicolons, text is verbatim unless each quotation mark was needed."""
    has_mark, is_quoted = _TEXT.str.contains('"', literal=True), False
    for lines in source.lines(holding=b'"'):
        marked = lines.filter(pl.col(LINE) > header.line, has_mark)["text"]
        if separator == " ":  # pandas quotes the words that hold a space.
            marked = marked.str.replace_all('(^| )"([^" ]+ )+[^" ]+"', '${1}","')
        if len(marked):
            parts = marked.str.split(separator).explode().to_frame()
            if not (is_quoted := cells.look_quoted(parts.filter(has_mark)["text"])):
                break
    return is_quoted


def _with_row_names(header: Header, start: pl.DataFrame, top: list[str]) -> Header:
    """R's write.table starts each row with its name, and leaves that column out of the header."""
    rows = [row for row in start["text"].to_list() if any(map(str.strip, row))]
    if not header.names or any(len(row) != header.width + 1 for row in rows):
        return header
    is_quoted = all(line.startswith('"') for line in top[header.line - 1 : header.line + 1])
    is_named = is_quoted or all(row[0].isdecimal() for row in rows)
    if is_named and any(row[-1].strip() for row in rows):
        columns = {name: at + 1 for name, at in header.columns.items()}
        return replace(header, names=["", *header.names], columns=columns)
    return header
