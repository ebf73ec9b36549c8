import csv
import datetime
import io
import zipfile

import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from simcore.errors import HeadtailError, InputError
from simcore.files.export import FORMATS, save_frame, write_frame

WORDS = ["NA", "null", "true", "007", "7", "1e5", "=1", "-#teos", '"', "m/s", "'=x", "#NAME?"]
WORDS += ["1-Mar", "2024-03-01", "<r>&amp;</r>", "_x0041_", "a\x01b", "nhà nước", '"a,b"', "a\\"]
NUMBERS = [0.30000000000000004, 1e-12, -3.0, None, 1.125] * 4
FRAME = pl.DataFrame({"Head": WORDS, "Tail": WORDS[::-1], "Sim": NUMBERS})


def workbook(*sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "d-mmm"}) as book:
        for rows in sheets:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return file.getvalue()


@pytest.mark.parametrize("ending", [*FORMATS, "jsonl.gz", "csv.xz"])
def test_words_and_numbers_come_back_from_every_format(read, tmp_path, ending):
    save_frame(FRAME, tmp_path / f"out.{ending}")

    rows = read(name=f"out.{ending}")

    assert rows.frame.select("Head", "Tail", rows.numbers("Sim")).equals(FRAME)


@pytest.mark.parametrize("ending", ["xlsx", "jsonl", "parquet"])
def test_a_stored_number_is_never_taken_for_thousands(read, tmp_path, ending):
    save_frame(FRAME.with_columns(Sim=1.125), tmp_path / f"out.{ending}")

    rows = read(name=f"out.{ending}")

    assert set(rows.numbers("Sim", whole=True)) == {1.125}
    rows.refuse_if_wrong()


@pytest.mark.parametrize("ending", FORMATS)
def test_an_export_without_rows_imports_as_one(read, tmp_path, ending):
    save_frame(FRAME.clear(), tmp_path / f"out.{ending}")

    with pytest.raises(InputError, match="no rows|is empty"):
        read(name=f"out.{ending}")


def test_pandas_reads_the_exports_as_the_manual_says(tmp_path):
    for ending in ("tsv", "jsonl"):
        save_frame(FRAME, tmp_path / f"out.{ending}")
    text = {"Head": str, "Tail": str}

    tsv = pd.read_csv(
        tmp_path / "out.tsv", sep="\t", quoting=3, dtype=text, keep_default_na=False, na_values=""
    )
    lines = pd.read_json(tmp_path / "out.jsonl", lines=True, dtype=False)

    assert list(tsv["Head"]) == list(lines["Head"]) == WORDS


@pytest.mark.parametrize("ending", ["tsv", "csv"])
def test_truth_values_are_spelt_as_r_reads_them(tmp_path, ending):
    save_frame(pl.DataFrame({"Slip": [True, False]}), path := tmp_path / f"out.{ending}")

    assert path.read_text("utf-8-sig") == "Slip\nTRUE\nFALSE\n"


def test_no_cell_can_run_in_a_spreadsheet(tmp_path):
    save_frame(FRAME, tmp_path / "out.csv")
    save_frame(FRAME, tmp_path / "out.xlsx")

    rows = list(csv.reader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    sheet = zipfile.ZipFile(tmp_path / "out.xlsx").read("xl/worksheets/sheet1.xml").decode()

    assert not [word for row in rows for word in row[:2] if word[0] in "=+-@"]
    assert sheet.count('t="inlineStr"') == 2 * len(WORDS) + 3
    assert "<f>" not in sheet


def test_more_rows_than_a_sheet_holds_are_refused(tmp_path):
    with pytest.raises(HeadtailError, match="1,048,576 rows do not fit.*TSV or Parquet"):
        save_frame(pl.DataFrame({"n": range(2**20)}), tmp_path / "out.xlsx")

    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["out.txt", "out", "out.xlsx.gz"])
def test_an_ending_that_names_no_format_is_refused(tmp_path, name):
    with pytest.raises(HeadtailError, match="names no format|compressed already"):
        save_frame(FRAME, tmp_path / name)


def test_the_table_is_found_among_sheets_and_below_titles(read):
    table = [["My pairs"], [], [None, " head", "TAIL", "Sim", "Note"], [], [None, "a", "b", "0,5"]]

    rows = read(workbook([["Read me"]], [], table), "renamed.csv")

    assert rows.frame.select("line", "Head", rows.numbers("Sim")).rows() == [(5, "a", 0.5)]
    assert (rows.how_read, rows.ignored) == ("xlsx, sheet “Sheet3”", ["Note"])


def test_two_sheets_with_a_table_are_refused(read):
    table = [["Head", "Tail"], ["a", "b"]]

    with pytest.raises(InputError, match="“Sheet1” and “Sheet2” both"):
        read(workbook(table, table))


@pytest.mark.parametrize(
    "cell", [7, 1e5, 1e20, 0.5, True, datetime.date(2024, 3, 1), datetime.time(12, 30)]
)
def test_what_a_spreadsheet_made_of_a_word_is_refused(read, cell):
    with pytest.raises(InputError, match="line 3: Tail .* is stored as a number, date"):
        read(workbook([["Head", "Tail"], ["a", "7"], ["b", cell]]))


@pytest.mark.parametrize("error", ["#NAME?", "#DIV/0!"])
def test_a_cell_that_holds_an_error_is_refused(read, error):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Head", "Tail"])
        sheet.write_row(1, 0, ["a", "b"])
        sheet.write_formula(2, 0, "=-teos", None, error)

    with pytest.raises(InputError, match="cell A3 holds"):
        read(file.getvalue())


def test_json_keys_may_differ_in_order_and_come_late(read):
    rows = read('{"head": "a", "Tail": "b"}\n\n{"Sim": 2, "Tail": "d", "head": "c", "x": [1]}\n')

    assert rows.frame.rows() == [(1, "a", "b", ""), (3, "c", "d", "2")]
    assert rows.ignored == ["x"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"Head": "a", "Tail": "b"}\n{"Head": "a", "Tail":', "line 2: .* not a JSON object"),
        ('[{"Head": "a", "Tail": "b"}]', "line 1: .* not a JSON object"),
        ("[" * 100_000, "not a JSON object"),
        ('{"Head": "a", "Tail": 7}', "line 1: Tail “7” is stored as a number"),
        ('{"Head": "a", "Tail": "\\ud800"}', "escape"),
        ('{"Head": "a", "Tail": "b", "\\ud800": 1}', "escape"),
        ('{"Head": "a"}', "no column is named Tail"),
        ('{"Head": "a", "Tail": "b"}\n{"head": "a", "Tail": "b"}', "two columns named Head"),
    ],
    ids=range(8),
)
def test_wrong_json_is_refused(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content, "pairs.jsonl")


def test_parquet_words_may_be_categories(read, tmp_path):
    coded = FRAME.cast({"Head": pl.Categorical, "Tail": pl.Enum(WORDS)})
    coded.write_parquet(tmp_path / "pairs.parquet")

    assert read(name="pairs.parquet").frame["Head", "Tail"].equals(FRAME["Head", "Tail"])


def test_parquet_words_must_be_text(read, tmp_path):
    pl.DataFrame({"Head": [7], "Tail": ["b"]}).write_parquet(tmp_path / "[a].parquet")

    with pytest.raises(InputError, match="Head is stored as Int64"):
        read(name="[a].parquet")


@pytest.mark.parametrize("ending", [*FORMATS, "utf-16", "cp1252"])
def test_the_start_of_a_long_file_reads_as_the_whole_does(read, ending):
    words = [f'pää "{k}" ja, niin' for k in range(9000)]
    file = io.BytesIO()
    write_frame(
        pl.DataFrame({"Head": words, "Tail": "b"}), file, ending if ending in FORMATS else "tsv"
    )
    content = file.getvalue() if ending in FORMATS else file.getvalue().decode().encode(ending)

    start, whole = read(content, start_only=True), read(content)

    assert (start.is_whole, whole.is_whole) == (False, True)
    assert 100 < len(start.frame) < 4000
    assert start.frame.equals(whole.frame.head(len(start.frame)))
    assert whole.frame["Head"].to_list() == words


def test_errors_and_formats_outside_the_table_do_no_harm(read):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        sheet.write_row(0, 0, ["Head", "Tail", "Note"])
        sheet.write_row(1, 0, ["a", "b"])
        sheet.write_formula(1, 2, "=1/0", None, "#DIV/0!")
        sheet.write_blank("XFD3", None, bold)
        sheet.write_blank("Z1048576", None, bold)
        other = book.add_worksheet()
        other.write_formula(0, 0, "=1/0", None, "#DIV/0!")
        other.write("Z1048576", "x")

    assert read(file.getvalue()).frame["Head", "Tail"].rows() == [("a", "b")]
