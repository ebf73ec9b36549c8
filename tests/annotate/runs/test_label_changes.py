"""A run whose labels have changed says so wherever it is shown."""

import pytest

from annotate.models import Pair, Ruling, Study
from annotate.models.imports import UnfinishedImport
from annotate.services import tokens
from annotate.services.maintenance.deleting import delete
from annotate.services.runs.label_changes import labels_changed
from annotate.services.runs.training import retrain
from annotate.services.studies import annotators
from simcore import HeadtailError
from tests.support.work import Judge

CHANGED = "labels have changed since"


@pytest.fixture
def run(judged_study):
    return retrain(study=judged_study)


def exclude(study, excluded=True):
    first = study.annotators.get(name="first")
    annotators.exclude(annotator=first, by=study.owner, reason="A test", excluded=excluded)


def test_pages_and_the_api_say_that_the_labels_have_changed(signed_in, owner, run):
    pages = ["runs/", "runs/1/", "runs/compare/?first=1&second=1", "variables/", "export/"]
    pages = [f"/studies/pilot/{page}" for page in pages]
    pages += ["/tables/toy/word/?word=w007", "/tables/toy/pair/?head=w007&tail=w037"]
    token = {"Authorization": f"Bearer {tokens.make(owner=owner, name='script')}"}

    def marks():
        listed = signed_in.get("/api/studies/pilot/runs", headers=token).json()[0]
        latest = signed_in.get("/api/studies/pilot/runs/latest", headers=token).json()
        shown = [CHANGED in signed_in.get(page).text for page in pages]
        return {listed["labels_changed"], latest["labels_changed"], *shown}

    assert marks() == {False}
    exclude(run.study)
    assert marks() == {True}
    exclude(run.study, excluded=False)
    assert marks() == {False}


def test_exported_rates_say_that_the_labels_have_changed(command, run, tmp_path):
    exclude(run.study)

    for name, mark in {"rates.jsonl": '"labels_changed":true', "rates.tex": CHANGED}.items():
        assert CHANGED in command("export", "rates", "pilot", "--out", tmp_path / name, text=True)
        assert mark in (tmp_path / name).read_text("utf-8")


def test_predictions_say_that_the_labels_have_changed(command, run, tmp_path):
    export = ["export", "predictions", "pilot", "--out", tmp_path / "p.tsv", "--max-rank", 1]

    assert not command(*export)["labels_changed"]
    exclude(run.study)
    assert CHANGED in command(*export)["message"]


def test_only_what_changes_a_label_counts(new_study, command, tmp_path):
    study = new_study(overlap=2)
    first, second = Judge(study, "first"), Judge(study, "second")
    first.answer_all()
    run = retrain(study=study)
    agreed, disputed, ruled = study.pairs.filter(judgments__answer="good", judgments__ease="sure")[
        :3
    ]

    second.answer([agreed.id], "good")
    command("extend", "pilot", "--train", 1)
    assert not labels_changed(run)
    second.answer([disputed.id], "bad")
    assert labels_changed(run)
    second.send(slips=[disputed.id])
    assert not labels_changed(run)

    Ruling.objects.create(pair=ruled, answer="bad")
    assert labels_changed(run)
    run = retrain(study=study)
    assert not labels_changed(run)

    added = Pair.objects.get(study=study, serial=101)
    (tmp_path / "one.tsv").write_text(f"Head\tTail\tSense\n{added.head}\t{added.tail}\tgood\n")
    command("import_labels", "pilot", tmp_path / "one.tsv")
    assert labels_changed(run)


def test_a_study_is_not_read_again_while_unchanged_or_half_imported(run, monkeypatch):
    labels_changed(run)
    monkeypatch.delattr("annotate.services.studies.records.votes_of")

    assert not labels_changed(run)
    UnfinishedImport.objects.create(study=run.study)
    Ruling.objects.create(pair=run.study.pairs.first(), answer="bad")
    assert not labels_changed(run)


@pytest.mark.parametrize("was_looked_up", [False, True])
def test_retraining_outlives_the_table(judged_study, table, was_looked_up):
    studies = Study.objects.select_related("table__counts") if was_looked_up else Study.objects
    study = studies.get(name="pilot")
    delete(work=table)
    delete(work=table.counts)

    run = retrain(study=study)

    assert "PmiCos" in run.result["about"]["logistic"]["variables"]


def test_retraining_a_study_that_is_deleted_meanwhile_says_so(judged_study):
    def delete_meanwhile(stage, share):
        if stage == "Saving":
            delete(work=Study.named("pilot"), labour=100)

    with pytest.raises(HeadtailError, match="pilot was deleted while"):
        retrain(study=judged_study, progress=delete_meanwhile)
