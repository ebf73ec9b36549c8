import pytest
from django.core.management import CommandError

from tests.support.work import Judge

SIX = {
    f"{formula}/{subset}" for formula in ("rank", "count", "ratio") for subset in ("all", "sure")
}


def test_a_run_rates_six_trees_on_four_sets(command, judged_study):
    run = command("retrain", "pilot")

    assert set(run["models"]) >= SIX
    assert run["recommended"] in run["models"]
    rates = run["models"]["rank/all"]
    assert (rates["train"]["all"]["n"], rates["test"]["all"]["n"]) == (80, 20)
    assert (
        rates["test"]["sure"]["n"]
        == judged_study.pairs.filter(split="test", judgments__ease="sure").count()
    )
    assert rates["train"]["all"]["overall"] > 0.8


@pytest.mark.parametrize(
    ("judged", "cause"), [(0, "no pair has a label"), (10, "needs 20"), (100, "both good and bad")]
)
def test_too_few_labels_or_one_class_is_explained(command, study, judged, cause):
    judge = Judge(study, "a")
    judge.answer(judge.take(judged))

    with pytest.raises(CommandError, match=cause):
        command("retrain", "pilot")

    assert not study.runs.exists()


def test_a_table_without_counts_trains_what_it_can_and_says_so(command, table, tmp_path):
    from annotate.models import Study

    command("export", "table", "toy", "--out", tmp_path / "t.tsv")
    command("import_table", "bare", tmp_path / "t.tsv")
    command("sample", "s", "--table", "bare", "--train", 80, "--test", 20)
    Judge(Study.named("s"), "a").answer_all()

    run = command("retrain", "s")

    assert SIX & set(run["models"]) == {"rank/all", "rank/sure"}
    assert "only Sim, Rank, Knar" in " ".join(run["notes"])


def test_the_button_leads_to_the_run(signed_in, judged_study, finish):
    page = finish(signed_in.post("/studies/pilot/retrain/")).content.decode()

    assert all(model in page for model in SIX)
    assert "node), split, n, loss" in page
