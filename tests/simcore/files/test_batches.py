import polars as pl
import pytest

from simcore.errors import InputError
from simcore.files import text
from simcore.files.rows import Layout, read_batches

COUNTS = Layout({"word": (), "attribute": (), "count": ()}, {"note": ()}, True, may_be_compact=True)


@pytest.mark.parametrize("size", [1, 20, 50])
@pytest.mark.parametrize("separator", ",\t")
def test_batches_hold_the_rows_of_the_whole(read, tmp_path, monkeypatch, separator, size):
    rows = 'a,b,1,\n\n"c""",d,2,"x;"\n' + ('e,f,3,"one\ntwo\nthree"\n' if separator == "," else "")
    content = f"Title\nword,attribute,count,note\n{rows * 3}".replace(",", separator)
    whole = read(content, layout=COUNTS).frame
    monkeypatch.setattr(text, "BLOCK_BYTES", size)

    batches = [rows.frame for rows in read_batches(tmp_path / "pairs.txt", COUNTS)]

    assert len(batches) > 1 and whole["word"][1] == 'c"'
    assert pl.concat(batches).equals(whole)


def test_a_compact_row_is_a_row_for_each_of_its_pairs(read):
    long = "".join(f"\tx{k}\t{k}" for k in range(3000))

    rows = (
        read(f"a\tb\t1\tc\t2\t\nd\te\t3\nf{long}\n   \n", layout=COUNTS).frame.drop("note").rows()
    )

    assert rows[:4] == [
        (1, "a", "b", "1"),
        (1, "a", "c", "2"),
        (2, "d", "e", "3"),
        (3, "f", "x0", "0"),
    ]
    assert len(rows) == 3003


def test_a_table_with_more_columns_is_not_taken_for_compact_rows(read):
    with pytest.raises(InputError, match="line 2: does not have 3 cells"):
        read("a\tb\t0.5\t1\t70\na\tc\t0.4\t2\t30\n", layout=COUNTS)
