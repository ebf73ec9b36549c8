"""Reopening the forms of a study's jobs, and of a sweep."""

import pytest

from annotate.models import Job, Sweep
from annotate.services.runs.training import retrain
from tests.annotate.jobs.test_reopening import as_shown, form_of, send, way_back  # noqa: F401

# ruff: noqa: F811


@pytest.fixture
def cancelled(signed_in, send, way_back):
    """Send a form, cancel its job, and return the address that reopens the form."""

    def cancelled(address, section=None, **values):
        sent = send(address, section, **values)
        signed_in.post(sent.url, {"cancel": ""})
        return way_back(sent)

    return cancelled


def test_a_studys_forms_reopen_and_their_new_job_replaces_the_old(
    signed_in, send, cancelled, judged_study
):
    retrain(study=judged_study)
    for page, section, values in [
        ("export/", "predictions", {"max_rank": "3"}),
        ("export/", "thesaurus", {"top": "3"}),
        ("sources/", None, {"seed": "5"}),
        ("runs/1/", None, {"train": "7"}),
        ("delete/", None, {"name": "pilot"}),
    ]:
        address = cancelled(f"/studies/pilot/{page}", section, **values)
        old = Job.objects.get()

        assert values.items() <= as_shown(form_of(signed_in.get(address), section)).items()
        assert send(address, section).status_code == 302

        new = Job.objects.get()
        assert new != old and new.arguments == old.arguments
        new.delete()


@pytest.fixture
def stopped(cancelled, judged_study):
    return cancelled("/new/sweep/", name="grid", counts=["toy"], studies=["pilot"])


def test_a_stopped_sweep_is_replaced_under_its_own_name(signed_in, send, stopped):
    old = Sweep.objects.get()
    (old.folder / "step-0").mkdir(parents=True)
    page = signed_in.get(stopped)
    assert not form_of(page).errors and "its scores are replaced" in page.text

    assert send(stopped, measures=["lin"]).status_code == 302

    assert Sweep.objects.get(name="grid").recipe["measures"] == ["lin"]
    assert not old.folder.exists() and Job.objects.get().active


def test_a_stopped_sweep_stays_if_its_replacement_is_refused(send, stopped):
    old = Sweep.objects.get()
    (old.folder / "step-0").mkdir(parents=True)

    assert send(stopped, counts=[]).status_code == 400

    assert Sweep.objects.get() == old and (old.folder / "step-0").exists()


def test_only_the_reopened_sweep_can_be_replaced(send, stopped, owner):
    Sweep.objects.create(owner=owner, name="other")

    assert "name" in form_of(send(stopped, name="other")).errors
    assert "name" in form_of(send("/new/sweep/", name="grid", studies=["pilot"])).errors
