import numpy as np
import polars as pl
import pytest
from scipy import sparse

from simcore import Counts, HeadtailError, Table, rank, read_counts, read_table, sample
from simcore.counts.files import counts_frame
from simcore.files.export import save_frame
from simcore.files.store import save_folder
from simcore.studies.sampling import with_variables
from simcore.tables.files import table_frame

ODD_WORDS = ["NA", "null", "007", "=1", "-#teos", "12#-", "m/s", '"', "nhà nước", "a,b", "'=x"]
ODD_WORDS += ["head", "tail", "word", "1e3", "#", '"q"']


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "table.txt").write_text(text, encoding="utf-8")
        return read_table(tmp_path / "table.txt", **options)

    return read


def lists_of(table):
    return {word: table.neighbours(word) for word in table.words if table.neighbours(word)}


def odd_counts(scale=1):
    c = np.random.default_rng(0).integers(0, 4, (len(ODD_WORDS), len(ODD_WORDS)))
    return Counts(sparse.csr_array(c * scale), ODD_WORDS, ODD_WORDS[::-1])


@pytest.mark.parametrize(
    "text",
    [
        "a\tb\t0.9\na\tc\t0.5\nb\ta\t0.9\n",
        "head\ttail\tscore\na\tb\t0.9\na\tc\t0.5\nb\ta\t0.9\n",
        "My table\n\nSim;Word1;Word2\n0,9;a;b\n0,5;a;c\n;;\n0,9;b;a\n",
        "a\ta\t1\na\tb\t0.9\na\tc\t0.5\nb\tb\t1\nb\ta\t0.9\n",
        "head,tail,score,rank\na,c,0.5,2\nb,a,0.9,1\na,b,0.9,1\n",
        "a\tb\t0.9\na\tb\t0.9\na\tc\t0.5\nb\ta\t0.9\n",
        "a\tb\t0.9\tc\t0.5\nb\ta\t0.9\n",
    ],
    ids=[
        "Byblo",
        "header",
        "spreadsheet",
        "JoBimText",
        "shuffled with ranks",
        "repeated",
        "compact",
    ],
)
def test_every_layout_gives_the_same_table(read, text):
    assert lists_of(read(text)) == {"a": [("b", 1, 0.9), ("c", 2, 0.5)], "b": [("a", 1, 0.9)]}


def test_the_order_of_the_lists_or_the_user_gives_the_direction(read):
    rising = "a\tc\t0.1\na\tb\t0.1\na\td\t0.7\n"
    assert [n.tail for n in read(rising).neighbours("a")] == ["b", "c", "d"]
    assert [n.tail for n in read(rising, better="larger", top=2).neighbours("a")] == ["d", "b"]


@pytest.mark.parametrize("order", ["bcd", "dcb", "cdb"])
@pytest.mark.parametrize(
    ("name", "best_first"),
    [("similarity", "dcb"), ("Cosine_Similarity", "dcb"), ("Distance", "bcd"), ("radius", "bcd")],
)
def test_the_header_gives_the_direction_however_the_rows_are_sorted(read, name, best_first, order):
    scores = {"b": 0.1, "c": 0.5, "d": 0.9}
    table = read(f"head,tail,{name}\n" + "".join(f"a,{tail},{scores[tail]}\n" for tail in order))

    assert "".join(n.tail for n in table.neighbours("a")) == best_first
    assert f"“{name}” says. The first list is a: {best_first[0]} " in table.report["how_ranked"]


def test_ranks_and_the_user_outweigh_the_header(read):
    text = "Head,Tail,Sim,Rank\na,c,0.9,2\na,b,0.1,1\n"

    assert read(text).neighbours("a")[0].tail == "b"
    assert read(text, better="larger").neighbours("a")[0].tail == "c"


def test_tags_make_no_names_and_need_not_be_typed(read):
    text = "mouse#NN\trat#NN\t3\nmouse#NN\trun#NN\t2\nrun#VB\tOslo#NP\t1\n"
    table = read(text)

    assert table.recipe["word_tags"] == ["NN", "NP", "VB"]
    assert sorted(sample(table, 2, 0)["Tail"]) == ["rat#NN", "run#NN"]
    assert table.neighbours("mouse") == table.neighbours("mouse#NN")
    labels = pl.DataFrame({"Head": ["mouse", "mouse#NN"], "Tail": ["rat", "run"]})
    assert with_variables(labels, table)["Sim"].to_list() == [3, None]
    with pytest.raises(HeadtailError, match="Did you mean run#NN, run#VB"):
        table.neighbours("run")

    counts = Counts(sparse.csr_array(np.ones((2, 3))), ["mouse", "rat"], list("xyz"))
    assert read(text, counts=counts).explain("mouse", "rat").variables["NShared"] == 3


def test_one_long_list_does_not_lengthen_the_others(read, tmp_path):
    text = "".join(f"a\tw{k}\t{-k}\n" for k in range(2000)) + "w5\ta\t1\n"
    read(text).save(str(tmp_path / "saved"))
    table = Table.load(str(tmp_path / "saved"))

    assert sum(file.stat().st_size for file in (tmp_path / "saved").iterdir()) < 3 * len(text)
    assert table.explain("a", "w5").variables == {"Sim": -5, "Rank": 6, "Knar": 1}
    assert table.explain("w1999", "a").variables == {"Rank": 1_000_000, "Knar": 2000}
    assert len(sample(table, 2000, 0, max_rank=10**9)) == 2000


def test_a_table_stored_as_two_matrices_opens(tmp_path):
    tails = np.array([[2, 1], [-1, -1], [0, -1]], np.int32)
    scores = np.array([[0.9, 0.5], [np.nan, np.nan], [0.9, np.nan]])
    parts = {"words": ["a", "b", "c"], "tails": tails, "scores": scores}
    save_folder(tmp_path / "old", {"recipe": {"top": 2, "smaller_is_better": False}}, parts)
    Table.load(tmp_path / "old").save(tmp_path / "new")

    for table in (Table.load(tmp_path / name) for name in ("old", "new")):
        assert lists_of(table) == {"a": [("c", 1, 0.9), ("b", 2, 0.5)], "c": [("a", 1, 0.9)]}
        assert table_frame(table)["score"].to_list() == [0.9, 0.5, 0.9]
        assert [side.tolist() for side in table.lists.heads_of(0)] == [[2], [1]]
        assert np.array_equal(table.tails, tails)
        assert np.array_equal(table.scores, scores, equal_nan=True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\tb\t0.5\na\tc\t0.9\na\td\t0.1\n", "larger or smaller"),
        ("a\tb\t0.9\na\tc\tmuch\n", "table.txt, line 2: .*not a number"),
        ("a\tb\t0.9\na\tc\t0.5\na\tb\t0.1\n", "line 3: .*another score"),
        ("a\tb\t0.9\n\tc\t0.5\n", "line 2: head is empty"),
        ("a\ta\t1\n", "itself only"),
    ],
)
def test_a_wrong_table_is_refused(read, text, message):
    with pytest.raises(HeadtailError, match=message):
        read(text)


def test_counts_add_their_variables_to_an_imported_table(read, reference):
    text = "w0\tw1\t0.9\nw0\tnew\t0.5\n"
    assert sample(read(text), 2, 0).columns == ["Head", "Tail", "Split", "Sim", "Rank", "Knar"]
    table = read(text, counts=read_counts(reference / "small.counts.tsv"))
    assert table.explain("w0", "w1").variables["NShared"] == len(table.explain("w0", "w1").shared)
    assert table.explain("w0", "new") == ({"Sim": 0.5, "Rank": 2, "Knar": 1_000_000}, [])
    with pytest.raises(HeadtailError, match="none of its words"):
        read("x\ty\t1\n", counts=table.counts)


@pytest.mark.parametrize("name", ["out.tsv", "out.csv", "out.tsv.gz"])
@pytest.mark.parametrize(("measure", "top"), [("radius", 1), ("cosine", 100)])
def test_an_exported_table_imports_unchanged(tmp_path, name, measure, top):
    table = rank(odd_counts(), measure, top=top)
    save_frame(table_frame(table), tmp_path / name)
    again = read_table(tmp_path / name)
    assert lists_of(again) == lists_of(table)
    assert again.recipe["smaller_is_better"] == table.recipe["smaller_is_better"]


@pytest.mark.parametrize("name", ["out.tsv", "out.csv", "out.tsv.xz"])
@pytest.mark.parametrize("scale", [1, 0.1, 1.125])
def test_exported_counts_import_unchanged(tmp_path, name, scale):
    frame = counts_frame(odd_counts(scale))
    save_frame(frame, tmp_path / name)
    assert sorted(counts_frame(read_counts(tmp_path / name)).rows()) == sorted(frame.rows())


def test_real_tables_read(real_data):
    folder = real_data / "tables"
    counts = read_counts(folder / "bnc-gramrels-fruit.events")
    byblo = read_table(folder / "bnc-gramrels-fruit.sims.100nn", counts)
    assert byblo.neighbours("apple")[0] == ("banana", 1, 0.119724)
    assert byblo.explain("apple", "banana").variables["NShared"] > 5
    jobimtext = read_table(folder / "josimtext_SimPruned_head.csv")
    assert [n.tail for n in jobimtext.neighbours("similarly")] == ["all", "red"]
    assert not jobimtext.recipe["smaller_is_better"]
