"""A study whose question is a scale serves as ratings."""

import pytest
from scipy.stats import spearmanr

from simcore.studies.questions import Answer, Question
from tests.support.work import Judge, text_of


@pytest.mark.parametrize(
    ("level", "values", "good", "sign"),
    [
        ("interval", ["0", "1", "10"], "10", 1),
        ("ordinal", ["none", "a-bit", "much"], "much", 1),
        ("ordinal", ["same", "alike", "different"], "same", -1),
    ],
)
def test_a_scale_study_is_scored_by_spearmans_rho(
    level, values, good, sign, study, command, signed_in
):
    answers = tuple(Answer(value, value, good=value == good) for value in values)
    study.question = Question(prompt="How alike?", answers=answers, level=level, ease=False)
    study.save()
    pairs = {pair.pk: pair for pair in study.pairs.all()}
    judge = Judge(study, "first")
    while dealt := judge.take(200):
        judge.send([{"pair": p, "answer": values[pairs[p].serial % 3], "ms": 1500} for p in dealt])

    distances = study.table.open().variables((p.head, p.tail) for p in pairs.values()).Sim
    expected = sign * spearmanr(-distances, [p.serial % 3 for p in pairs.values()]).statistic
    found = command("evaluate", "toy", "--labels", "pilot")["ratings"]
    assert (found["n"], found["spearman"]) == (100, pytest.approx(expected))
    assert "Similarity ratings" in text_of(signed_in.get("/tables/toy/evaluate/"))
    swept = command("sweep", "s", "--tables", "toy", "--labels", "pilot", text=True)
    assert "No table is marked as best, because a study's pairs" in swept
