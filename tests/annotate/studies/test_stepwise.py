"""An import is stored in many transactions, and is all or nothing however it ends."""

import itertools
from contextlib import suppress

import pytest
from django.apps import apps
from django.db import connection

from annotate.models import Judgment, Study, UnfinishedImport
from annotate.services import sql
from annotate.services.studies import annotators, stepwise, study_settings
from annotate.services.studies.importing import import_labels
from annotate.services.studies.records import records_of
from annotate.services.studies.sampling import extend
from simcore.errors import HeadtailError
from tests.support.processes import in_threads
from tests.support.totals import assert_totals_are_right
from tests.support.work import Judge


class Stopped(BaseException):
    pass


@pytest.fixture
def study(new_study):
    return new_study(train=10, test=2)


@pytest.fixture
def run_import(study, owner, tmp_path, monkeypatch):
    """The file adds rows of every kind, and changes stored pairs."""
    monkeypatch.setattr(sql, "STEP", 4)
    study.pairs.filter(serial__lte=2).update(variables={})
    old = list(study.pairs.order_by("serial").values_list("head", "tail")[:5])
    lines = ["Head,Tail,Sense,Annotator,Slip,Excluded,Ruling,Spelling"]
    for head, tail in [*old, *((f"a{k}", "b") for k in range(5))]:
        lines += [f"{head},{tail},good,x,{head == 'a0'},,bad,0.5", f"{head},{tail},bad,,,,,"]
    (tmp_path / "l.csv").write_text("\n".join([*lines, "c,d,good,y,,true,,"]))

    def run(name, progress):
        return import_labels(owner=owner, name=name, path=tmp_path / "l.csv", progress=progress)

    return run


def everything():
    models = apps.get_app_config("annotate").get_models()
    return {model: list(model._base_manager.order_by("pk").values()) for model in models}


def stop_at(report):
    reports = itertools.count()

    def progress(stage, share):
        if next(reports) == report:
            raise Stopped

    return progress


@pytest.mark.parametrize("name", ["pilot", "new"])
def test_an_import_that_is_cancelled_at_any_step_changes_nothing(run_import, name):
    before = everything()

    for report in itertools.count():
        with suppress(Stopped):
            done = run_import(name, stop_at(report))
            break
        assert everything() == before

    assert report > 6 and done.judgments == 11
    assert_totals_are_right(done.study)


@pytest.mark.parametrize(("name", "finder"), [("pilot", "reader"), ("new", "worker")])
def test_a_killed_import_is_undone_by_whoever_finds_it(
    run_import, study, owner, monkeypatch, name, finder
):
    def kill_at_the_end(stage, share):
        if share == 1:
            dying.setattr(stepwise, "_finish_or_undo", lambda study_id: None)
            raise Stopped

    before = everything()
    with monkeypatch.context() as dying, pytest.raises(Stopped):
        run_import(name, kill_at_the_end)
    assert Judgment.objects.count() == 11
    assert list(Study.visible_to(owner)) == [study]

    if finder == "reader":
        assert records_of(study).judgments.is_empty()
    else:
        stepwise.clear_interrupted()

    assert everything() == before


def test_annotators_work_during_an_import_and_meet_none_of_it(
    transactional_db, run_import, study, owner, monkeypatch
):
    monkeypatch.setattr(stepwise, "_REQUEST_WAIT_SECONDS", 0)
    judge, own = Judge(study, "live"), set(study.pairs.values_list("id", flat=True))

    def meanwhile():
        dealt = judge.take(200)
        assert set(dealt) == own
        judge.answer(dealt[:6])
        for refused in (
            lambda: records_of(study),
            lambda: extend(study=study, train=1),
            lambda: annotators.exclude(annotator=judge.annotator, by=owner, reason="why not"),
        ):
            with pytest.raises(HeadtailError, match="is being stored"):
                refused()

    def progress(stage, share):
        assert not connection.in_atomic_block
        if share == 1:
            in_threads(meanwhile)

    run_import("pilot", progress)

    assert Judgment.objects.count() == 17 and not UnfinishedImport.objects.exists()
    assert_totals_are_right(study)


@pytest.mark.parametrize("change", ["exclude", "overlap", "extend"])
def test_an_interrupted_recount_is_finished_by_whoever_finds_it(study, owner, monkeypatch, change):
    def die(study):
        raise Stopped

    judge = Judge(study, "a")
    judge.answer(judge.take(10))
    before = Study.objects.get().open_places
    with monkeypatch.context() as dying, pytest.raises(Stopped):
        dying.setattr(stepwise, "recount", die)
        if change == "exclude":
            annotators.exclude(annotator=judge.annotator, by=owner, reason="rushed")
        elif change == "overlap":
            study_settings.set_overlap(study=study, overlap=5, overlap_share=0.5)
        else:
            extend(study=study, train=10)

    monkeypatch.setattr(sql, "STEP", 4)
    stepwise.clear_interrupted()

    assert Study.objects.get().open_places > before
    assert_totals_are_right(study)
