"""Deleting asks first, and takes no judgment that it has not spoken of."""

import pytest
from django.apps import apps
from django.core.management import CommandError

from annotate.models import Counts, Evaluation, Job, Judgment, Study, Sweep, Table
from annotate.server.worker import work_once
from annotate.services.accounts import researcher_named
from annotate.services.jobs import queue
from annotate.services.maintenance import cleanup
from annotate.services.store import backup_lock
from annotate.services.studies import colleagues, rulings, study_settings
from tests.support.work import Judge

PAGE = "/studies/pilot/delete/"


def rows():
    found = apps.get_app_config("annotate").get_models(include_auto_created=True)
    return {model.__name__: model._base_manager.count() for model in found}


@pytest.fixture
def judge(study):
    judge = Judge(study, "first")
    judge.answer(judge.take(3))
    return judge


def test_the_command_deletes_nothing_unasked(command, judge):
    before = rows()

    with pytest.raises(CommandError, match=r"(?s)3 judgments, 100 pairs.*--with-judgments"):
        command("delete", "study", "pilot", "--yes")
    with pytest.raises(CommandError, match="add --yes"):
        command("delete", "study", "pilot", "--with-judgments")
    with pytest.raises(CommandError, match="still needed by 1 table"):
        command("delete", "counts", "toy", "--yes")

    assert rows() == before


def test_imported_labels_count_as_labour(command, tmp_path):
    (tmp_path / "labels.tsv").write_text("Head\tTail\tSense\na\tb\tgood\nc\td\tbad\n")
    command("import_labels", "given", tmp_path / "labels.tsv")

    with pytest.raises(CommandError, match="2 imported labels"):
        command("delete", "study", "given", "--yes")


def test_a_study_goes_with_all_its_records_and_no_other(command, new_study, owner):
    Judge(new_study("kept"), "first").answer_all()
    before, study = rows(), new_study()
    judge = Judge(study, "first")
    judge.answer_all()
    judge.send(slips=[study.pairs.first().pk])
    Judge(study, "second").take()
    rulings.rule(pair=study.pairs.last(), answer="bad", by=owner)
    study_settings.set_guidelines(study=study, text="Be quick.")
    colleagues.add_colleague(study=study, name="colleague")
    command("annotator", "pilot", "second", "--exclude", "A reason")
    command("retrain", "pilot")

    command("delete", "study", "pilot", "--yes", "--with-judgments")

    assert rows() == before
    assert judge.send() is None


def test_the_page_wants_the_studys_name(signed_in, judge, finish):
    assert "3 judgments" in signed_in.get(PAGE).text
    assert signed_in.post(PAGE, {"labour": 3}).status_code == 400
    assert signed_in.post(PAGE, {"labour": 3, "name": "other"}).status_code == 400
    assert not Job.objects.exists()

    last = finish(signed_in.post(PAGE, {"labour": 3, "name": "pilot"}))

    assert "Deleted the study pilot." in last.text
    assert not Study.objects.exists()


def test_a_judgment_that_comes_after_the_question_stops_the_deletion(signed_in, judge):
    judge.answer(judge.take(1))
    assert "More judgments" in signed_in.post(PAGE, {"labour": 3, "name": "pilot"}).text

    signed_in.post(PAGE, {"labour": 4, "name": "pilot"})
    judge.answer(judge.take(1))
    work_once()

    assert "gained judgments" in Job.objects.get(state="failed").message
    assert Judgment.objects.count() == 5


def test_a_first_judgment_stops_the_deletion_of_a_study_that_looked_empty(signed_in, study):
    assert "confirm" not in signed_in.get(PAGE).text
    judge = Judge(study, "first")
    judge.answer(judge.take(1))

    assert signed_in.post(PAGE).status_code == 400
    assert not Job.objects.exists()


def test_a_study_outlives_its_table_and_counts(command, judged_study, table):
    folders = [table.folder, table.counts.folder]
    before = command("retrain", "pilot")["models"]

    command("delete", "table", "toy", "--yes")
    command("delete", "counts", "toy", "--yes")

    assert not Table.objects.exists()
    assert not Counts.objects.exists()
    assert not any(folder.exists() for folder in folders)
    assert command("retrain", "pilot")["models"] == before


def test_what_a_job_is_using_stays(command, table, owner):
    queue.start("Sample it", Job.Task.SAMPLE, owner, owner=owner, name="s", table=table)

    with pytest.raises(CommandError, match="“Sample it” is using toy"):
        command("delete", "table", "toy", "--yes")


def test_a_folder_stays_until_a_backup_has_copied_it(command, table):
    with backup_lock():
        command("delete", "table", "toy", "--yes")
        assert table.folder.exists()

    cleanup.clear_store()

    assert not table.folder.exists()
    assert table.counts.folder.exists()


def test_a_colleagues_work_that_depends_on_it_is_named(signed_in, command, study, table):
    colleague = researcher_named("colleague")[0]
    Table.objects.update(owner=colleague)
    Evaluation.objects.create(owner=colleague, table=table, study=study, result={})
    Sweep.objects.create(owner=colleague, name="grid", recipe={"tables": ["toy"]})

    refused = signed_in.get("/counts/toy/delete/").text
    with pytest.raises(CommandError) as question:
        command("delete", "table", "toy")

    assert "the table toy (owned by colleague)" in refused and "headtail delete table" in refused
    assert "evaluation of the table toy on pilot" in signed_in.get(PAGE).text
    assert "colleague's evaluation of the table toy on pilot" in str(question.value)
    assert "the sweep grid (owned by colleague)" in str(question.value)
    assert "the study pilot (owned by researcher)" in str(question.value)
