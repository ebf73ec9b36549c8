"""The lists of a thesaurus, and what a sample says about them."""

import numpy as np
import polars as pl
import pytest

import simcore
from simcore.thesaurus.as_table import as_table
from simcore.thesaurus.quality import frequency_bands, quality_of

WORDS = ["cat", "dog", "cow", "car", "Oslo", "yak"]
BY_TAIL = np.array([0.1, 0.6, 0.9, 0.3, 1.0, 0.8])


def table_of(lists, words=WORDS):
    tails = np.array([words.index(tail) for head in words for tail in lists.get(head, ())])
    lengths = np.array([len(lists.get(head, ())) for head in words])
    return simcore.Table(
        words, tails, np.ones(len(tails)), {"smaller_is_better": False}, lengths=lengths
    )


def built(**more):
    table = table_of({"cat": ["dog", "car", "Oslo", "cow"], "dog": ["cat"]})
    return simcore.build_thesaurus(table, lambda _, tails: BY_TAIL[tails], sampled_rank=2, **more)


def labels(*rows):
    return pl.DataFrame(rows, ["Head", "Tail", "Sense", "Kind"], orient="row")


def test_tails_stand_in_the_models_order_without_names_and_marked_past_the_sample():
    found = [(one.tail, one.sampled) for one in built().candidates("cat")]
    assert found == [("cow", False), ("dog", True), ("car", True)]


def test_other_tables_and_vectors_bring_candidates():
    other = table_of({"cat": ["yak", "gnu"]}, ["gnu", "yak", "cat"])
    found = {one.tail: one.sampled for one in built(others=[other]).candidates("cat")}
    assert found == {"cow": False, "yak": True, "dog": True, "car": True}
    vectors = simcore.Vectors(np.array([[1, 0], [1, 0.1], [0, 1]]), ["dog", "yak", "car"])
    found = {one.tail: one.sampled for one in built(vectors=[vectors]).candidates("dog")}
    assert found == {"yak": False, "cat": True}


def test_a_label_overrides_the_model_and_says_who_gave_it():
    given = labels(("cat", "cow", "bad", "person"), ("cat", "yak", "good", "model"))
    kept = built(labels=given).frame().filter("Kept").select("Tail", "Source")
    assert kept.rows() == [("dog", "prediction"), ("yak", "model-labelled")]


def test_the_estimates_go_by_the_model_alone_and_only_inside_the_sampled_range():
    sample = labels(
        ("cat", "dog", "bad", "person"),
        ("cat", "car", "good", "person"),
        ("cat", "cow", "good", "person"),  # past the sampled rank
    )
    held_out = sample.with_columns(
        Probability=pl.Series([0.6, 0.3, 0.9]), Split=pl.lit("test"), Random=True
    )
    thesaurus = built(labels=sample)
    found = quality_of(thesaurus, held_out)
    assert (found.kept, found.outside) == (2, 1)
    assert (found.precision.n, found.precision.share, found.recall.share) == (1, 0, 0)
    assert quality_of(thesaurus, held_out, threshold=0.2).recall.share == 1
    assert quality_of(thesaurus, held_out, top=1, threshold=0).precision.n == 0


@pytest.mark.parametrize("top", [1, 3, 20])
def test_a_pair_counts_as_kept_only_if_the_lists_keep_it_even_among_ties(toy_table, top):
    def in_thirds(heads, tails):  # as from a small tree
        return (heads + tails) % 3 / 3

    thesaurus = simcore.build_thesaurus(toy_table, in_thirds)
    sample = thesaurus.frame(top, 0.3).filter("Sampled")
    rows = (sample[name].replace_strict(toy_table.rows).to_numpy() for name in ("Head", "Tail"))
    held_out = sample.select("Head", "Tail", Probability=in_thirds(*rows)).with_columns(
        Sense=pl.lit("good"), Kind=pl.lit("person"), Split=pl.lit("test"), Random=True
    )
    assert quality_of(thesaurus, held_out, top, 0.3).precision.n == sample["Kept"].sum()
    for _, entry in thesaurus.frame(top, 0.3).group_by("Head"):
        passing = int((entry["Probability"] >= 0.3).sum())
        assert entry["Kept"].to_list() == [k < min(top, passing) for k in range(len(entry))]


def test_words_without_a_neighbour_are_counted_by_frequency():
    heads = pl.DataFrame({"Head": list("abcd"), "Frequency": [1000.0, 999, 100, None]})
    bands = frequency_bands(heads, pl.Series(["a", "b"]))
    assert [tuple(band.values()) for band in bands] == [
        ("1,000 to 9,999", 1, 0),
        ("100 to 999", 2, 1),
        ("unknown", 1, 1),
    ]


def test_the_kept_pairs_make_a_table():
    table = as_table(built(), 10, 0.5, None, {})
    assert [one.tail for one in table.neighbours("cat")] == ["cow", "dog"]
    with pytest.raises(simcore.HeadtailError, match="Lower the threshold"):
        as_table(built(), 10, 0.95, None, {})


def test_poor_vectors_do_not_crowd_out_the_first_tails_of_the_table(toy_table):
    noise = np.random.default_rng(0).normal(size=(3, len(toy_table.words), 8))
    vectors = [simcore.Vectors(matrix, toy_table.words) for matrix in noise]
    thesaurus = simcore.build_thesaurus(toy_table, toy_table.pair_scores, vectors=vectors)
    rated = {one.tail for one in thesaurus.candidates("w000")}
    assert {one.tail for one in toy_table.neighbours("w000")[:10]} < rated
    assert len(rated) <= 30
