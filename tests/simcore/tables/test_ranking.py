"""The kernel against published values, and against a dense float64 twin of every formula."""

import csv
from collections import defaultdict
from functools import cache

import numpy as np
import pytest
from scipy import sparse

from simcore import Counts, HeadtailError, rank, read_counts
from simcore.tables import filling, sparse_scorer
from simcore.tables.measures import MEASURES
from simcore.tables.variables import score
from simcore.tables.weights import WEIGHTS

SMALLER_IS_BETTER = {"euclidean", "block", "radius", "variational", "skew"}
OWN_WEIGHTS = {"confusion": "frequency", "hindle": "pmi", "lin": "information"}


def dense_weights(c, weight):
    total, by_chance = c.sum(), np.outer(c.sum(axis=1), c.sum(axis=0))
    weights = {
        "frequency": c,
        "binary": np.ones_like(c),
        "log": np.log2(1 + c),
        "pmi": np.log2(c * total / by_chance),
        "ppmi": np.maximum(np.log2(c * total / by_chance), 0),
        "ttest": (c * total - by_chance) / total**2 / np.sqrt(by_chance / total**2),
        "information": -np.log2((c > 0).sum(axis=0) / c.any(axis=1).sum()),
    }
    return np.where(c > 0, weights[weight], 0)


def divergence(p, q):
    return np.where(p > 0, p * np.log2(p / q), 0).sum(axis=-1)


@np.errstate(all="ignore")
def dense_scores(c, measure, weight):
    """Every pair's score by the textbook's formula; NaN where the pair belongs on no list."""
    w = dense_weights(c, OWN_WEIGHTS.get(measure, weight))
    if measure not in ("cosine", "euclidean", "block", "hindle"):
        w = np.maximum(w, 0)
    x, y = w[:, None], w[None, :]
    p, q = x / x.sum(-1, keepdims=True), y / y.sum(-1, keepdims=True)
    both, norm = np.minimum(x, y).sum(-1), lambda v: np.linalg.norm(v, axis=-1)
    formulas = {
        "jaccard": lambda: both / np.maximum(x, y).sum(-1),
        "dice": lambda: 2 * both / (x + y).sum(-1),
        "lin": lambda: 2 * both / (x + y).sum(-1),
        "overlap": lambda: both / np.minimum(x.sum(-1), y.sum(-1)),
        "matching": lambda: both,
        "cosine": lambda: (x * y).sum(-1) / (norm(x) * norm(y)),
        "euclidean": lambda: norm(x - y),
        "block": lambda: abs(x - y).sum(-1),
        "radius": lambda: (divergence(p, (p + q) / 2) + divergence(q, (p + q) / 2)) / 2,
        "variational": lambda: abs(p - q).sum(-1),
        "skew": lambda: divergence(q, 0.99 * p + 0.01 * q),
        "confusion": lambda: np.nansum(p * y / c.sum(axis=0), axis=-1),
        "hindle": lambda: (np.minimum(abs(x), abs(y)) * (np.sign(x) == np.sign(y))).sum(-1),
    }
    listed = (x * y != 0).any(-1) & ~np.eye(len(c), dtype=bool)
    return np.where(listed, formulas[measure](), np.nan)


def counts_of(c, seed=0):
    """The words are not in code point order, and ä sorts after z."""
    names = np.random.default_rng(seed).permutation(len(c))
    words = [f"{'aZäz'[k % 4]}{k}" for k in names]
    return Counts(sparse.csr_array(c), words, [f"a{k}" for k in range(c.shape[1])])


def random_counts(seed, words, attributes, full, most):
    rng = np.random.default_rng(seed)
    c = rng.integers(1, most + 1, (words, attributes)) * (rng.random((words, attributes)) < full)
    c[1], c[2], c[3], c[4] = 0, c[0], 3 * c[0], c[0]  # an empty row, twins and a multiple
    c[:, 0] = 0
    return c.astype(float)


CASES = {
    "ties": (random_counts(1, 40, 7, 0.3, 2), 5),
    "top past the vocabulary": (random_counts(2, 12, 30, 0.2, 9), 50),
    "several tiles": (random_counts(3, 150, 25, 0.4, 50), 10),
    "a list of one": (random_counts(4, 70, 12, 0.1, 3), 1),
    "all at chance": (np.outer([1.0, 2, 3, 7], [1, 5, 3]), 3),
    "terms that cancel": (np.array([[1.0, 9], [9, 1], [5, 5]]), 2),
    "nothing shared": (np.eye(4), 3),
    "all empty": (np.zeros((3, 2)), 2),
    "one word": (np.array([[1.0, 2]]), 3),
}


@cache
def scores_of_case(case, measure, weight):
    return dense_scores(CASES[case][0], measure, weight)


@pytest.fixture(params=[0, 0.3, 2], ids=["wide", "mixed", "narrow"])
def sweep(request, monkeypatch):
    """Send the attributes through either loop or both, and cut the words into small blocks."""
    monkeypatch.setattr(sparse_scorer, "WIDE_SHARE", request.param)
    monkeypatch.setattr(sparse_scorer, "WIDE_SHARE_IF_DEAR", request.param)
    monkeypatch.setattr(sparse_scorer, "BLOCK", 70)
    monkeypatch.setattr(filling, "BLOCK", 70)


def weights_of(measure):
    return [None] if measure in OWN_WEIGHTS else list(WEIGHTS)


def assert_exact(table, expected, case):
    sign = 1 if table.recipe["measure"] in SMALLER_IS_BETTER else -1
    by_spelling, top = np.argsort(table.words), table.tails.shape[1]
    ranked = np.argsort((sign * expected[:, by_spelling]).round(9), kind="stable")  # NaN goes last.
    tails = by_spelling[ranked[:, :top]]
    past_the_words = ((0, 0), (0, top - tails.shape[1]))
    scores = np.pad(np.take_along_axis(expected, tails, 1), past_the_words, constant_values=np.nan)
    tails = np.where(np.isnan(scores), -1, np.pad(tails, past_the_words))
    assert np.array_equal(table.tails, tails), case
    assert np.allclose(table.scores, scores, 1e-8, 1e-8, equal_nan=True), case


@pytest.mark.parametrize("measure", MEASURES)
def test_lists_match_the_dense_twin(measure, sweep):
    for case, (c, top) in CASES.items():
        counts = counts_of(c)
        for weight in weights_of(measure):
            table = rank(counts, measure, weight, top, threads=1)
            assert table.tails.shape == table.scores.shape == (len(c), top)
            assert_exact(table, scores_of_case(case, measure, weight), (case, weight))


@pytest.mark.parametrize("measure", ["cosine", "confusion"])
@pytest.mark.parametrize(("words", "attributes"), [(300, 12), (20, 900)])
def test_lists_match_with_many_tiles_and_with_long_rows(
    measure, words, attributes, sweep, monkeypatch
):
    monkeypatch.setattr(filling, "MOST_HEADS", 100)
    c = random_counts(5, words, attributes, 0.7, 1000)
    weight = weights_of(measure)[0]
    assert_exact(rank(counts_of(c), measure, weight, 7), dense_scores(c, measure, weight), measure)


@pytest.mark.parametrize("measure", ["cosine", "skew"])
@pytest.mark.parametrize(("chance", "passes"), [(1e-3, 1), (1e9, 2)])
def test_lists_are_exact_whether_or_not_the_guessed_floors_were_too_high(
    measure, chance, passes, monkeypatch
):
    monkeypatch.setattr(filling, "BLOCK", 50)
    monkeypatch.setattr(sparse_scorer, "BLOCK", 50)
    monkeypatch.setattr(filling, "CHANCE_OF_SECOND_PASS", chance)
    c, told = random_counts(9, 250, 12, 0.4, 3), []
    table = rank(counts_of(c), measure, "log", 30, progress=lambda _, share: told.append(share))
    assert_exact(table, dense_scores(c, measure, "log"), measure)
    assert told.count(1) == passes


def test_a_tile_of_ties_is_thinned_out_without_changing_the_lists(monkeypatch):
    monkeypatch.setattr(filling, "MOST_ENTRIES", 0)
    c = np.ones((200, 2))
    table = rank(counts_of(c), "dice", "binary", 3)
    assert_exact(table, dense_scores(c, "dice", "binary"), "ties")


@pytest.mark.parametrize("measure", ["radius", "skew"])
def test_the_single_precision_of_large_jobs_stays_within_the_promise(measure, sweep, monkeypatch):
    monkeypatch.setattr(sparse_scorer, "MOST_DOUBLE_LOGARITHMS", 0)
    for c in (random_counts(6, 150, 40, 0.9, 1000), random_counts(7, 8, 30_000, 0.9, 1)):
        table, expected = rank(counts_of(c), measure, top=5), dense_scores(c, measure, "frequency")
        listed = table.tails >= 0
        assert np.allclose(table.scores, np.sort(expected)[:, :5], 0, 5e-6, equal_nan=True)
        own = np.take_along_axis(expected, table.tails, axis=1)
        assert np.allclose(table.scores[listed], own[listed], 0, 5e-6)
        assert table.scores[listed].min() >= 0
        assert {2, 3, 4} == set(table.tails[0, :3].tolist())


@pytest.mark.parametrize("measure", MEASURES)
def test_one_pair_scores_as_it_ranks(measure):
    c = CASES["top past the vocabulary"][0]
    for weight in weights_of(measure):
        expected = dense_scores(c, measure, weight)
        heads, tails = np.nonzero(~np.isnan(expected))
        found = score(counts_of(c), MEASURES[measure], weight, heads, tails)
        assert np.allclose(found, expected[heads, tails], 1e-8, 1e-8)


def test_every_measure_and_weight_gives_the_reference_scores(reference):
    counts, expected = read_counts(reference / "small.counts.tsv"), defaultdict(dict)
    with (reference / "small.scores.tsv").open() as file:
        for row in csv.DictReader(file, delimiter="\t"):
            expected[row["measure"], row["weight"]][row["head"], row["tail"]] = float(row["score"])
    assert len(expected) == 10 * 6 + 3
    for (measure, weight), scores in expected.items():
        table = rank(counts, measure, None if measure in OWN_WEIGHTS else weight)
        found = {(h, n.tail): n.score for h in table.words for n in table.neighbours(h)}
        assert found == pytest.approx(scores, abs=1e-7), (measure, weight)


@pytest.mark.parametrize("measure", ["radius", "confusion"])
def test_threads_change_nothing(measure, sweep):
    counts = counts_of(random_counts(8, 400, 30, 0.15, 2))
    one, *more = (rank(counts, measure, top=20, threads=n) for n in (1, 2, 7))
    for table in more:
        assert np.array_equal(table.tails, one.tails)
        assert np.array_equal(table.scores, one.scores, equal_nan=True)


def test_counts_without_words_give_an_empty_table():
    assert rank(Counts(np.zeros((0, 3)), [], list("abc"))).sizes["pairs"] == 0


def test_default_weights_follow_the_family():
    defaults = {
        name: MEASURES[name].weight_name(None) for name in ("skew", "dice", "cosine", "lin")
    }
    assert defaults == {"skew": "frequency", "dice": "ppmi", "cosine": "ppmi", "lin": None}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"measure": "lin", "weight": "log"}, "weights of its own"),
        ({"measure": "nearness"}, "no measure “nearness”. Choose from radius"),
        ({"weight": "tfidf"}, "no weight “tfidf”"),
        ({"top": 0}, "at least 1"),
        ({"threads": -1}, "at least 1"),
        ({"top": 10**9}, "past the limit"),
    ],
)
def test_a_wrong_request_is_refused(options, message):
    with pytest.raises(HeadtailError, match=message):
        rank(counts_of(np.ones((3, 2))), **options)


def test_progress_rises_to_the_whole():
    told = []
    rank(counts_of(CASES["several tiles"][0]), progress=lambda *step: told.append(step))
    shares = [share for stage, share in told if stage == "Ranking"]
    assert len(shares) > 1 and shares == sorted(shares) and shares[-1] == 1
