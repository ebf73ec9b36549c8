import html
import re

import pytest
from django.core.management import CommandError
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotate.models import Study
from annotate.services.runs import features, predictions
from annotate.services.runs.training import retrain
from tests.support.work import Judge

SIX = {
    f"{formula}/{subset}" for formula in ("rank", "count", "ratio") for subset in ("all", "sure")
}


@pytest.fixture
def run(study):
    """On labels with some noise, so that the models make mistakes and have doubts."""
    judge = Judge(study, "first")
    judge.answer(study.pairs.filter(serial__lte=15).values_list("id", flat=True), "good")
    judge.answer_all()
    return retrain(study=study)


def test_a_run_rates_six_trees_on_four_sets(full_training, command, judged_study):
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


def test_the_run_page_has_every_set_with_intervals_and_marks_training_rates(signed_in, run):
    page = signed_in.get(run.get_absolute_url()).content.decode()

    for split in ("test", "train"):
        for subset in ("all", "sure"):
            table = page.partition(f'id="{split}-{subset}"')[2].partition("</table>")[0]
            assert ("optimistic" in table) == (split == "train")
            assert "baseline" in table
            for sets in run.result["models"].values():
                low, high = (rates := sets[split][subset])["intervals"]["overall"]
                assert f"{low:.2f}–{high:.2f} ({rates['n']})" in table
    assert page.count('<svg class="tree"') == 7
    assert 'id="unseen-all"' in page
    assert "Model-labelled" not in page


def test_several_annotators_are_each_rated_against_the_others(signed_in, new_study):
    study = new_study(overlap=2)
    Judge(study, "<careful>").answer_all()
    Judge(study, "second").answer_all()

    page = signed_in.get(retrain(study=study).get_absolute_url())

    assert [(row.name, row.rates[0][:2]) for row in page.context["annotators"]] == [
        ("<careful>", (1, 100)),
        ("second", (1, 100)),
    ]
    assert "&lt;careful&gt;" in page.content.decode()


def test_the_button_explains_why_nothing_can_be_trained(signed_in, study, finish):
    page = finish(signed_in.post("/studies/pilot/retrain/")).content.decode()

    assert "no pair has a label" in page
    for tab in ("runs", "variables"):
        assert "No run yet" in signed_in.get(f"/studies/pilot/{tab}/").content.decode()


def test_runs_are_listed_and_compared_on_their_common_test_pairs(signed_in, run):
    again = retrain(study=run.study)

    listed = signed_in.get("/studies/pilot/runs/").content.decode()
    compared = signed_in.get("/studies/pilot/runs/compare/?first=2&second=1").content.decode()

    assert again.result == run.result
    assert listed.index("/runs/2/") < listed.index("/runs/1/")
    assert "On all 20 test pairs, run 2 and run 1 give the same answers" in compared
    for query in ("", "first=1&second=3", "first=x&second=1", f"first=1&second={10**30}"):
        assert signed_in.get(f"/studies/pilot/runs/compare/?{query}").status_code == 404


def test_the_variables_tab_links_each_mistake_and_offers_its_figures(signed_in, run):
    page = signed_in.get("/studies/pilot/variables/?variable=Knar").content.decode()

    mistakes = [p for wrong in run.insight["mistakes"].values() for p in wrong["pairs"]]
    links = re.findall(r'href="(/tables/toy/pair/[^"]+)"', page)
    assert len(links) == len(mistakes) > 0
    assert signed_in.get(html.unescape(links[0])).status_code == 200
    for name in ("density-Knar", "ease-Knar", "importance"):
        address = f"/studies/pilot/runs/1/figures/{name}"
        assert f"{address}.svg" in page
        assert b"<svg" in signed_in.get(f"{address}.svg").content
        assert signed_in.get(f"{address}.pdf").content.startswith(b"%PDF")
    for missing in ("density-Nothing.svg", "curve.png"):
        assert signed_in.get(f"/studies/pilot/runs/1/figures/{missing}").status_code == 404


def test_the_pages_ask_the_database_no_more_for_more_runs(signed_in, run):
    def queries():
        with CaptureQueriesContext(connection) as asked:
            for page in ("runs/", "runs/1/", "variables/", "export/"):
                assert signed_in.get(f"/studies/pilot/{page}").status_code == 200
        return len(asked)

    queries()  # The first visit reads the labels.
    before = queries()
    for number in range(2, 40):
        run.pk, run.number = None, number
        run.save()

    assert queries() == before


def test_a_study_keeps_its_features_when_its_table_is_gone(run):
    run.study.table.delete()
    run.study.refresh_from_db()

    assert "tree/wide" in run.result["models"]
    assert retrain(study=run.study).result == run.result


def test_a_damaged_cache_of_the_spaces_is_made_again(table, judged_study):
    (cache := table.counts.folder / features.CACHE).mkdir()
    (cache / "about.json").write_text("{")

    assert "SvdCos" in retrain(study=judged_study).result["about"]["kernel"]["variables"]


def test_the_least_sure_pairs_join_the_training_set_marked_as_not_random(command, run, table):
    study = run.study
    before = set(study.pairs.values_list("head", "tail"))

    command("extend", "pilot", "--least-sure", "--train", 30)

    added = study.pairs.filter(random=False)
    assert list(added.values_list("split", flat=True)) == ["train"] * 30
    assert len({frozenset(pair) for pair in study.pairs.values_list("head", "tail")}) == 130
    doubts = [
        [abs(p - 0.5) for p in predictions.probabilities(run, table, list(pairs))]
        for pairs in (added.values_list("head", "tail"), before)
    ]
    assert max(doubts[0]) < sorted(doubts[1])[10]
    Judge(study, "first").answer_all()
    assert retrain(study=study).result["pairs"]["train"]["not_random"] == 30


def test_the_run_page_adds_the_least_sure_pairs(signed_in, run, finish):
    assert signed_in.post(run.get_absolute_url(), {"train": 0}).status_code == 400

    page = finish(signed_in.post(run.get_absolute_url(), {"train": 5})).content.decode()

    assert "least sure" in page
    assert run.study.pairs.filter(random=False).count() == 5


def test_the_least_sure_pairs_need_a_run(command, study):
    with pytest.raises(CommandError, match="Retrain it first"):
        command("extend", "pilot", "--least-sure")
