import numpy as np
import pytest
from scipy import sparse

from simcore import Counts, HeadtailError, Table, rank, read_counts
from simcore.tables.overview import warning_if_too_small
from simcore.tables.variables import shared_attributes


def table_of(rows, words, **options):
    attributes = [f"a{k}" for k in range(len(rows[0]))]
    return rank(Counts(sparse.csr_array(np.array(rows)), words, attributes), **options)


def test_apple_and_tax_reform_have_the_published_values(reference):
    table = rank(read_counts(reference / "apple-tax-reform.counts.tsv"))
    variables, shared = table.explain("omena", "vero#uudistus")

    published = {"Sim": 0.8069, "NShared": 14, "NHead": 387, "NTail": 140, "PHead": 0.3519}
    published |= {"PTail": 0.2149, "HShared": 14 / 387, "TShared": 14 / 140, "Rank": 1, "Knar": 1}
    assert variables == pytest.approx(published, abs=5e-5)
    assert (shared[0].attribute, shared[0].head_count) == ("-attr-vihreä", 255)
    assert shared[0].contribution == pytest.approx(0.1255, abs=5e-5)
    assert 1 - sum(s.contribution for s in shared) == pytest.approx(variables["Sim"])


def test_variables_match_their_definitions_on_and_off_the_lists():
    rng = np.random.default_rng(0)
    c = rng.integers(1, 9, (15, 12)) * (rng.random((15, 12)) < 0.5)
    words = [f"w{k}" for k in range(15)]
    table, whole = table_of(c, words, measure="cosine", top=3), table_of(c, words, measure="cosine")
    pairs = [(h, t) for h in range(15) for t in range(15) if h != t]
    frame = table.variables([(words[h], words[t]) for h, t in pairs])

    def place(head, tail):
        listed = table.tails[head].tolist()
        return listed.index(tail) + 1 if tail in listed else 1_000_000

    for (h, t), row in zip(pairs, frame.to_dict("records"), strict=True):
        both, n_head, n_tail = (c[h] > 0) & (c[t] > 0), (c[h] > 0).sum(), (c[t] > 0).sum()
        assert row == pytest.approx(
            {
                "Head": words[h],
                "Tail": words[t],
                "Sim": whole.scores[h][whole.tails[h] == t].sum(),
                "Rank": place(h, t),
                "Knar": place(t, h),
                "NShared": both.sum(),
                "NHead": n_head,
                "NTail": n_tail,
                "PHead": c[h][both].sum() / c[h].sum(),
                "PTail": c[t][both].sum() / c[t].sum(),
                "HShared": both.sum() / n_head,
                "TShared": both.sum() / n_tail,
            }
        )


def test_words_that_share_nothing_still_have_a_score():
    table = table_of([[1, 0], [0, 1], [0, 0]], ["a", "b", "empty"])
    assert table.variables([("a", "b"), ("a", "empty")])["Sim"].tolist() == [1, 1]
    assert table.explain("a", "empty").shared == []
    assert table.variables([]).empty


def test_an_unknown_word_is_refused_with_near_spellings():
    table = table_of([[1, 1], [1, 2]], ["vero#uudistus", "café"])
    assert table.neighbours("cafe\u0301")[0].tail == "vero#uudistus"
    with pytest.raises(HeadtailError, match="Did you mean vero#uudistus"):
        table.neighbours("Verouudistus")


@pytest.mark.parametrize(("shared", "warns"), [(4, True), (5, False)])
def test_few_shared_attributes_bring_a_warning(shared, warns):
    assert bool(warning_if_too_small(table_of(np.ones((3, shared)), list("abc")))) == warns


def test_saved_counts_and_tables_answer_the_same(reference, tmp_path):
    table = rank(read_counts(reference / "small.counts.tsv"), "cosine")
    table.counts.save(tmp_path / "counts")
    table.save(tmp_path / "table")
    counts = Counts.load(tmp_path / "counts")

    assert Table.load(tmp_path / "table", counts).explain("w0", "w1") == table.explain("w0", "w1")
    assert np.array_equal(rank(counts, "cosine").tails, table.tails)


def test_asking_for_few_shared_attributes_gives_the_first_of_all(toy_table):
    for measure in (toy_table.measure, None):
        asked = toy_table.counts, measure, toy_table.recipe.get("weight"), 1, 31
        assert shared_attributes(*asked, most=4) == shared_attributes(*asked)[:4]
