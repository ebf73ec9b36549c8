"""A study's precision, by the command, the page and the API."""

import polars as pl
import pytest
from django.core.management import CommandError

import simcore
from annotate.models import Table
from annotate.server.worker import work_once
from annotate.services.studies.population import population_frame
from annotate.services.tables import save_table
from annotate.services.vectors import save_vectors
from simcore.progress import silent
from tests.support.work import Judge, text_of, topic_of


@pytest.fixture
def comparison(owner, new_study, toy_table):
    """The second table has each head's tails in reverse, and so is far worse."""
    reversed_lists = simcore.Table(
        toy_table.words, toy_table.tails[:, ::-1].copy(), toy_table.scores, toy_table.recipe
    )
    other = save_table(owner, "poor_one", None, reversed_lists, silent)
    study = new_study(train=200, test=40, others=[other])
    Judge(study, "first").answer_all()
    return study


def test_two_tables_are_compared_and_the_truth_is_inside(comparison, command, tmp_path):
    found = command("precision", "pilot", "--out", tmp_path / "out.tsv")
    truth, population = {}, population_frame(comparison)
    for name, table in found["tables"].items():
        listed = population.drop_nulls(f"Rank:{name}").select("Head", "Tail").rows()
        truth[name] = sum(topic_of(h) == topic_of(t) for h, t in listed) / len(listed)
        assert table["interval"][0] <= truth[name] <= table["interval"][1]
        for groups in (table["by_rank"], table["by_frequency"]):
            assert sum(group["n"] for group in groups.values()) == table["n"]
    assert found["tables"]["toy"]["label_worth"] > 1.5
    (difference,) = found["differences"]
    assert (difference["a"], difference["b"]) == ("toy", "poor_one")
    assert difference["interval"][0] < truth["toy"] - truth["poor_one"] < difference["interval"][1]
    assert found["summary"].startswith("toy is better than poor_one by ")
    saved = pl.read_csv(tmp_path / "out.tsv", separator="\t")
    assert saved.filter(Minus="poor_one")["Estimate"].item() == difference["difference"]

    Table.objects.filter(name="poor_one").delete()
    alone = command("precision", "pilot")
    assert alone["tables"]["toy"]["interval"] == found["tables"]["toy"]["labels_only"]["interval"]
    assert "labels alone" in command("precision", "pilot", text=True)


def test_left_out_pairs_are_counted(new_study, command):
    study = new_study(train=10, test=0, overlap=2)
    study.offers_skip = True
    study.save()
    first, second = Judge(study, "first"), Judge(study, "second")
    pairs = first.take()
    second.take()
    first.answer(pairs[:6])
    second.answer(pairs[:1], "bad")
    first.send([{"pair": pairs[6], "skip": True}])
    study.pairs.filter(pk=pairs[1]).update(random=False)
    found = command("precision", "pilot")
    counts = {name: n for name, n in found["pairs"].items() if n}
    assert counts == {"used": 4, "tied": 1, "skipped": 1, "not_random": 1, "unjudged": 3}
    assert found["tables"]["toy"]["precision"] == 1


def test_a_models_labels_are_marked_and_never_mixed_with_peoples(study, command, tmp_path):
    with pytest.raises(CommandError, match="no label on a pair"):
        command("precision", "pilot")
    study.pairs.update(given_answer="good", given_kind="model")
    found = command("precision", "pilot", "--out", tmp_path / "out.tex")
    assert found["model_labelled"] and "a model's labels" in found["summary"]
    assert "model-labelled" in (tmp_path / "out.tex").read_text()
    person = Judge(study, "person")
    person.answer(person.take()[:5], "bad")
    found = command("precision", "pilot")
    assert not found["model_labelled"] and found["pairs"]["model_labelled"] == 95
    assert (found["tables"]["toy"]["precision"], found["tables"]["toy"]["n"]) == (0, 5)


@pytest.mark.django_db(transaction=True)  # as in real use, where no transaction is open
def test_imported_pairs_without_a_table_say_what_is_assumed(owner, command, tmp_path):
    (file := tmp_path / "labels.tsv").write_text("Head\tTail\tSense\na\tb\tgood\nc\td\tbad\n")
    command("import_labels", "old", file)
    found = command("precision", "old")
    assert found["tables"]["old"]["precision"] == 0.5
    assert "assumed to be a simple random sample" in found["notes"][0]


def test_the_page_shows_the_stored_estimate_and_when_it_is_outdated(study, signed_in, finish):
    page, judge = "/studies/pilot/precision/", Judge(study, "first")
    assert "Estimate precision" in text_of(signed_in.get(page))
    pairs = judge.take()
    judge.answer(pairs[:4])
    assert "100% of the pairs of toy are good (51% to 100%)." in text_of(
        finish(signed_in.post(page))
    )
    assert "have changed" not in text_of(signed_in.get(page))
    judge.answer(pairs[4:8], "bad")
    assert "labels have changed" in text_of(signed_in.get(page))
    assert b"labels have changed" in signed_in.get(f"{page}table.tex").getvalue()
    again = text_of(finish(signed_in.post(page)))
    assert "50% of the pairs" in again and "have changed" not in again
    assert b"Share of good pairs" in signed_in.get(f"{page}figure.svg").content


def test_the_api_gives_what_the_command_does(judged_study, owner, client, command):
    address = "/api/studies/pilot/precision"
    headers = {"Authorization": f"Bearer {command('token', 'make', 'script')['token']}"}
    assert client.get(address, headers=headers).status_code == 400
    assert client.post(address, headers=headers).status_code == 202
    assert work_once()
    found = client.get(address, headers=headers).json()
    assert found.pop("created") and found == command("precision", "pilot")
    assert client.get(f"{address}.csv", headers=headers).status_code == 200


def test_the_model_learns_from_the_latest_runs_sources(judged_study, owner, table, command):
    counts = table.counts.open()
    dense = simcore.Vectors(counts.matrix.toarray(), counts.words)
    save_vectors(owner, "dense", dense, table.counts, silent)
    command("retrain", "pilot", "--vectors", "dense")
    assert command("precision", "pilot")["sources"] == ["vectors:dense"]
