"""Asking a language model, with a stand-in for its server."""

import json
import re

import pytest
from django.core import serializers
from django.core.management import CommandError
from django.urls import reverse

from annotate.models import Judgment, Study
from annotate.models.judging import UnreadableReply
from annotate.services.studies import annotators, rulings, study_settings
from annotate.services.studies.records import votes_of
from simcore.runs.advisers import model_labelled_notes
from simcore.studies.labels import labelled
from tests.support.chat_server import STALL, Raw, chat, chat_server
from tests.support.totals import assert_totals_are_right
from tests.support.work import Judge, text_of

pytest.importorskip("openai", reason="Install the llm extra to run this.")
KEY = "sk-very-secret"


@pytest.fixture
def study(new_study):
    return new_study(train=6, test=2)


@pytest.fixture
def server():
    with chat_server() as running:
        yield running


@pytest.fixture
def ask(command, server):
    return lambda *more, **how: command(
        "ask", "pilot", "--url", server.url, "--model", "tiny", *more, **how
    )


def words_in(request):
    return tuple(re.findall(r"^\w+ word: (.*)", request.message, re.MULTILINE))


def test_answers_are_stored_with_the_model_and_the_prompt(study, server, ask, signed_in, command):
    study_settings.set_guidelines(study=study, text="Mind <b>names</b>.")
    person = Judge(study, "person")
    person.answer(person.take(3))

    assert (ask()["answered"], ask()["answered"], len(server.requests)) == (8, 0, 8)

    who = study.annotators.get(kind="model")
    assert set(who.judgments.values_list("answer", "ease", "guidelines")) == {("good", "sure", 2)}
    assert set(map(words_in, server.requests)) == set(study.pairs.values_list("head", "tail"))
    before, after = who.prompt.split("{pair}")
    assert all(r.message.startswith(before) and r.message.endswith(after) for r in server.requests)
    assert "\nGood: Synonyms, opposites" in who.prompt
    assert "Mind &lt;b&gt;names" in text_of(
        signed_in.get(reverse("annotator", args=["pilot", who.pk]))
    )
    person.answer(person.take(2))
    assert_totals_are_right(study)


@pytest.mark.parametrize(
    ("question", "reply", "stored"), [("relation", "Opposite", "antonym"), ("similarity", "5", "5")]
)
def test_any_question_can_be_asked(study, server, ask, command, question, reply, stored):
    command("study", "pilot", "--question", question)
    server.script = [reply, "good"]

    assert ask("--limit", 2)["unreadable"] == 1
    assert Judgment.objects.values_list("answer", "ease").get() == (stored, "")
    assert Study.objects.get().question.prompt in server.requests[0].message


def test_another_prompt_or_setting_makes_another_annotator(study, server, ask):
    Judge(study, "tiny")
    assert ask("--limit", 2)["annotator"] == "tiny (2)"
    study_settings.set_guidelines(study=study, text="Only this.", replaces_standard=True)

    changed, reasoning = ask("--limit", 3), ask("--limit", 1, "--reasoning")

    assert (changed["annotator"], changed["remaining"]) == ("tiny (3)", 5)
    assert "“tiny (2)”" in changed["warning"] and reasoning["annotator"] == "tiny (4)"
    assert [who.judgments.count() for who in study.annotators.all()] == [0, 2, 3, 1]
    assert "Synonyms" not in server.requests[-1].message
    assert [request.body.get("temperature") for request in server.requests[-2:]] == [0, None]


def test_unreadable_replies_are_counted_and_asked_again_last(study, server, ask, signed_in):
    filtered = Raw(400, json.dumps({"error": {"code": "content_filter"}}))
    server.script = [
        "Good question! \x1b[2J" * 99,
        chat("good", "length"),
        chat(None),
        Raw(200, "<p>"),
        filtered,
    ]

    said = ask("--limit", 6, text=True)

    assert "Unreadable replies: 5" in said and "\x1b" not in said
    assert (Judgment.objects.count(), UnreadableReply.objects.count()) == (1, 5)
    page = signed_in.get(reverse("annotator", args=["pilot", study.annotators.get().pk]))
    assert "Good question!" in text_of(page)
    assert (ask()["remaining"], UnreadableReply.objects.count()) == (0, 0)
    asked = list(map(words_in, server.requests))
    assert asked[8:] == asked[:5]


def test_it_waits_as_long_as_the_server_asks(study, server, ask):
    server.script = [Raw(429, headers={"Retry-After": "1"})]

    assert ask("--limit", 1)["answered"] == 1
    assert server.requests[1].time - server.requests[0].time >= 1


@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        (STALL, "did not reply within 1 s"),
        (Raw(503), "status 503"),
        (Raw(401), "No key was sent"),
        (Raw(429, headers={"Retry-After": "3600"}), "Retry-After: 3600"),
    ],
)
def test_it_stops_with_the_cause_and_resumes(study, server, ask, failure, cause):
    server.script = ["bad", "bad", failure]

    with pytest.raises(CommandError, match=f"(?s){cause}.*after 2 of 8 pairs"):
        ask("--timeout", 1, "--retries", 0)

    assert (ask()["answered"], Judgment.objects.filter(answer="bad").count()) == (6, 2)
    assert_totals_are_right(study)


def test_a_wrong_model_name_leaves_no_annotator(study, server, ask):
    server.script = [Raw(404)]

    with pytest.raises(CommandError, match="Check the model's name"):
        ask()
    assert not study.annotators.exists()


def test_nothing_that_is_set_for_openai_goes_to_another_server(study, server, ask, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Key: {KEY}")

    ask("--limit", 1)
    ask("--limit", 1, "--key-env", "OPENAI_API_KEY")

    assert [str(request.headers).count(KEY) for request in server.requests] == [0, 1]


def test_the_key_is_neither_stored_nor_shown_nor_passed_on(study, server, ask, monkeypatch, caplog):
    monkeypatch.setenv("MY_KEY", KEY)
    with chat_server() as other:
        monkeypatch.setenv("http_proxy", other.url)
        monkeypatch.setenv("no_proxy", "")
        moved = Raw(307, f"Moved, {KEY}", {"Location": f"{other.url}/chat/completions"})
        server.script = [f"Your key is {KEY}", moved]
        shown = ask("--limit", 1, "--key-env", "MY_KEY", text=True)
        for given, cause in (("MY_KEY", "Redirects are not followed"), (KEY, "holds no key")):
            with pytest.raises(CommandError, match=cause) as refusal:
                ask("--key-env", given)
            shown += str(refusal.value)

    assert server.requests[0].headers["Authorization"] == f"Bearer {KEY}" and not other.requests
    stored = serializers.serialize(
        "json", [*study.annotators.all(), *UnreadableReply.objects.all()]
    )
    assert "[key]" in stored and KEY not in stored + shown + caplog.text


def test_an_excluded_model_is_not_asked(study, ask, owner):
    ask("--limit", 1)
    annotators.exclude(annotator=study.annotators.get(), by=owner, reason="poor")

    with pytest.raises(CommandError, match="is excluded"):
        ask()


def test_models_are_rated_against_people_alone(study, server, ask, command, signed_in, owner):
    ids, person = sorted(study.pairs.values_list("pk", flat=True)), Judge(study, "person")
    person.answer(ids[:3], "good")
    person.answer(ids[3:5], "bad")
    server.script = ["good", "good", "bad", "good", "bad"]
    assert ask("--labelled-only")["answered"] == 5
    assert model_labelled_notes(labelled(votes_of(study)).drop_nulls("Sense")) == []
    ask()
    command("ask", "pilot", "--url", server.url, "--model", "yes")
    rulings.rule(pair=study.pairs.get(pk=ids[5]), answer="bad", by=owner)

    tiny, yes = command("agreement", "pilot")["model_rates"]

    cells = ("bad_as_bad", "bad_as_good", "good_as_bad", "good_as_good")
    assert [[rates[cell] for cell in cells] for rates in (tiny, yes)] == [
        [1, 2, 1, 2],
        [0, 3, 0, 3],
    ]
    assert re.search(r"tiny +6 +0.5000 +0.6667 +0.3333", command("agreement", "pilot", text=True))
    assert (
        "0.667" in text_of(signed_in.get("/studies/pilot/agreement/")).split("people's labels")[1]
    )


def test_a_models_labels_are_marked_wherever_they_go(new_study, ask, command, tmp_path, signed_in):
    study = new_study(train=40, test=10)
    person = Judge(study, "person")
    person.answer(study.pairs.filter(split="train").values_list("pk", flat=True)[:20], "bad")
    ask()

    command("export", "labels", "pilot", "--out", path := tmp_path / "labels.tsv")

    assert (path.read_text().count("\tmodel\t"), path.read_text().count("\tperson\t")) == (30, 20)
    assert command("evaluate", "toy", "--labels", "pilot")["labels"]["model_labelled"] == 30
    note = "20 of 40 training pairs and 10 of 10 test pairs are model-labelled"
    assert note in command("retrain", "pilot", text=True)
    assert note in text_of(signed_in.get(reverse("run", args=["pilot", 1])))
