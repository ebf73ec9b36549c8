"""Models, revoked annotators, rulings and check pairs."""

import pytest
from django.test import Client

from annotate.models import Judgment, Ruling, Slip
from annotate.services.studies import annotators, control_pairs, rulings, study_settings
from annotate.services.studies.dashboard import dashboard_of, disputes_of
from tests.support.work import Judge, text_of


@pytest.fixture
def import_model(command, tmp_path):
    def run(study, names):
        rows = [f"{p.head}\t{p.tail}\tgood\t{name}" for p in study.pairs.all() for name in names]
        (path := tmp_path / "model.tsv").write_text(
            "\n".join(["Head\tTail\tSense\tAnnotator", *rows])
        )
        command("import_labels", study.name, path, "--kind", "model")

    return run


def test_models_neither_fill_the_overlap_nor_outvote_a_person(study, import_model, signed_in):
    import_model(study, ["m1", "m2"])
    assert dashboard_of(study)["total"]["model_labelled"] == 100
    person = Judge(study, "person")

    reply = person.answer(person.take(30), "bad", want=5)

    board = dashboard_of(study)
    assert (reply["done"], reply["remaining"]) == (30, 70)
    assert (board["labels"]["bad"]["sure"], board["total"]["model_labelled"]) == (30, 70)
    assert (board["given"], board["total"]["tied"]) == (30, 0)
    assert disputes_of(study).is_empty()
    page = signed_in.get("/studies/pilot/agreement/").content.decode()
    assert "No pair has two judgments by people" in page and "Agreement with models" in page


@pytest.mark.parametrize(
    ("names", "said"),
    [([""], "100 ready-made labels (model-labelled)"), (["m"], "100 judgments (model-labelled)")],
)
def test_home_and_dashboard_count_alike(study, import_model, signed_in, names, said):
    import_model(study, names)

    for address in ("/", "/studies/pilot/"):
        assert said in text_of(signed_in.get(address))


def test_slips_are_not_counted_as_judgments(study):
    judge = Judge(study, "a")
    judge.answer(pairs := judge.take(5))
    judge.send(slips=pairs[:2])

    board = dashboard_of(study)
    assert board["gathered"]["judged"] == board["given"] == 3


@pytest.mark.parametrize("state", ["open", "closed"])
def test_a_revoked_annotator_can_neither_add_labels_nor_void_them(study, state):
    judge = Judge(study, "a")
    held = judge.take(20)
    judge.answer(held[:10])
    annotators.revoke(annotator=judge.annotator)
    study_settings.set_state(study=study, state=state)

    late = judge.answer(held[10:], want=5)
    slips = judge.send(slips=held)

    assert (late["saved"], late["ended"], slips["slipped"]) == (held[10:], "revoked", [])
    assert Judgment.objects.filter(revoked=True).count() == 10
    board = dashboard_of(study)
    assert board["total"]["labelled"] == board["gathered"]["judged"] == board["given"] == 10


def test_after_closing_only_answers_under_way_can_be_marked_as_slips(study):
    judge = Judge(study, "a")
    judge.answer(held := judge.take(5))
    study_settings.set_state(study=study, state="closed")

    assert judge.send(slips=held)["slipped"] == held[-1:]
    assert Slip.objects.count() == 1


def test_a_second_different_answer_is_reported_and_a_retry_is_not(study):
    judge = Judge(study, "a")
    judge.answer(pair := judge.take(1))

    assert judge.answer(pair)["repeated"] == []
    assert judge.answer(pair, "bad")["repeated"] == pair


@pytest.fixture
def ties(new_study, owner):
    study = new_study(train=25, test=0, overlap=2)
    for name, sense in (("a", "good"), ("b", "bad")):
        Judge(study, name).answer(study.pairs.values_list("id", flat=True), sense)
    for pair in study.pairs.order_by("serial"):
        rulings.rule(pair=pair, answer="bad", by=owner)
    return study


def test_any_ruling_can_be_reached_and_withdrawn_on_record(ties, signed_in):
    third = f"/studies/pilot/adjudicate/{ties.pairs.get(serial=3).pk}/"
    assert third in signed_in.get("/studies/pilot/adjudicate/?page=2").content.decode()

    for _ in range(2):
        page = signed_in.post(third, {"withdraw": ""}, follow=True)

    total = dashboard_of(ties)["total"]
    assert (total["adjudicated"], total["tied"], Ruling.objects.count()) == (24, 1, 26)
    assert b"withdrawn" in page.content


@pytest.mark.parametrize("was_imported", [False, True])
def test_a_ruling_whose_votes_have_changed_is_pointed_out(ties, signed_in, owner, was_imported):
    if was_imported:
        Ruling.objects.update(votes=None)
    assert b"votes have changed" not in signed_in.get("/studies/pilot/adjudicate/").content

    annotators.exclude(annotator=ties.annotators.get(name="b"), by=owner, reason="careless")

    pages = "".join(text_of(signed_in.get(f"/studies/pilot/adjudicate/?page={k}")) for k in "12")
    assert pages.count("they were 1 bad and 1 good, and are now 1 good") == 25


def test_a_check_pair_can_be_corrected_and_retired_and_the_scores_follow(study, signed_in):
    control_pairs.add_control_pair(study=study, role="check", head="cup", tail="mug", answer="bad")
    check = study.pairs.get(role="check")
    Judge(study, "a").answer([check.pk], "good")

    def score_after(**sent):
        signed_in.post(f"/studies/pilot/guide/{check.pk}/", sent)
        row = dashboard_of(study)["annotators"][0]
        return row["checks_right"], row["checks"]

    assert score_after(answer="bad") == (0, 1)
    assert score_after(answer="good") == (1, 1)
    assert score_after() == (0, 0)
    assert check.pk not in Judge(study, "b").take(200)
    assert score_after(restore="") == (1, 1)


def test_answers_wait_for_a_consent_text_that_was_added_later(study):
    judge, browser = Judge(study, "a"), Client()
    held = judge.take(2)
    study_settings.set_consent(study=study, text="The first text.")

    reply = judge.answer(held, want=5)
    assert (reply["state"], reply["saved"], reply["refused"]) == ("consent", [], [])
    form = browser.get(judge.annotator.path, follow=True).context
    study_settings.set_consent(study=study, text="A text that they never saw.")
    browser.post(form["address"], {"shown": form["shown"]})

    assert study.annotators.get().consented_to == "The first text."
    assert judge.answer(held)["saved"] == held
