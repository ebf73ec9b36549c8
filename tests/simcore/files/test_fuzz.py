"""The readers against the writers, against Python's csv module, and against damage."""

import contextlib
import csv
import io
import unicodedata

import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from simcore.errors import InputError
from simcore.files.export import FORMATS, write_frame
from simcore.files.rows import Layout

quick = settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
BARE = Layout({"Head": (), "Tail": ()}, {"Sim": ()}, header_is_optional=True)
PIECES = [*'""\',;|\t \\=-#_<&aä17.', "NA", "x0041", "_x000A_", "#NAME?", "true", "\x02"]

letters = st.characters(exclude_categories=["Cs"], exclude_characters="\r\n\0\ufeff")
words = (
    st.lists(st.sampled_from(PIECES) | letters, min_size=1, max_size=4)
    .map(lambda pieces: unicodedata.normalize("NFC", "".join(pieces)).strip())
    .filter(bool)
)
pairs = st.lists(st.tuples(words, words), min_size=1, max_size=4)


def written(rows, ending):
    file = io.BytesIO()
    write_frame(pl.DataFrame(rows, ["Head", "Tail"], orient="row"), file, ending)
    return file.getvalue()


@pytest.mark.parametrize("ending", FORMATS)
@quick
@given(rows=pairs)
def test_any_words_come_back(read, ending, rows):
    assert read(written(rows, ending), f"out.{ending}").frame["Head", "Tail"].rows() == rows


@quick
@given(
    rows=pairs.filter(lambda rows: not any(w[0] in "'#" for row in rows for w in row)),
    separator=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
)
def test_what_the_csv_module_writes_is_read(read, rows, separator, quoting):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting).writerows([("Head", "Tail"), *rows])

    assert read(text.getvalue()).frame["Head", "Tail"].rows() == rows


@quick
@given(
    start=st.sampled_from(["", "Head,Tail\n", '"Head" "Tail"\n', "Head\tTail\t\n", '{"Head":']),
    rest=st.lists(st.sampled_from([*PIECES, "\n", "\n", "\r", "}", "Tail", "</pre>"])),
    start_only=st.booleans(),
)
def test_any_text_is_read_or_refused(read, start, rest, start_only):
    with contextlib.suppress(InputError):
        rows = read(start + "".join(rest), layout=BARE, start_only=start_only)
        assert rows.frame["line"].is_sorted() and not rows.frame["Head"].has_nulls()


@pytest.mark.parametrize("ending", FORMATS)
@quick
@given(place=st.floats(0, 1), junk=st.binary(max_size=3), is_cut=st.booleans())
def test_a_damaged_file_is_read_or_refused(read, ending, place, junk, is_cut):
    data = written([("a", "b"), ("c,", "d")], ending)
    at = int(place * len(data))

    with contextlib.suppress(InputError):
        damaged = data[:at] + junk + (b"" if is_cut else data[at + len(junk) :])
        assert not read(damaged, f"out.{ending}").frame["Head"].has_nulls()
