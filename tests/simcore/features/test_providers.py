import numpy as np
import polars as pl
import pytest

import simcore
from simcore.features.from_vectors import VectorFeatures
from simcore.features.from_wordnet import WordnetFeatures
from tests.support.gold import mixed_lmf


def pairs_of(*pairs):
    return pl.DataFrame(list(pairs), {"Head": pl.String, "Tail": pl.String}, orient="row")


def features(provider, head, tail):
    row = provider.features(pairs_of((head, tail))).row(0, named=True)
    return {name.rpartition(":")[2]: value for name, value in row.items()}


@pytest.fixture(scope="module")
def wordnet(tmp_path_factory):
    (path := tmp_path_factory.mktemp("wordnet") / "toy.xml").write_text(mixed_lmf())
    return simcore.read_wordnet(path)


@pytest.fixture(scope="module")
def vectors():
    words = ["dog", "cat", "hound", "food", "idea", *(f"w{k}" for k in range(150))]
    return simcore.Vectors(np.random.default_rng(0).normal(1, 1, (len(words), 60)), words)


@pytest.fixture(params=["vectors", "wordnet"])
def provider(request, vectors, wordnet):
    if request.param == "vectors":
        return VectorFeatures("toy", vectors)
    return WordnetFeatures("toy", wordnet)


def test_values_depend_neither_on_the_other_pairs_nor_on_the_direction(provider):
    pairs = [("dog", "cat"), ("idea", "yak"), ("hound", "food"), ("cat", "idea")]

    together = provider.features(pairs_of(*pairs))

    assert together.columns == provider.columns
    assert together.equals(pl.concat(provider.features(pairs_of(pair[::-1])) for pair in pairs))
    assert provider.features(pairs_of()).is_empty()


def test_a_missing_word_gives_no_values_and_says_so(provider):
    found = features(provider, "dog", "yak")

    assert found.pop("Known") == 0
    assert set(found.values()) == {None}


def test_cosine_and_ranks_are_those_of_the_centred_vectors(vectors):
    unit = vectors.matrix / vectors.lengths[:, None]
    centred = unit - unit.mean(axis=0)
    centred /= np.linalg.norm(centred, axis=1, keepdims=True)
    cosines = centred @ centred.T
    tail = np.argsort(-cosines[0])[7]

    found = features(VectorFeatures("toy", vectors), "dog", vectors.words[tail])

    assert found["Cos"] == pytest.approx(cosines[0, tail], abs=1e-4)
    knar = np.argsort(-cosines[tail]).tolist().index(0)
    assert [found["RankLow"], found["RankHigh"]] == sorted([7, knar])


def test_paths_follow_the_hierarchy(wordnet):
    provider = WordnetFeatures("toy", wordnet)

    paths = [features(provider, "hound", tail)["Path"] for tail in ("dog", "animal", "cat", "food")]

    assert paths == [1, 0.5, 0.3333, 0.25]
    related = wordnet.related(*wordnet.numbers(["hound", "cat"], "noun")[:, None])
    assert features(provider, "hound", "cat")["WuPalmer"] == pytest.approx(related[0, -1], abs=1e-4)


def test_words_are_looked_up_under_their_part_of_speech(wordnet):
    as_verbs = WordnetFeatures("toy", wordnet, part_of_speech="verb")
    words = ["dog#VB", "chase#VB", "hound#VB"]
    tagged = WordnetFeatures("toy", wordnet, simcore.rank(simcore.Vectors(np.eye(3) + 1, words)))

    assert features(as_verbs, "dog", "chase")["Path"] == 1
    assert features(as_verbs, "dog", "hound")["Path"] < 0.5
    assert features(tagged, "dog#VB", "hound#VB") == features(as_verbs, "dog", "hound")
