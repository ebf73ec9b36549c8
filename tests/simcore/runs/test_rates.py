import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats

import simcore
from simcore.runs.assessment import annotators_against_others, precision_at
from simcore.runs.rates import CELLS, mcnemar, wilson
from simcore.runs.report import verdict
from simcore.terms import RATES


def test_the_thesis_sixteen_tables_give_its_five_rates(reference):
    tables = pd.read_csv(reference / "thesis-confusions.tsv", sep="\t").to_dict("records")
    assert len(tables) == 16
    for table in tables:
        cells = [
            (e, p)
            for e in ("bad", "good")
            for p in ("bad", "good")
            for _ in range(table[f"{e}_as_{p}"])
        ]

        rates = simcore.success_rates(*zip(*cells, strict=True))

        assert [getattr(rates, name) for name in RATES] == pytest.approx(
            [table[name] for name in RATES], abs=5.1e-5
        )


def test_a_rate_with_nothing_to_divide_by_is_undefined():
    rates = simcore.success_rates(["good", "good"], ["bad", "bad"])

    assert (rates.expected_good, rates.expected_bad, rates.predicted_good) == (0, None, None)
    assert simcore.success_rates([], []).overall is None


@pytest.mark.parametrize("predicted", [["good", "fine"], ["good"]])
def test_other_senses_and_unequal_lengths_are_refused(predicted):
    with pytest.raises(simcore.HeadtailError):
        simcore.success_rates(["good", "bad"], predicted)


@pytest.mark.parametrize(("correct", "n"), [(0, 1), (0, 20), (1, 29), (81, 263), (100, 100)])
def test_wilson_intervals_are_scipys(correct, n):
    expected = stats.binomtest(correct, n).proportion_ci(method="wilson")

    assert wilson(correct, n) == pytest.approx(list(expected))


@pytest.mark.parametrize(("wins", "losses"), [(1, 0), (5, 5), (24, 11), (3, 12), (900, 1000)])
def test_mcnemar_is_a_sign_test_on_the_pairs_where_the_models_differ(wins, losses):
    first = np.repeat([True, False, True, False], [wins, losses, 50, 7])
    second = np.repeat([False, True, True, False], [wins, losses, 50, 7])

    found = mcnemar(first, second)

    assert (found["wins"], found["losses"]) == (wins, losses)
    assert found["p"] == pytest.approx(stats.binomtest(wins, wins + losses).pvalue)


def test_a_small_lead_or_none_is_not_called_a_win():
    right = np.ones(100, bool)
    assert mcnemar(right, right)["p"] == 1
    assert "could be chance" in verdict("a", "b", mcnemar(right, np.arange(100) >= 5))
    assert "a is better" in verdict("a", "b", mcnemar(right, np.arange(100) >= 6))
    assert "a is worse" in verdict("a", "b", mcnemar(np.arange(100) >= 6, right))


def test_an_annotator_is_rated_against_the_others_majority_without_their_own_vote():
    votes = {1: "ggb", 2: "gbb", 3: "bbb", 4: "g"}
    judgments = pl.DataFrame(
        {"pair": pair, "Annotator": name, "Sense": "good" if vote == "g" else "bad"}
        for pair, said in votes.items()
        for name, vote in zip("abc", said, strict=False)
    ).with_columns(
        Kind=pl.lit("person"),
        Slip=False,
        Excluded=False,
        Revoked=False,
        Skipped=False,
        Answer="Sense",
    )
    model = judgments.filter(Annotator="a").with_columns(
        Annotator=pl.lit("m"), Kind=pl.lit("model")
    )
    judgments = pl.concat([judgments, model])

    rates = {found["annotator"]: found for found in annotators_against_others(judgments)}

    assert [rates["a"][cell] for cell in CELLS] == [1, 1, 0, 0]  # The others tie on pair 1.
    assert [rates["b"][cell] for cell in CELLS] == [1, 0, 0, 0]
    assert [rates["c"][cell] for cell in CELLS] == [1, 0, 1, 0]
    assert [rates["m"][cell] for cell in CELLS] == [1, 1, 0, 2]  # It has no vote against people.


def test_precision_is_estimated_on_random_pairs_only():
    pairs = pl.DataFrame(
        {
            "Split": ["test"] * 4 + ["train"] * 3,
            "Sense": ["good", "good", "bad", "bad", "good", "bad", "good"],
            "Probability": [0.9, 0.4, 0.5, 0.1, 0.9, 0.2, 0.5],
            "Random": [True] * 6 + [False],
        }
    )

    tested, untested = precision_at(pairs, 0.5), precision_at(pairs[4:], 0.5)

    assert [(tested[k]["share"], tested[k]["n"]) for k in ("before", "after", "recall")] == [
        (2 / 4, 4),
        (1 / 2, 2),
        (1 / 2, 2),
    ]
    assert (untested["split"], untested["before"]["n"], untested["after"]["n"]) == ("train", 2, 1)
