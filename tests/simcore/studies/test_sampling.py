from collections import Counter

import numpy as np
import polars as pl
import pytest
from scipy import sparse

from simcore import Counts, HeadtailError, rank, sample
from simcore.studies.sampling import with_variables

WORDS = [*(f"w{k}" for k in range(57)), "Haus", "iPhone", "paris"]


def table_of(words, is_name=None):
    c = np.random.default_rng(0).integers(0, 4, (len(words), 20))
    attributes = [f"a{k}" for k in range(20)]
    return rank(Counts(sparse.csr_array(c), words, attributes, is_name=is_name))


@pytest.fixture(scope="module")
def table():
    return table_of(WORDS, np.array([word == "paris" for word in WORDS]))


def pairs_of(frame):
    return list(zip(frame["Head"], frame["Tail"], strict=True))


def test_a_sample_has_its_splits_shuffled_and_no_pair_in_both_directions(table):
    drawn = sample(table)
    assert Counter(drawn["Split"]) == {"train": 400, "test": 100}
    assert set(drawn["Split"][:100]) == set(drawn["Split"][400:]) == {"train", "test"}
    assert len({frozenset(pair) for pair in pairs_of(drawn)}) == 500
    assert drawn["Rank"].max() == 20
    assert drawn.drop("Split").to_dicts() == table.variables(pairs_of(drawn)).to_dict("records")


def test_the_seed_decides_the_sample(table):
    assert sample(table, seed=3).equals(sample(table, seed=3))
    assert pairs_of(sample(table, seed=3)) != pairs_of(sample(table, seed=4))


@pytest.mark.parametrize(
    ("names", "left_out"), [("auto", {"paris"}), ("capitals", {"Haus", "iPhone"}), ("keep", set())]
)
def test_names_go_by_the_chosen_rule_and_keep_their_ranks(table, names, left_out):
    drawn = sample(table, names=names)
    assert set(WORDS) - {*drawn["Head"], *drawn["Tail"]} == left_out
    for head, tail, place in drawn.select("Head", "Tail", "Rank").rows():
        assert table.neighbours(head)[place - 1].tail == tail


def test_counts_without_a_corpus_take_capitals_for_names():
    assert "Haus" not in set(sample(table_of(WORDS))["Head"])


def test_every_eligible_pair_is_as_likely_as_any_other():
    table = table_of(list("abcde"))
    seen = Counter(pairs_of(sample(table, 1, 0, 2, seed))[0] for seed in range(500))
    assert set(seen) == {(h, n.tail) for h in "abcde" for n in table.neighbours(h)[:2]}
    assert all(28 < times < 72 for times in seen.values())  # 50 each, give or take 6.7


def test_taken_pairs_and_their_reverses_are_not_drawn_again(table):
    first = pairs_of(sample(table, 200, 0))
    second = pairs_of(sample(table, 200, 0, taken=[(t, h) for h, t in first] + [("no", "word")]))
    assert not set(map(frozenset, first)) & set(map(frozenset, second))


def test_too_large_a_sample_is_refused_with_the_number_there_is():
    with pytest.raises(HeadtailError, match="only 10 eligible pairs"):
        sample(table_of(list("abcde")), 10, 1)


def test_a_files_own_variables_stand_and_the_table_fills_the_rest(table):
    pairs = pl.DataFrame(
        {"Head": ["w1", "w2", "no", "w1"], "Tail": ["w2", "w3", "w1", "w2"]}
    ).with_columns(Sim=pl.Series([9.0, None, None, 8.0]))
    filled, known = with_variables(pairs, table), table.explain("w2", "w3").variables
    assert filled["Sim"].to_list() == [9, known["Sim"], None, 8]
    assert filled["NShared"][1:3].to_list() == [known["NShared"], None]
