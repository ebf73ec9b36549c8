from dataclasses import replace

import polars as pl
import pytest

from simcore.errors import InputError
from simcore.files.export import FORMATS, save_frame
from simcore.files.rows import Layout

LIST = Layout({"Head": (), "Tail": ()}, {"Sense": ()}, True, expected={"Sense": ("good", "bad")})
PAIRS = [("apple", "pear"), ("car", "van"), ("word", "synonym"), ("a", "b"), ("c", "d")]
BODY = "".join(f"{head},{tail}\n" for head, tail in PAIRS)


def pairs(rows):
    return rows.frame["Head", "Tail"].rows()


@pytest.mark.parametrize(
    "names",
    [
        *("Word A,Word B", "target,neighbour", "source,target", "term_1,term_2", "Wort 1,Wort 2"),
        *("first word,second word", "headword,candidate", "cue,response", "word-a,word-b"),
    ],
)
def test_the_usual_names_of_a_pair_are_a_header(read, names):
    assert pairs(read(f"{names}\n{BODY}", layout=LIST)) == PAIRS


def test_the_names_tell_which_word_is_the_head(read):
    rows = read("Sense,Neighbor,Target\ngood,pear,apple\n", layout=LIST)

    assert pairs(rows) == [("apple", "pear")]
    assert rows.spelling == {"Head": "Target", "Tail": "Neighbor", "Sense": "Sense"}


@pytest.mark.parametrize("first", ["left,right", "vitamin a,vitamin b", "target,goal", "word,term"])
def test_other_words_are_a_pair(read, first):
    assert pairs(read(f"{first}\n{BODY}", layout=LIST)) == [tuple(first.split(",")), *PAIRS]


def test_the_user_settles_a_first_row_that_could_be_either(read):
    with pytest.raises(InputError, match="line 1: “Links, Rechts” may be a header or a pair"):
        read(f"Links,Rechts\n{BODY}", layout=LIST)

    assert pairs(read(layout=LIST, header=True)) == PAIRS
    assert pairs(read(layout=LIST, header=False)) == [("Links", "Rechts"), *PAIRS]


def test_the_user_can_say_that_names_are_a_pair(read):
    assert pairs(read(f"head,tail\n{BODY}", layout=LIST, header=False))[0] == ("head", "tail")


@pytest.mark.parametrize("ending", FORMATS)
def test_other_columns_are_kept_on_request(read, tmp_path, ending):
    frame = pl.DataFrame({"Head": "a", "line": " good", "Tail": "b", "{x}": 2})
    save_frame(frame, tmp_path / f"a.{ending}")

    rows = read(name=f"a.{ending}", layout=replace(LIST, keeps_others=True))

    assert rows.others == {"column 2": "line", "column 4": "{x}"}
    assert rows.frame.select(*rows.others).rows() == [("good", "2")]
