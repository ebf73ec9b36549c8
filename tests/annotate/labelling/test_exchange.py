"""The labelling page's endpoint, over HTTP."""

import pytest
from django.test import Client

from annotate.limits import MOST_BATCH
from annotate.models import Judgment
from annotate.services.studies import annotators, study_settings

URL = "/studies/pilot/exchange/"


def join(client, study, name="a"):
    (who,) = annotators.invite(study=study, names=[name])
    assert client.get(who.path).url == f"/studies/{study}/label/"
    return who


def post(client, **sent):
    return client.post(URL, sent, "application/json")


def judgment(pair, sense="good", **more):
    return {"pair": pair["id"], "sense": sense, "ease": "sure", "ms": 1840, **more}


@pytest.fixture
def pairs(client, study):
    join(client, study)
    return post(client, want=5).json()["pairs"]


def test_an_answer_is_saved_and_the_hand_is_refilled_oldest_first(client, pairs):
    reply = post(client, judgments=[judgment(pairs[0])], want=5).json()

    assert (reply["saved"], reply["refused"], reply["state"]) == ([pairs[0]["id"]], [], "open")
    assert (reply["done"], reply["remaining"], len(reply["pairs"])) == (1, 99, 5)
    assert reply["pairs"][:4] == pairs[1:]
    assert Judgment.objects.values_list("ms", "sequence", "guidelines", "late").get() == (
        1840,
        1,
        1,
        False,
    )


def test_a_reply_has_the_security_headers_and_is_not_cached(client, pairs):
    reply = post(client, want=5)

    assert "default-src 'none'" in reply["Content-Security-Policy"]
    assert (reply["X-Frame-Options"], reply["X-Content-Type-Options"]) == ("DENY", "nosniff")
    assert reply["Cache-Control"] == "no-store"


def test_annotators_get_words_and_nothing_else(client, pairs):
    assert {key for pair in pairs for key in pair} == {"id", "head", "tail"}


def test_neither_ids_nor_order_follow_the_split_or_the_sample(client, new_study):
    from scipy.stats import spearmanr

    study = new_study(train=400, test=100)
    join(client, study)
    known = study.pairs.in_bulk()

    shown = [known[pair["id"]] for pair in post(client, want=200).json()["pairs"]]

    for secret in (
        [p.split == "test" for p in shown],
        [p.serial for p in shown],
        [p.variables["Rank"] for p in shown],
    ):
        assert abs(spearmanr(secret, range(200)).statistic) < 0.35
        assert abs(spearmanr(secret, [p.id for p in shown]).statistic) < 0.35


def test_the_first_answer_stands_within_a_batch_and_across_requests(client, pairs):
    post(client, judgments=[judgment(pairs[0]), judgment(pairs[0], "bad")])

    reply = post(client, judgments=[judgment(pairs[0], "bad")], want=5).json()

    assert reply["saved"] == [pairs[0]["id"]]
    assert pairs[0] not in reply["pairs"]
    assert Judgment.objects.get().answer == "good"


def test_an_invalid_judgment_blocks_nothing(client, pairs, new_study):
    foreign = {"id": new_study("other").pairs.first().id}
    bad = [
        judgment(pairs[0], "fine"),
        judgment(foreign),
        judgment({"id": 2**70}),
        judgment(pairs[2], ["good"]),
        7,
    ]

    reply = post(client, judgments=[*bad, judgment(pairs[1], ms="soon")]).json()

    assert reply["saved"] == [pairs[1]["id"]]
    assert len(reply["refused"]) == 5
    assert all(refusal["reason"] for refusal in reply["refused"])
    assert Judgment.objects.values_list("pair", "ms").get() == (pairs[1]["id"], None)


def test_answers_go_to_their_keys_owner_and_never_to_whoever_is_signed_in(client, study, pairs):
    first = study.annotators.get()
    join(client, study, "b")

    post(client, judgments=[judgment(pairs[0])], **{"as": first.key})
    refused = post(client, judgments=[judgment(pairs[1])], **{"as": "nobody"})

    assert Judgment.objects.get().annotator == first
    assert refused.status_code == 403
    assert [refusal["pair"] for refusal in refused.json()["refused"]] == [pairs[1]["id"]]


def test_a_key_from_another_study_is_refused(client, study, new_study):
    elsewhere = join(client, new_study("other"))

    assert post(client, want=5, **{"as": elsewhere.key}).status_code == 403
    assert post(client, want=5).status_code == 403


@pytest.mark.parametrize(
    "body",
    [
        "[]",
        "{",
        "[" * 100_000,
        b"\xff",
        {"want": -1},
        {"want": "9"},
        {"judgments": {}},
        {"as": 1},
        {"as": "\0"},
        {"as": "\ud800"},
        {"slips": [1] * (MOST_BATCH + 1)},
    ],
    ids=lambda body: ascii(body)[:20],
)
def test_a_malformed_request_is_explained(client, pairs, body):
    response = client.post(URL, body, "application/json")

    assert response.status_code == 400
    assert response.json()["error"]


def test_the_csrf_token_is_required_and_the_page_sets_it(study):
    strict = Client(enforce_csrf_checks=True)
    join(strict, study)
    assert post(strict, want=1).status_code == 403

    token = strict.get("/studies/pilot/label/").cookies["csrftoken"].value

    assert (
        strict.post(URL, {}, "application/json", headers={"X-CSRFToken": token}).status_code == 200
    )


@pytest.mark.parametrize(("state", "told"), [("paused", "paused"), ("closed", "finished")])
def test_an_answer_after_a_pause_or_closure_is_stored_and_flagged(
    client, study, pairs, state, told
):
    study_settings.set_state(study=study, state=state)

    reply = post(client, judgments=[judgment(pairs[0])], want=5).json()

    assert (reply["state"], reply["pairs"]) == (told, [])
    assert Judgment.objects.get().late


def test_an_annotators_sign_in_lives_beside_a_researchers(signed_in, study):
    join(signed_in, study)
    assert signed_in.get("/studies/pilot/").status_code == 200

    signed_in.post("/sign-out/")

    assert signed_in.get("/studies/pilot/").status_code == 302
    assert signed_in.get("/studies/pilot/label/").status_code == 200
