import pandas as pd
import pytest

import simcore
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
