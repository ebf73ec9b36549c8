from collections import Counter
from itertools import combinations, permutations

import numpy as np
import pytest

import simcore
from simcore.errors import HeadtailError
from simcore.studies.population import chances, population_of


def table_of(**lists):
    return listing({head: tails.split() for head, tails in lists.items()})


def listing(lists):
    words = sorted({*lists, *(tail for tails in lists.values() for tail in tails)})
    rows = [lists.get(word, []) for word in words]
    tails = np.array([words.index(tail) for row in rows for tail in row])
    scores = np.array([1 / rank for row in rows for rank in range(1, len(row) + 1)])
    lengths = np.array([len(row) for row in rows])
    return simcore.Table(words, tails, scores, {"smaller_is_better": False}, lengths=lengths)


A = table_of(cat="dog cow", dog="cat", tea="milk")
B = table_of(cat="yak dog", dog="cat fox", car="bus")


def test_tables_are_joined_on_their_common_heads_and_a_pair_stands_once():
    population = population_of([A, B])
    assert population.frame("ab").rows() == [
        ("cat", "dog", 1, 2),
        ("cat", "cow", 2, None),
        ("dog", "cat", 1, 1),
        ("cat", "yak", None, 1),
        ("dog", "fox", None, 2),
    ]
    assert population.sizes == [3, 4]


@pytest.mark.parametrize("size", [1, 2, 3, 4])
def test_chances_are_those_of_all_shuffles(size):
    population = population_of([table_of(a="b c", b="a d", c="a", d="e")])
    pairs, drawn = population.frame("t").select("Head", "Tail").rows(), Counter()
    for order in permutations(pairs):
        firsts = {}
        for pair in order:
            firsts.setdefault(frozenset(pair), pair)
        drawn.update(list(firsts.values())[:size])
    expected = [drawn[pair] / 720 for pair in pairs]
    assert chances(population, size) == pytest.approx(expected, abs=1e-6)
    assert chances(population, 1, added=size - 1) == pytest.approx(expected, abs=1e-6)


def test_a_directed_extension_allows_for_the_barred_reverses_of_test_pairs():
    population = population_of([table_of(a="b c", b="a d", c="a", d="e f g")])
    pairs, drawn = population.frame("t").select("Head", "Tail").rows(), Counter()
    for test in combinations(pairs, 2):
        free = [pair for pair in pairs if pair not in test and pair[::-1] not in test]
        drawn.update(dict.fromkeys(test, 1) | dict.fromkeys(free, 3 / len(free)))
    found = chances(population, 2, directed=True, added=3, test=2)
    assert found == pytest.approx([drawn[pair] / 28 for pair in pairs], abs=0.02)


def test_spelling_does_not_show_the_table():
    tagged = listing({"cat#NN": ["house#cat#NN", "Rex#NN", "run#NN", "run#VB"]})
    plain = table_of(cat="housecat yak")
    pairs = simcore.sample({"a": tagged, "b": plain}, 4, 0, names="keep").sort("Tail")
    assert pairs.select("Head", "Tail", "Rank", "Rank:a", "Rank:b").rows() == [
        ("cat", "housecat", 1, 1, 1),
        ("cat", "rex", 2, 2, None),
        ("cat", "run", 3, 3, None),
        ("cat", "yak", 1_000_000, None, 2),
    ]
    assert pairs["Sim"].to_list() == [1, 1 / 2, 1 / 3, 1 / 4]


def test_tables_that_cannot_be_compared_are_refused():
    with pytest.raises(HeadtailError, match="no head in common"):
        simcore.sample({"a": A, "b": table_of(kissa="koira")}, 1, 0)
    with pytest.raises(HeadtailError, match="1 to 10 tables, not 11"):
        population_of([A] * 11)
