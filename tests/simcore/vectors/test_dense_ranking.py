"""Tables from vectors, against cosines computed plainly in float64."""

import numpy as np
import pytest

import simcore
from simcore import HeadtailError, Vectors


@pytest.fixture(autouse=True)
def small_tiles(monkeypatch):
    monkeypatch.setattr("simcore.tables.filling.BLOCK", 150)
    monkeypatch.setattr("simcore.tables.dense_scorer.HEADS", 70)


def expected_lists(vectors, top):
    unit = vectors.matrix / np.linalg.norm(vectors.matrix.astype(float), axis=1)[:, None]
    cosines = (unit @ unit.T).round(9)
    np.fill_diagonal(cosines, -np.inf)
    by_spelling = np.argsort(vectors.words)
    tails = by_spelling[np.argsort(-cosines[:, by_spelling], kind="stable")[:, :top]]
    return tails, np.take_along_axis(cosines, tails, 1)


MATRICES = {
    "random": lambda rng, n: rng.normal(size=(n, 20)),
    "many ties": lambda rng, n: rng.choice([-2, -1, 1, 3], (n, 4)),
    "closer than float32 tells": lambda rng, n: 1 + rng.normal(size=(n, 20)) / 3000,
    "huge and tiny": lambda rng, n: rng.normal(size=(n, 5)) * 10.0 ** rng.integers(-30, 30, (n, 1)),
}


@pytest.mark.parametrize("kind", MATRICES)
@pytest.mark.parametrize(("n", "top"), [(2, 1), (30, 29), (400, 100)])
def test_the_lists_are_exact_and_ties_go_by_code_point(kind, n, top):
    rng = np.random.default_rng(0)
    vectors = Vectors(MATRICES[kind](rng, n), [f"w{k}" for k in rng.permutation(n)])
    table, (tails, scores) = simcore.rank(vectors, top=top), expected_lists(vectors, top)
    assert np.array_equal(table.tails, tails)
    np.testing.assert_allclose(table.scores, scores, atol=2e-9, rtol=0)


@pytest.mark.parametrize("chance", [1e-3, 1e9])
def test_the_lists_are_exact_whether_or_not_the_first_floors_were_too_high(chance, monkeypatch):
    monkeypatch.setattr("simcore.tables.filling.CHANCE_OF_SECOND_PASS", chance)
    vectors = Vectors(np.random.default_rng(0).normal(size=(700, 9)), list(map(str, range(700))))
    assert np.array_equal(simcore.rank(vectors).tails, expected_lists(vectors, 100)[0])


def test_a_vector_of_zeros_has_no_list_and_is_on_none():
    table = simcore.rank(Vectors([[1, 0], [0, 0], [-1, 0]], ["a", "b", "c"]))
    assert [table.neighbours(word) for word in "abc"] == [[("c", 1, -1)], [], [("a", 1, -1)]]
    assert simcore.rank(Vectors(np.zeros((2, 2)), ["a", "b"])).sizes["pairs"] == 0


def test_counts_limit_the_words_and_give_their_variables():
    counts = simcore.Counts(
        np.array([[1, 1], [1, 0], [0, 1], [1, 1]]), ["cat", "hot dog", "car", "yak"], ["x", "y"]
    )
    vectors = Vectors([[1, 0], [0, 1], [3, 4], [1, 0]], ["cats", "car", "hot_dog", "cat"])
    table = simcore.rank(vectors, top=1, counts=counts)
    assert table.neighbours("cat") == [("hot dog", 1, 0.6)]
    assert table.neighbours("yak") == []
    found = table.variables([("cat", "hot dog"), ("hot dog", "cat"), ("cat", "yak")])
    np.testing.assert_array_equal(found.Sim, [0.6, 0.6, np.nan])
    assert (found.Rank.tolist(), found.NShared.tolist()) == ([1, 10**6, 10**6], [1, 1, 2])


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Vectors(np.eye(2), ["a"]), "shape"),
        (lambda: Vectors(np.eye(2), ["é", "e\u0301"]), "“é” is listed twice"),
        (lambda: Vectors([[1], [np.nan]], ["a", "b"]), "“b” has a number that is not finite"),
        (lambda: simcore.rank(Vectors(np.eye(2), ["a", "b"]), "dice"), "by cosine"),
        (lambda: simcore.rank(), "nothing to rank"),
    ],
)
def test_what_cannot_be_ranked_is_refused(make, cause):
    with pytest.raises(HeadtailError, match=cause):
        make()
