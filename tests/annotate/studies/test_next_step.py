"""The dashboard names the next step in every state of a study, and its button takes that step."""

import pytest

from annotate.models import Study
from annotate.services.studies import annotators, rulings, study_settings
from annotate.services.studies.importing import import_labels
from annotate.services.tables import rank
from tests.support.work import Judge, text_of


@pytest.fixture
def step(signed_in):
    """Return the dashboard's sentence and button."""

    def shown():
        page = signed_in.get("/studies/pilot/")
        found = page.context["step"]
        assert f'="{page.context["step_address"]}"' in text_of(page)
        return f"{found.sentence} [{found.button}]"

    return shown


@pytest.fixture
def press(signed_in):
    def pressed():
        context = signed_in.get("/studies/pilot/").context
        send = signed_in.post if context["step"].is_action else signed_in.get
        return send(context["step_address"])

    return pressed


@pytest.fixture
def imported(owner, tmp_path):
    def make(header, rows, **options):
        (tmp_path / "l.csv").write_text("\n".join([header, *rows]))
        return import_labels(owner=owner, name="pilot", path=tmp_path / "l.csv", **options).study

    return make


def test_the_steps_lead_from_an_invitation_to_an_export(study, owner, step, press, finish):
    assert (
        step() == "Invite someone to judge 100 pairs, or label them yourself. [Invite annotators]"
    )
    judge = Judge(study, "a")
    assert step().startswith("Send your annotators their links")
    judge.answer(judge.take(1))
    assert "who have 99 pairs left to judge" in step()
    judge.answer_all()
    assert step().startswith("Train the models on the 100 labels")
    finish(press())
    assert step().endswith("[Build the thesaurus]")
    finish(press())
    assert "export the labels, the rates and the thesaurus" in step()
    assert press().resolver_match.url_name == "exports"
    rulings.rule(pair=study.pairs.filter(judgments__answer="good")[0], answer="bad", by=owner)
    assert step().startswith("The labels have changed since run 1")


def test_a_study_without_pairs_asks_for_an_import(owner, step):
    Study.objects.create(owner=owner, name="pilot")

    assert step().endswith("[Import]")


@pytest.mark.parametrize("state", ["paused", "closed"])
def test_a_stopped_study_without_labels_is_opened_by_the_button(study, step, press, state):
    study_settings.set_state(study=study, state=state)
    assert f"The study is {state}" in step()

    press()

    assert Study.objects.get().state == "open"


def test_a_closed_study_goes_on_with_the_labels_that_it_has(study, step):
    judge = Judge(study, "a")
    judge.answer(judge.take(5))
    study_settings.set_state(study=study, state="closed")
    assert "needs 20 labelled training pairs" in step() and step().endswith("[Open the study]")

    study_settings.set_state(study=study, state="open")
    judge.answer(judge.take(40), "bad")
    study_settings.set_state(study=study, state="closed")
    assert step().startswith("Train the models on the 45 labels")


def test_a_crowd_study_waits_for_participants(study, step):
    study_settings.set_crowd(
        study=study, is_open=True, crowd_quota=5, completion_code="", completion_url=""
    )

    assert "wait for participants to judge 100 pairs" in step()


@pytest.mark.parametrize("why", ["quota", "revoked", "overlap"])
def test_nobody_waits_for_an_annotator_who_can_get_no_more_pairs(new_study, step, why):
    study = new_study(train=8, test=2, overlap=2 if why == "overlap" else 1)
    judge = Judge(study, "a", quota=4 if why == "quota" else None)
    judge.answer(judge.take(4 if why == "revoked" else 10))
    if why == "revoked":
        annotators.revoke(annotator=judge.annotator)

    assert step().startswith(f"Invite someone to judge {10 if why == 'overlap' else 6} pairs")


def test_ties_of_any_question_are_adjudicated(imported, step):
    rows = ["a,b,synonym,x", "a,b,broader,y", "a,c,synonym,x"]
    imported("Head,Tail,Answer,Annotator", rows, question="relation")

    assert step().startswith("Adjudicate 1 tie:")


def test_imported_labels_need_no_annotators(imported, step, table):
    rows = [f"w{k:03},w{k + 30:03},{'good' if k % 2 else 'bad'}" for k in range(40)]
    imported("Head,Tail,Sense", rows)
    assert step().endswith("[Export the labels]")

    imported("Head,Tail,Sense", rows, table=table)
    assert step().endswith("[Train the models]")


def test_nobody_waits_for_people_who_are_only_named_in_a_file(imported, step):
    imported("Head,Tail,Sense,Annotator", ["a,b,good,x", "a,c,,"], kind="person")

    assert step().startswith("Invite someone to judge 1 pair,")


def test_labels_of_one_kind_call_for_more_pairs(new_study, step):
    judge = Judge(new_study(train=25, test=0), "a")
    judge.answer(judge.take())

    assert step().endswith("all of these are good, so add more. [Add pairs]")


def test_a_comparison_leads_to_its_precision(new_study, table, owner, step, press, finish):
    other = rank(owner=owner, name="other", counts=table.counts, top=5)
    study = new_study(train=10, test=5, others=[other])
    Judge(study, "a").answer_all()
    assert step().endswith("[Estimate precision]")
    finish(press())
    assert step().endswith("[Read the comparison]")
    rulings.rule(pair=study.pairs.filter(judgments__answer="good")[0], answer="bad", by=owner)
    assert step().endswith("[Estimate again]")
