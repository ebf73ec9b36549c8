import gzip
import io
import zipfile

import polars as pl
import pytest
import xlsxwriter

from simcore.errors import InputError
from simcore.files import limits

GROWS = "unpacks to more than 200 times its size"


def workbook(fill):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Head", "Tail"])
        fill(sheet)
    return file.getvalue()


def test_text_that_unpacks_to_far_more_than_its_size_is_refused(read):
    with pytest.raises(InputError, match=GROWS):
        read(gzip.compress(b"Head,Tail\n" + b"a,b\n" * 10**7), "pairs.csv.gz")


def test_text_past_the_whole_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "MOST_BYTES", 1000)

    with pytest.raises(InputError, match="past the limit"):
        read(gzip.compress(b"Head,Tail\n" + b"a,b\n" * 300), "pairs.csv.gz")


@pytest.mark.parametrize("start_only", [False, True])
def test_a_line_past_the_limit_is_refused(read, start_only):
    with pytest.raises(InputError, match="line 1: is past the limit of 1 MB for a line"):
        read("x" * (2**20 + 1) + "\n", start_only=start_only)


def test_the_limit_on_a_line_is_exact(read):
    longest = "Head,Tail\na," + "x" * (2**20 - 2)

    assert len(read(longest + "\nb,c\n").frame) == 2
    with pytest.raises(InputError, match="line 2: is past the limit"):
        read(longest + "x\nb,c\n")


@pytest.mark.parametrize("content", ["Head,Tail{}\na,b\n", "Head,Tail\na,b{}\n"])
def test_too_many_columns_are_refused(read, content):
    with pytest.raises(InputError, match="5,002 columns, which is past the limit"):
        read(content.format(",x" * 5000))


def test_a_workbook_that_unpacks_to_far_more_than_its_size_is_refused(read):
    file = io.BytesIO(workbook(lambda sheet: None))
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet2.xml", b" " * 2**26)

    with pytest.raises(InputError, match=GROWS):
        read(file.getvalue())


def test_a_stray_cell_far_from_the_table_is_refused(read):
    with pytest.raises(InputError, match="1,048,576 rows and 26 columns.*stray cells"):
        read(workbook(lambda sheet: sheet.write("Z1048576", "x")))


def test_a_long_string_shared_by_many_cells_is_refused(read):
    with pytest.raises(InputError, match=GROWS):
        read(workbook(lambda sheet: sheet.write_column(1, 0, ["x" * 32_000] * 2000)))


@pytest.mark.parametrize(
    "head",
    [
        pl.repeat("a", 10**7),
        pl.repeat("a" * 10_000, 10_000),
        pl.repeat("a" * 10_000, 10_000).cast(pl.Categorical),
        pl.int_range(100).cast(pl.String) + "a" * 500_000,
    ],
    ids=["rows", "one string", "one category", "long strings"],
)
def test_parquet_that_unpacks_to_far_more_than_its_size_is_refused(read, tmp_path, head):
    pl.select(Head=head, Tail=pl.lit("b")).write_parquet(tmp_path / "pairs.parquet")

    with pytest.raises(InputError, match=GROWS):
        read(name="pairs.parquet")
