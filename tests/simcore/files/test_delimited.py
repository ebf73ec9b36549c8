import gzip
import unicodedata
from pathlib import Path

import pytest

from simcore.errors import InputError
from simcore.files.rows import Layout, read_rows

CLEAN = "Head\tTail\tSim\npäärynä\tNA\t0.5\n007\tnhà x\t1.25\n"
ROWS = [("päärynä", "NA", 0.5), ("007", "nhà x", 1.25)]
RATINGS = Layout(
    {"word1": (), "word2": (), "score": ("sim_score", "human (mean)")}, header_is_optional=True
)
LIST = Layout(
    {"Head": ("word1",), "Tail": ("word2",)},
    {"Sense": ()},
    header_is_optional=True,
    expected={"Sense": ("good", "bad")},
)


def values(rows):
    frame = rows.frame.select("Head", "Tail", rows.numbers("Sim"))
    rows.refuse_if_wrong()
    return frame.rows()


SAVED = {
    "commas": CLEAN.replace("\t", ","),
    "commas and spaces": CLEAN.replace("\t", ", "),
    "semicolons": CLEAN.replace("\t", ";").replace(".", ","),
    "bars": CLEAN.replace("\t", "|"),
    "spaces": CLEAN.replace("nhà x", '"nhà x"').replace("\t", "   "),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 BE": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "CR": CLEAN.replace("\n", "\r"),
    "CR CR LF": CLEAN.replace("\n", "\r\r\n"),
    "titles": 'Head and Tail, "my" pairs\n\nsep=;\n' + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n\t\t\n \n"),
    "empty columns": "".join(f"\t{line}\t\t\n" for line in CLEAN.splitlines()),
    "header case": CLEAN.replace("Head\tTail\tSim", "# HEAD\t tail \tScore"),
    "stray spaces": CLEAN.replace("\t", " \t\xa0"),
    "decomposed": unicodedata.normalize("NFD", CLEAN),
    "web page": f"<HTML>\n<PRE>\n{CLEAN}</pre>\n</HTML>\n\x1a",
    "title like a zlib stream": "x^2\n" + CLEAN,
    "code fence": f"```tsv\n{CLEAN}```\n",
    "joined": "\ufeffHead,Tail,Sim\npäärynä,NA,0.5\n\ufeffHead,Tail,Sim\n007,nhà x,1.25",
    "quoted": '"Head","Tail","Sim","Note"\n"päärynä","NA","0,5","a\n""b"""\n007, "nhà x" ,"1,25"',
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_as_people_save_it_reads_as_the_clean_one(read, way):
    assert values(read(SAVED[way])) == ROWS


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,000,000", "1,200", "3"], [1e6, 1200, 3]),
        (["1.234,5", "1.200", "0,5"], [1234.5, 1200, 0.5]),
        (["1,234.5", "0.125"], [1234.5, 0.125]),
        (["1\xa0200", "12 000,25"], [1200, 12000.25]),
        (["1,200", "0,5"], [1.2, 0.5]),
        (["１，２００．５", "3"], [1200.5, 3]),
    ],
)
def test_a_mark_between_thousands_goes_once_a_cell_shows_what_it_is(read, cells, numbers):
    rows = read("Head;Tail;Sim\n" + "".join(f"a;b;{cell}\n" for cell in cells))

    assert [row[2] for row in values(rows)] == numbers


def test_a_keyword_is_read_however_it_is_typed(read):
    rows = read("Head,Tail,Sense\na,b,Good.\nc,d,ｂａｄ\n", layout=LIST)

    assert rows.choices("Sense", ("good", "bad")).to_list() == ["good", "bad"]


def test_a_compressed_file_reads_as_the_clean_one(read):
    assert values(read(gzip.compress(CLEAN.encode()), "pairs.TSV.gz")) == ROWS


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).with_name("r").iterdir()), ids=lambda p: p.name
)
def test_what_r_writes_reads_as_r_had_it(path):
    rows = read_rows(path, Layout({"Head": (), "Tail": ()}, {"Sim": (), "Note": ()}))

    assert values(rows) == [
        ("NA", "null", 0.5),
        ("007", "1e5", 1e-12),
        ('"', "-#teos", None),
        ("nhà nước", "a,b;c", 1.25),
        ("a\\", 'say "hi"', 1e5),
        ("m/s", "true", -2),
    ]
    assert rows.frame["Note"].to_list() == ["NA", "", "", "x", "y", "z"]
    assert not rows.ignored


@pytest.mark.parametrize(
    "content", ['"Head";"Tail"\n"1";"a,b";"5\\" disk"\n', '"a,b","5\\" disk"\n']
)
def test_r_may_escape_a_quotation_mark_in_any_row(read, content):
    assert read(content, layout=LIST).frame["Head", "Tail"].rows() == [("a,b", '5" disk')]


def test_short_utf_8_is_not_taken_for_another_encoding(read):
    assert read('Head\tTail\n"\t\U00018cd6\n').frame["Tail"].item() == "\U00018cd6"


def test_rows_keep_their_line_numbers(read):
    rows = read('Title\n\nHead,Tail,Note\na,b,"two\nlines"\n\nc,d,\n')

    assert rows.frame["line"].to_list() == [4, 7]
    assert (rows.how_read, rows.ignored) == ("utf-8, commas", ["Note"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("Head,Tail\n", "no rows"),
        ("Title\nHead,Tial\na,b\n", "line 2: no column is named Tail"),
        ("Head,Tail,head\na,b,c\n", "two columns named Head"),
        ("Head,Tail,Sim\na,b,0.5\nc,d,0,5\n", "line 3: does not have 3 cells"),
        ("Head Tail Sim\na b 1\na 1\n", "line 3: does not have 3 cells"),
        ('Head,Tail\na,b\n"c,d\ne,f\n', "line 3: a quotation mark"),
        ('Head,Tail\n",b\n",d\n', "line 2: does not have 2 cells"),
        ('Head,Tail\n"a\nb",d\n', "(?s)line 2: .*left open"),
        ("Head,Tail\na,#NAME?\n", "line 2: .*what a spreadsheet makes"),
        ("Head,Tail\n1.00E+05,b\n", "what a spreadsheet makes"),
        ("Head;Tail\n04-Mar;b\n", "what a spreadsheet makes"),
        ("Head\tTail\tSim\na\tb\t0.5\nc\td\t1,000\n", "line 3: .*thousands"),
        ("Head,Tail\npää,b\n".encode() + b"c,\xe4\n", "line 3: byte 0xE4"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not .*text"),
        ("Head,Tail\na,b\nc\0,d\n", "line 3: holds a null character"),
        ("Head;Tail;Sim\na;b;1,000,000\nc;d;0,5\n", "line 2: Sim .* not a number"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "Save it as xlsx"),
    ],
)
def test_a_refusal_names_its_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        values(read(content))


@pytest.mark.parametrize(
    "content",
    [
        "a\tb\t1.5\nc\td\t2.5\n",
        "a;b;1,5\nc;d;2,5\n",
        "a b 1,5\nc d 2,5\n",
        '"a" "b" 1.5\n"c" "d" 2.5\n',
        "# Ratings, from 0 to 10\n# Word 1\tWord 2\tHuman (mean)\na\tb\t1.5\nc\td\t2.5\n",
        "# Ratings by ten people\na b 1.5\nc d 2.5\n",
        "My ratings\n\na,b,1.5\nc,d,2.5\n",
    ],
)
def test_ratings_need_no_header(read, content):
    rows = read(content, layout=RATINGS)

    assert rows.frame.select("word1", "word2", rows.numbers("score")).rows() == [
        ("a", "b", 1.5),
        ("c", "d", 2.5),
    ]


@pytest.mark.parametrize(
    "content",
    [
        "head\tskull\nx\ty\n",
        "head,skull\nx,y",
        "head skull\nx y\n",
        "My list\n\nhead\tskull\nx\ty\n",
        "Word 1;Word 2\nhead;skull\nx;y\n",
        ",Head,Tail\n0,head,skull\n1,x,y\n",
        "Head,Tail,Sense,Notes\nhead,skull,,\nx,y,,z\n",
    ],
)
def test_a_plain_list_of_pairs_needs_no_header(read, content):
    assert read(content, layout=LIST).frame["Head", "Tail"].rows() == [
        ("head", "skull"),
        ("x", "y"),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Head,Tail,Label\na,b,good\n", "no column is named Sense.*“Label”"),
        ("Head,Tail,\na,b,\nc,d,good\n", "no column is named Sense.*without a name"),
        ("Head,Tail\na,b,good\n", "line 2: does not have 2 cells"),
        ("one,two,three\na,b,good\n", "line 1: no column is named Head or Tail"),
        ("a\tb c\tgood\nd\te f\tbad\n", "line 1: no column is named Head or Tail"),
        ("a\tb\nc\td\tgood\n", "line 2: does not have 2 cells"),
        ("Head,Tial\na,b\n", "no column is named Tail"),
        ("a-b,Good\nc-d,bad\n", "second column holds Sense"),
        ('"apple\nsecond line",b\nc,d\n', "no column is named Head"),
        ("apple\npear\n", "no column is named Head"),
        ("a,b\nhead,tail\nc,d\n", "line 2: .*rows stand above it"),
    ],
)
def test_nothing_else_passes_for_a_plain_list(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content, layout=LIST)


def test_head_and_tail_are_also_a_pair_of_words(read):
    assert read("head,tail\na,b\nhead,tail\n").frame["Head"].to_list() == ["a", "head"]


def test_the_gold_standards_read_whole(real_data):
    norms = Layout({"cue": (), "target": ()})
    ratings = sorted((real_data / "gold/ratings").iterdir())

    assert sum(len(read_rows(p, norms).frame) for p in (real_data / "gold/usf").iterdir()) == 72_176
    assert sorted(len(read_rows(p, RATINGS).frame) for p in ratings) == [153, 300, 353, 3000]
