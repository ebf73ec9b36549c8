import numpy as np
import pytest
from scipy import sparse

from simcore import Counts, HeadtailError, rank, read_counts, read_table, sample
from simcore.counting.files import counts_frame
from simcore.files.export import save_frame
from simcore.similarity.files import table_frame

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
    ],
    ids=["Byblo", "header", "spreadsheet", "JoBimText", "shuffled with ranks", "repeated"],
)
def test_every_layout_gives_the_same_table(read, text):
    assert lists_of(read(text)) == {"a": [("b", 1, 0.9), ("c", 2, 0.5)], "b": [("a", 1, 0.9)]}


def test_the_order_of_the_lists_or_the_user_gives_the_direction(read):
    rising = "a\tc\t0.1\na\tb\t0.1\na\td\t0.7\n"
    assert [n.tail for n in read(rising).neighbours("a")] == ["b", "c", "d"]
    assert [n.tail for n in read(rising, better="larger", top=2).neighbours("a")] == ["d", "b"]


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
