import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import simcore
from simcore.features.from_counts import count_features
from simcore.features.linear_algebra import nearest, truncated_svd, unit_rows
from simcore.features.relations import mutual_attributes, parts_of
from simcore.features.spaces import Spaces, prepare
from simcore.terms import FEATURES

N = 120
HEADS, TAILS = np.arange(N), (np.arange(N) * 7 + 6) % N


def counts_in(word="w{:03}", relations=("amod", "conj", "compound")):
    """Words of one topic share adjectives and are coordinated. Compounds go one way only."""
    rng, alike = np.random.default_rng(0), np.arange(N)[:, None] % 6 == np.arange(N) % 6
    rates = [0.1 + alike, 0.8 * alike * (1 - np.eye(N)), np.triu(np.full((N, N), 0.2), 1)]
    ends = ["a{:03}", word, word]
    attributes = [
        f"-{r}-{e.format(k)}" for r, e in zip(relations, ends, strict=True) for k in HEADS
    ]
    matrix = sparse.csr_array(rng.poisson(np.hstack(rates)))
    return simcore.Counts(matrix, [word.format(k) for k in range(N)], attributes)


@pytest.fixture(scope="module")
def prepared():
    return simcore.rank(counts := counts_in()), prepare(counts)


def test_coordination_is_found_by_how_it_behaves():
    counts = counts_in(relations=("x", "y", "z"))

    found = np.array(counts.attributes)[mutual_attributes(counts, parts_of(counts))]

    assert {name[:3] for name in found} == {"-y-"}


def test_the_variables_know_no_language(prepared):
    counts = counts_in("слово#{:03}", ("a", "c:x", "b"))

    renamed = count_features(simcore.rank(counts), prepare(counts), HEADS, TAILS)

    assert renamed.keys() == FEATURES.keys()
    for name, values in count_features(*prepared, HEADS, TAILS).items():
        assert name == "Spelling" or renamed[name] == pytest.approx(values, abs=2e-3), name


def test_a_pairs_values_are_its_reverses_whatever_the_other_pairs(prepared, tmp_path):
    table, spaces = prepared
    spaces.save(tmp_path / "spaces")

    together = count_features(table, spaces, HEADS, TAILS)
    alone = count_features(table, Spaces.load(tmp_path / "spaces"), TAILS[5:6], HEADS[5:6])

    assert {name: values[0] for name, values in alone.items()} == pytest.approx(
        {name: values[5] for name, values in together.items()}
    )


def test_pmi_variables_match_a_dense_computation(prepared):
    counts = prepared[0].counts.matrix.toarray()
    weights = np.log1p(counts)
    with np.errstate(all="ignore"):
        ratio = weights * weights.sum() / np.outer(weights.sum(axis=1), weights.sum(axis=0))
        vectors = np.where(ratio > 1, np.log(ratio), 0)[:, (counts > 0).sum(axis=0) > 1]
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    cosines = vectors @ vectors.T - 2 * np.eye(N)
    own, pairs = cosines[HEADS, TAILS], HEADS != TAILS
    ranks = [1 + (cosines[rows] > own[:, None] + 1e-5).sum(axis=1) for rows in (HEADS, TAILS)]
    density = np.sort(cosines)[:, -10:].mean(axis=1)
    expected = {
        "PmiCos": own,
        "PmiScaled": own / np.sqrt(density[HEADS] * density[TAILS]),
        "PmiRankLow": np.minimum(np.minimum(*ranks), 101),
        "TopShare": (vectors[HEADS] * vectors[TAILS]).max(axis=1) / np.maximum(own, 1e-9),
        "TotalHigh": np.maximum(counts[HEADS].sum(axis=1), counts[TAILS].sum(axis=1)),
    }

    found = count_features(*prepared, HEADS, TAILS)

    for name, values in expected.items():
        assert found[name][pairs] == pytest.approx(values[pairs], abs=2e-4), name


def test_words_are_linked_through_their_neighbours_and_alike_by_their_letters(prepared):
    others = np.arange(1, N)

    found = count_features(*prepared, 0 * others, others)

    uncoordinated, alike = found["Mutual"] == 0, others % 6 == 0
    assert found["PmiLinked"][alike & uncoordinated].min() > found["PmiLinked"][~alike].max()
    assert found["Spelling"][others == 1] > found["Spelling"][others == 117]  # w000


def test_compression_keeps_the_inner_products_of_a_matrix_of_low_rank():
    rng = np.random.default_rng(0)
    matrix = (rng.random((60, 8)) @ rng.random((8, 300))).astype(np.float32)

    vectors = truncated_svd(sparse.csr_array(matrix), 8)

    assert vectors @ vectors.T == pytest.approx(matrix @ matrix.T, rel=1e-3)


def test_the_nearest_words_are_exact_for_sparse_and_dense_vectors():
    vectors = unit_rows(sparse.random_array((300, 500), density=0.03, rng=0, format="csr"))
    cosines = (vectors @ vectors.T).toarray() * (1 - np.eye(300))

    for given_as in (vectors, vectors.toarray()):
        words, closest = nearest(given_as, np.ones(300))
        assert closest == pytest.approx(-np.sort(-cosines)[:, :100], abs=1e-5)
        assert (words[:, 0] == cosines.argmax(axis=1)).all()


@settings(max_examples=40)
@given(
    st.integers(2, 9), st.integers(0, 99), st.sampled_from(["w{}", "-r-w{}", "w{}-r-", "-r-a{}"])
)
def test_tiny_counts_of_any_context_give_finite_values(size, seed, spelling):
    cells = np.random.default_rng(seed).poisson(0.6, (size, size)) + np.eye(size, k=0, dtype=int)
    names = [[form.format(k) for k in range(size)] for form in ("w{}", spelling)]
    counts = simcore.Counts(sparse.csr_array(cells), *names)

    found = count_features(simcore.rank(counts), prepare(counts), HEADS[:1], HEADS[1:2])

    assert np.isfinite(list(found.values())).all()
