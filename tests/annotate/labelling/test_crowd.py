"""A crowd participant's way from arrival to code."""

import heapq
import random

import pytest
from django.db.models import Count
from django.test import Client

from annotate.models import Judgment
from annotate.services.labelling import crowd
from annotate.services.studies import annotators, control_pairs, study_settings
from annotate.services.studies.running_totals import FILLS_A_PLACE
from tests.support.work import Judge

CODE = {"code": "C0DE", "url": ""}


class Participant:
    def __init__(self, link, participant="5f3a"):
        self.browser = Client()
        self.page = self.browser.get(link, {"PROLIFIC_PID": participant}, follow=True)

    def send(self, **sent):
        return self.browser.post("/studies/pilot/exchange/", sent, "application/json").json()

    def take(self):
        return self.send(want=60)

    def answer(self, reply, sense="good"):
        given = [{"pair": p["id"], "sense": sense, "ease": "sure"} for p in reply["pairs"]]
        return self.send(judgments=given, want=60)


@pytest.fixture
def link(command, study):
    options = ["--crowd", "open", "--crowd-quota", 3, "--completion-code", "C0DE"]
    return command("study", "pilot", *options)["crowd_path"]


def test_meeting_the_quota_during_a_pause_earns_the_code(study, link):
    held = (participant := Participant(link)).take()
    study_settings.set_state(study=study, state="paused")

    reply = participant.answer(held)

    assert (reply["state"], reply["completion"]) == ("finished", CODE)


def test_a_code_once_earned_is_always_shown(study, link, command):
    participant = Participant(link)
    participant.answer(participant.take())
    control_pairs.add_control_pair(study=study, role="check", head="cup", tail="mug", answer="good")
    changes = [
        lambda: command("study", "pilot", "--check-every", 1, "--crowd-quota", 50),
        lambda: study_settings.set_consent(study=study, text="Added later."),
        lambda: command("study", "pilot", "--crowd", "closed", "--completion-code", ""),
        lambda: command("study", "pilot", "--state", "paused"),
        lambda: annotators.revoke(annotator=study.annotators.get()),
    ]

    for change in changes:
        change()
        reply = (returning := Participant(link)).take()
        assert b'id="code"' in returning.page.content
        assert (reply["pairs"], reply["completion"]) == ([], CODE)


def test_a_latecomer_is_told_before_consent_and_those_who_started_get_the_code(study, link):
    study_settings.set_consent(study=study, text="You may stop at any time.")
    started, reading = Participant(link, "started"), Participant(link, "reading")
    started.browser.post("/studies/pilot/label/")
    everything = Judge(study, "a")
    annotators.consent(annotator=everything.annotator, text="")
    everything.answer(study.pairs.values_list("id", flat=True))

    late = Participant(link, "late").page.content

    assert b"return your submission" in late and b"You may stop" not in late
    assert not study.annotators.filter(name="crowd:late").exists()
    assert b"The study is full" in reading.browser.get("/studies/pilot/label/").content
    assert started.take()["completion"] == CODE


def test_an_invited_annotator_is_not_sent_to_the_platform(study, link, command):
    command("study", "pilot", "--completion-url", "https://platform.example/done")
    judge = Judge(study, "colleague", quota=1)

    reply = judge.answer(judge.take(), want=1)

    assert reply["state"] == "finished" and "completion" not in reply


@pytest.mark.parametrize(
    "given", ["%PROLIFIC_PID%", "${workerId}", "undefined", "NULL", "5f 3a", "5f3a.", "x" * 101]
)
def test_a_placeholder_or_a_bad_id_gets_a_message(study, link, given):
    assert b'role="alert"' in Participant(link, given).page.content
    assert not study.annotators.exists()


def test_ids_ignore_case_and_one_browser_is_one_participant(study, link):
    participant = Participant(link, "5f3a")
    Participant(link, "5F3A")

    page = participant.browser.get(link, {"participant": "another"})

    assert b"joined the study as 5f3a" in page.content
    assert study.annotators.count() == 1


def test_a_lowered_quota_holds_for_those_who_have_joined(study, link, command):
    (participant := Participant(link)).take()
    command("study", "pilot", "--crowd-quota", 1)

    reply = participant.answer(participant.take())

    assert (reply["done"], reply["completion"]) == (1, CODE)


@pytest.fixture
def checked_link(study, link, command):
    for tail in ("mug", "glass"):
        control_pairs.add_control_pair(
            study=study, role="practice", head="cup", tail=tail, answer="good"
        )
    command("study", "pilot", "--pass-mark", 100, "--screened-out-code", "N0PE")
    return link


@pytest.mark.parametrize("rounds", [["good"], ["bad", "good"]])
def test_passing_the_practice_leads_to_real_pairs(checked_link, rounds):
    reply = (participant := Participant(checked_link)).take()

    for sense in rounds:
        assert [pair["head"] for pair in reply["pairs"]] == ["cup", "cup"]
        participant.answer(reply, sense)
        reply = participant.answer(reply, sense)  # A repeated request is no second try.

    assert len(reply["pairs"]) == 3
    assert participant.answer(reply)["completion"] == CODE


def test_failing_the_practice_twice_ends_with_the_other_code(study, checked_link, signed_in):
    participant = Participant(checked_link)
    reply = participant.answer(participant.answer(participant.take(), "bad"), "bad")

    for told in (reply, Participant(checked_link).take()):
        assert (told["pairs"], told["screened_out_code"]) == ([], "N0PE")
        assert "completion" not in told
    signed_in.post(f"/studies/pilot/annotators/{study.annotators.get().pk}/", {"do": "waive"})
    assert len(participant.take()["pairs"]) == 3


@pytest.mark.parametrize("seed", range(3))
def test_a_crowd_with_leavers_idle_tabs_and_slips_finishes_without_long_waits(
    new_study, later, seed
):
    """Four people work to the end, ten leave, and ten stop answering but leave their tab open."""
    rng, study = random.Random(seed), new_study(train=80, test=0, overlap=2)
    study_settings.set_crowd(
        study=study, is_open=True, crowd_quota=None, completion_code="C0DE", completion_url=""
    )
    people = {}
    for number, kind in enumerate(["worker"] * 4 + ["leaver", "idler"] * 10):
        judge = Judge.of(crowd.join(study=study, token=study.crowd_token, participant=f"p{number}"))
        people[number] = kind, judge, 10**6 if kind == "worker" else rng.randrange(4)
    turns = sorted((rng.uniform(0, 90), number) for number in people)
    now, replies, waiting_since, longest_wait = 0, {}, {}, 0

    while turns and now < 1200:
        time, number = heapq.heappop(turns)
        later(seconds=time - now)
        now, (kind, judge, patience), last = time, people[number], replies.get(number)
        if last and last["pairs"] and last["done"] < patience:
            shown = [last["pairs"][0]["id"]]
            reply = judge.answer(shown, want=60)
            if rng.random() < 0.05:
                reply = judge.send(slips=shown, want=60)
        elif last and kind == "leaver" and last["done"] >= patience:
            continue
        else:
            reply = judge.send(want=60)
        replies[number] = reply
        if kind == "worker" and reply["state"] == "waiting":
            longest_wait = max(longest_wait, now - waiting_since.setdefault(number, now))
        else:
            waiting_since.pop(number, None)
        if reply["state"] != "finished":
            is_idle = kind == "idler" and reply["done"] >= patience
            heapq.heappush(turns, (now + (15 if is_idle else rng.uniform(2, 5)), number))

    votes = Judgment.objects.filter(FILLS_A_PLACE).values("pair").annotate(n=Count("id"))
    assert len(votes) == 80
    # A pair can stay short only if all four have judged it, and three of them slipped.
    for pair in (vote["pair"] for vote in votes if vote["n"] < 2):
        judges = Judgment.objects.filter(pair=pair).values_list("annotator__name", flat=True)
        assert set(judges) >= {f"crowd:p{number}" for number in range(4)}
    assert sum(vote["n"] for vote in votes) <= 170
    assert all(replies[number]["completion"] == CODE for number in range(4))
    assert longest_wait <= 70
