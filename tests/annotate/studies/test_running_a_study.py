"""Running a study through its pages and commands."""

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from django.test import Client

from annotate.models import Judgment, Ruling
from annotate.services import demo
from annotate.services.labelling import crowd
from annotate.services.studies import annotators, study_settings
from annotate.services.studies.dashboard import dashboard_of, disputes_of
from tests.support.work import Judge

EXCHANGE = "/studies/pilot/exchange/"


def test_invitations_are_made_in_bulk_resumed_and_revoked(signed_in, study):
    signed_in.post(
        "/studies/pilot/annotators/", {"do": "invite", "names": "a\r\n\r\n b \r\na", "quota": 5}
    )
    a, b = study.annotators.all()
    assert (a.name, b.name, b.quota) == ("a", "b", 5)
    assert annotators.invite(study=study, names=["a"])[0].path == a.path
    assert a.path in b"".join(signed_in.get("/studies/pilot/annotators/links.tsv")).decode()
    (theirs := Client()).get(a.path)

    signed_in.post(f"/studies/pilot/annotators/{a.pk}/", {"do": "revoke"})
    assert Client().get(a.path).status_code == 404
    assert theirs.post(EXCHANGE, {"want": 5}, "application/json").json()["pairs"] == []

    signed_in.post(f"/studies/pilot/annotators/{a.pk}/", {"do": "restore"})
    assert Client().get(a.path).status_code == 404
    assert theirs.post(EXCHANGE, {"want": 5}, "application/json").status_code == 403
    assert Client().get(study.annotators.first().path).status_code == 302


@pytest.fixture
def crowd_path(command, study):
    options = ["--crowd", "open", "--crowd-quota", 2, "--completion-code", "C0DE"]
    return command("study", "pilot", *options)["crowd_path"]


def test_the_crowd_link_resumes_a_participant_and_ends_with_the_code(study, crowd_path):
    for expected_done in (1, 2):
        (device := Client()).get(crowd_path, {"PROLIFIC_PID": "5f3a", "SESSION_ID": expected_done})
        reply = device.post(EXCHANGE, {"want": 1}, "application/json").json()
        assert "completion" not in reply
        answer = {"pair": reply["pairs"][0]["id"], "sense": "bad", "ease": "sure"}
        reply = device.post(EXCHANGE, {"judgments": [answer], "want": 1}, "application/json").json()
        assert reply["done"] == expected_done

    assert (reply["state"], reply["completion"]["code"]) == ("finished", "C0DE")
    assert study.annotators.count() == 1


def test_a_participant_needs_an_id_and_cannot_pose_as_an_invited_annotator(
    client, study, crowd_path
):
    invited = Judge(study, "a").annotator

    assert (
        b"participant id" in client.get(crowd_path, {"PROLIFIC_PID": "{{%PROLIFIC_PID%}}"}).content
    )
    assert (
        invited.key
        not in client.get(crowd_path, {"participant": "a"}, follow=True).content.decode()
    )


def test_crowd_sign_ups_are_limited_and_the_link_can_be_closed(
    client, crowd_path, command, monkeypatch
):
    monkeypatch.setattr(crowd, "MOST_CROWD_SIGN_UPS", 2)
    assert [Client().get(crowd_path, {"participant": p}).status_code for p in "abca"] == [
        302,
        302,
        429,
        302,
    ]

    command("study", "pilot", "--crowd", "closed")

    assert client.get(crowd_path, {"participant": "d"}).status_code == 404


def test_a_completion_address_cannot_be_a_script(command, study):
    with pytest.raises(CommandError, match="https://"):
        command("study", "pilot", "--state", "paused", "--completion-url", "javascript:alert(1)")

    assert command("study", "pilot")["state"] == "open"


def test_consent_comes_before_any_pair(signed_in, study):
    signed_in.post("/studies/pilot/guide/", {"do": "consent", "text": "You may stop at any time."})
    judge, theirs = Judge(study, "a"), Client()

    assert b"You may stop" in theirs.get(judge.annotator.path, follow=True).content
    assert judge.take() == []
    assert b'id="head"' in theirs.post("/studies/pilot/label/", follow=True).content
    assert judge.take()
    assert study.annotators.get().consented_to == "You may stop at any time."


def test_a_judgment_records_the_guidelines_that_were_shown(signed_in, study):
    judge = Judge(study, "a")
    first, second = judge.take(2)
    for text in ("Opposites are good.", "Opposites are good.", "Names are bad."):
        signed_in.post("/studies/pilot/guide/", {"do": "guidelines", "text": text})

    judge.send([{"pair": first, "sense": "bad", "ease": "sure", "guidelines": 1}])
    judge.answer([second])

    assert list(Judgment.objects.order_by("sequence").values_list("sequence", "guidelines")) == [
        (1, 1),
        (2, 3),
    ]
    assert b"Names are bad." in Client().get(judge.annotator.path, follow=True).content


def test_known_pairs_come_from_a_file_and_never_repeat_a_sampled_one(signed_in, study, finish):
    form = {"do": "known", "role": "check", "answer": "good"}
    file = SimpleUploadedFile("k.csv", b"Head;Tail;Sense\ncup;mug;good\nsky;fork;bad\n")
    assert (
        b"New check pairs: 2"
        in finish(signed_in.post("/studies/pilot/guide/", form | {"file": file})).content
    )
    sampled = study.pairs.filter(role="sample").first()

    refused = signed_in.post(
        "/studies/pilot/guide/", form | {"head": sampled.tail, "tail": sampled.head}
    )
    signed_in.post(f"/studies/pilot/guide/{study.pairs.get(head='cup').pk}/")

    assert b"already in the study" in refused.content
    assert [pair.head for pair in study.pairs.filter(role="check")] == ["sky"]


def test_a_colleague_sees_the_study_and_its_table_until_removed(signed_in, study):
    page = signed_in.post(
        "/studies/pilot/settings/", {"do": "share", "name": "second"}, follow=True
    )
    assert b"/welcome/password/" in page.content
    (theirs := Client()).force_login(
        User.objects.get(username="second"), "django.contrib.auth.backends.ModelBackend"
    )
    shared = ("/studies/pilot/", "/tables/toy/", "/counts/toy/")
    assert [theirs.get(path).status_code for path in shared] == [200] * 3
    assert (
        theirs.post("/studies/pilot/settings/", {"do": "share", "name": "third"}).status_code == 403
    )

    signed_in.post("/studies/pilot/settings/", {"do": "unshare", "name": "second"})

    assert [theirs.get(path).status_code for path in shared] == [404] * 3
    assert b"pilot" not in theirs.get("/").content


def test_the_demo_agrees_as_computed_elsewhere(command, signed_in):
    command("import_labels", "d", demo.DATA / "judgments.tsv", "--kind", "model")

    found = command("agreement", "d")

    expected = {"sense": (0.92613, 0.92608, 0.90563), "ease": (0.86176, 0.86166, 0.84983)}
    for question, values in expected.items():
        q = found[question]
        assert (q["alpha"], q["fleiss"], q["cohen"][0]["kappa"]) == pytest.approx(values, abs=5e-6)
        assert q["alpha_interval"][0] < q["alpha"] < q["alpha_interval"][1]
    page = signed_in.get("/studies/d/agreement/").content.decode()
    assert "0.926" in page and "Model-labelled" in page
    assert "model-labelled" in command("agreement", "d", text=True)


def test_adjudication_shows_only_disputes_and_alters_no_judgment(signed_in, new_study, command):
    study = new_study(overlap=2)
    agreed, tied, slipped = study.pairs.values_list("id", flat=True)[:3]
    a, b = Judge(study, "a"), Judge(study, "b")
    a.answer([agreed, tied, slipped])
    a.send(slips=[slipped])
    b.answer([agreed])
    b.answer([tied], "bad")
    before = list(Judgment.objects.values()), command("agreement", "pilot")
    assert list(disputes_of(study)["pair"]) == [tied, slipped]

    page = signed_in.post(f"/studies/pilot/adjudicate/{tied}/", {"sense": "bad"}, follow=True)

    assert page.context["pair"].pk == slipped
    assert Ruling.objects.get().by == study.owner
    assert (list(Judgment.objects.values()), command("agreement", "pilot")) == before
    assert dashboard_of(study)["labels"]["bad"]["unsure"] == 1


def test_the_dashboard_flags_rushing_and_one_key(signed_in, new_study, command):
    study = new_study(overlap=3)
    Judge(study, "careful").answer_all()
    hasty = Judge(study, "hasty")
    hasty.answer(hasty.take(25), ms=200)

    careful, hasty = command("study", "pilot")["annotators"]

    assert (hasty["rushing"], hasty["one_key"], hasty["median_ms"]) == (True, True, 200)
    assert (careful["rushing"], careful["one_key"]) == (False, False)
    assert signed_in.get("/studies/pilot/").content.count(b">rushing<") == 1
    assert command("annotator", "pilot", "hasty", "--exclude", "rushed")["excluded"]
    assert "excluded" in command("study", "pilot", text=True)


def test_flagged_annotators_come_first_in_a_long_list(signed_in, study):
    annotators.invite(study=study, names=[f"idle {k}" for k in range(30)])
    hasty = Judge(study, "hasty")
    hasty.answer(hasty.take(20), ms=200)

    first, second = (signed_in.get(f"/studies/pilot/?page={k}").context["annotators"] for k in "12")

    assert first[0].name == "hasty"
    assert (len(first), len(second)) == (25, 6)


def test_many_invitations_take_as_few_queries_as_one(study, django_assert_max_num_queries):
    (known,) = annotators.invite(study=study, names=["k"], quota=3)
    names = [*map(str, range(30)), "k"]

    with django_assert_max_num_queries(6):
        invited = annotators.invite(study=study, names=names)

    assert [one.name for one in invited] == names
    assert (invited[-1], invited[-1].quota) == (known, 3)
    assert len({one.token for one in invited}) == study.annotators.count() == 31


def test_ties_come_first_once_a_closed_study_expects_no_more_judgments(new_study):
    study = new_study(train=2, test=0, overlap=3)
    split, tied = study.pairs.values_list("id", flat=True)
    Judge(study, "a").answer([split, tied], "good")
    Judge(study, "b").answer([split, tied], "bad")
    Judge(study, "c").answer([split], "bad")
    assert list(disputes_of(study)["pair"]) == [split, tied]

    study_settings.set_state(study=study, state="closed")

    assert list(disputes_of(study)["pair"]) == [tied, split]
