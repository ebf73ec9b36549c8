import numpy as np
import pytest

import simcore
from simcore.tables.audit import audit
from simcore.tables.profiles import carrier, listed_by, strongest


def test_green_carries_apple_and_tax_reform(reference):
    table = simcore.rank(simcore.read_counts(reference / "apple-tax-reform.counts.tsv"))

    attribute, share = carrier(table.explain("omena", "vero#uudistus").shared)

    assert (attribute, share) == ("-attr-vihreä", pytest.approx(0.1255 / (1 - 0.8069), abs=1e-3))


def test_no_attribute_carries_a_broad_likeness(toy_table):
    assert carrier(toy_table.explain("w000", "w030").shared) is None


def test_the_strongest_attributes_are_those_of_highest_count_times_ppmi(toy_table):
    counts = toy_table.counts
    dense = counts.matrix.toarray()
    by_chance = dense[7].sum() * dense.sum(axis=0) / dense.sum()
    strength = [
        c * max(np.log2(c / e), 0) if c else 0 for c, e in zip(dense[7], by_chance, strict=True)
    ]
    first, *rest = (counts.attributes[k] for k in np.argsort(strength)[::-1][:4])

    assert [attribute.name for attribute in strongest(counts, 7, 3, without={first})] == rest


def test_the_heads_that_list_a_word_are_found_with_their_ranks(toy_table):
    expected = [
        (n.rank, head)
        for head in toy_table.words
        for n in toy_table.neighbours(head)
        if n.tail == "w007"
    ]

    assert [(rank, head) for head, rank in listed_by(toy_table, 7)] == sorted(expected)


def test_the_audit_draws_thirty_words_of_one_decile_with_both_directions(toy_table):
    top_three = {word: [n.tail for n in toy_table.neighbours(word)[:3]] for word in toy_table.words}
    low, high = np.sort(toy_table.counts.frequency)[[240, 269]]

    audited = audit(toy_table, decile=9)

    assert len({row.word for row in audited}) == 30
    for row in audited:
        assert low <= row.frequency <= high
        assert row.tails == top_three[row.word]
        assert set(row.heads) == {head for head, tails in top_three.items() if row.word in tails}
