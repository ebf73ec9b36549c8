"""Building a thesaurus, reading how good it is, and checking it."""

import pytest

from annotate.models import StoredThesaurus, Study
from annotate.services.maintenance.deleting import delete
from annotate.services.runs.training import retrain
from annotate.services.studies.study_settings import set_guidelines
from annotate.services.thesaurus.corrections import correct
from annotate.services.thesaurus.lists import stored_thesaurus, thesaurus_of
from tests.support.work import Judge, text_of, topic_of

TAB = "/studies/pilot/thesaurus/"


@pytest.fixture
def run(new_study):
    study = new_study(train=120, test=80, max_rank=12)
    Judge(study, "first").answer_all()
    return retrain(study=study)


def test_a_study_without_a_run_is_told_to_retrain(study, signed_in):
    assert "Label some pairs, and then retrain" in text_of(signed_in.get(TAB))
    assert signed_in.post(f"{TAB}build/").url == TAB


def test_the_tab_builds_the_thesaurus_and_draws_a_fresh_sample(run, signed_in, finish, command):
    set_guidelines(study=run.study, text="Think of topics.")
    assert "Build the thesaurus" in text_of(signed_in.get(TAB))
    finish(signed_in.post(f"{TAB}build/"))
    assert "No word has an empty entry" in text_of(signed_in.get(TAB))
    assert signed_in.get(f"{TAB}?threshold=7").status_code == 400

    finish(signed_in.post(f"{TAB}check/?threshold=0&top=15"))
    check = Study.objects.get(name="pilot-check-1")
    drawn = set(check.pairs.values_list("head", "tail"))
    kept = stored_thesaurus(run).frame(15, 0).filter("Kept")
    assert len(drawn) == 100 and drawn <= set(kept.select("Head", "Tail").rows())
    assert not drawn & set(run.study.pairs.values_list("head", "tail"))
    assert not drawn & set(run.study.pairs.values_list("tail", "head"))
    assert check.guidelines.get().text == "Think of topics."
    assert "0 of 100" in text_of(signed_in.get(TAB))

    Judge(check, "second").answer_all()
    (found,) = command("thesaurus", "pilot")["checks"]
    truth = sum(topic_of(h) == topic_of(t) for h, t in kept.select("Head", "Tail").rows())
    low, high = found["precision"]["interval"]
    assert low < truth / len(kept) < high
    assert 0 < found["outside"]["n"] < found["precision"]["n"] == 100
    assert "pilot-check-1 (threshold 0, 15 tails)" in command("thesaurus", "pilot", text=True)


def test_corrections_change_who_has_a_neighbour_but_no_estimate(run, command, owner):
    before = command("thesaurus", "pilot", "--threshold", 1)
    frame = thesaurus_of(run).frame(threshold=1)
    alone = min(set(frame["Head"]) - set(frame.filter("Kept")["Head"]))
    correct(study=run.study, head=alone, tail="new", action="accept", by=owner)
    for head, tail in run.study.pairs.filter(split="test").values_list("head", "tail")[:5]:
        correct(study=run.study, head=head, tail=tail, action="accept", by=owner)
    after = command("thesaurus", "pilot", "--threshold", 1)
    assert after["without_neighbour"] < before["without_neighbour"]
    assert after["quality"] == before["quality"]


def test_a_thesaurus_outlives_its_table_and_goes_with_its_study(run, command):
    before = command("thesaurus", "pilot")
    delete(work=run.study.table)
    assert command("thesaurus", "pilot") == before
    delete(work=Study.objects.get(name="pilot"), labour=200)
    assert not StoredThesaurus.objects.exists()
