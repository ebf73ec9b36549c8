"""Exchanges that are answered together keep every rule, and cost no more statements than one."""

import random
from collections import Counter

import pytest
from django.db import connection

from annotate.models import Hold, Judgment, Pair, Slip, Study
from annotate.models.studies import HIDDEN
from annotate.services.labelling.exchange import answer_all, request_of
from annotate.services.labelling.statements import Transaction, exchange_transaction
from annotate.services.studies import control_pairs
from tests.support.totals import assert_totals_are_right
from tests.support.work import Judge


def request(judge, answered=(), slips=(), want=5, sense="good"):
    judgments = [{"pair": pair, "sense": sense, "ease": "sure"} for pair in answered]
    return request_of(judge.annotator.study_id, judge.annotator.key, judgments, slips, want)


def together(study, requests):
    with exchange_transaction(study.pk) as transaction:
        return answer_all(transaction, study.pk, requests)


def ids(reply):
    return [pair["id"] for pair in reply["pairs"]]


def test_an_answer_that_is_sent_twice_at_once_is_stored_once(study):
    judge = Judge(study, "a")
    pair = judge.take(5)[:1]

    first, second = together(study, [request(judge, pair), request(judge, pair, sense="bad")])

    assert (first["saved"], first["repeated"], second["repeated"]) == (pair, [], pair)
    assert ids(first) == ids(second) and Judgment.objects.get().answer == "good"
    assert_totals_are_right(study)


def test_a_quota_holds_across_the_requests_of_a_batch(study):
    judge, pairs = Judge(study, "a", quota=3), study.pairs.values_list("id", flat=True)

    replies = together(study, [request(judge, pairs[:2]), request(judge, pairs[2:4])])

    assert [len(reply["saved"]) for reply in replies] == [2, 1]
    assert Judgment.objects.count() == 3


def test_an_answer_and_its_slip_may_come_in_one_batch(new_study):
    study = new_study(train=1, test=0)
    clumsy, other = Judge(study, "clumsy"), Judge(study, "other")
    pair = clumsy.take()

    _, marked, offered = together(
        study, [request(clumsy, pair), request(clumsy, slips=pair), request(other)]
    )

    assert marked["slipped"] == ids(offered) == pair and Slip.objects.count() == 1
    assert_totals_are_right(study)


def test_a_replaced_key_in_a_batch_gets_nothing_and_hinders_nobody(study):
    old, judge = Judge(study, "old"), Judge(study, "a")
    answering = request(old, old.take(1))
    study.annotators.filter(name="old").update(key="new")

    refused, reply = together(study, [answering, request(judge)])

    assert refused is None and len(reply["pairs"]) == 5 and not Judgment.objects.exists()


def test_a_study_that_is_being_deleted_takes_no_answers(study):
    judge = Judge(study, "a")
    pairs = judge.take(1)
    Study.objects.update(name=f"{HIDDEN}pilot")

    assert judge.answer(pairs) is None and not Judgment.objects.exists()


@pytest.mark.parametrize("seed", range(3))
def test_batches_keep_the_totals_and_promise_no_place_twice(new_study, later, seed):
    rng, study = random.Random(seed), new_study(train=60, test=0, overlap=2, overlap_share=0.7)
    for k in range(3):
        control_pairs.add_control_pair(
            study=study, role="check", head="sky", tail=f"fork{k}", answer="bad"
        )
    hands = {Judge(study, name): [] for name in "abcde"}
    every_pair, saved = list(study.pairs.values_list("id", flat=True)), set()

    for _ in range(20):
        team = rng.choices(list(hands), k=4)
        requests = [
            request(
                judge,
                hands[judge][: rng.randrange(3)] + rng.sample(every_pair, rng.random() < 0.2),
                slips=rng.sample(every_pair, 3),
                want=rng.randrange(2, 9),
            )
            for judge in team
        ]
        before = set(Hold.objects.values_list("pair", "annotator"))
        for judge, reply in zip(team, together(study, requests), strict=True):
            hands[judge] = ids(reply)
            saved |= {(pair, judge.annotator.pk) for pair in reply["saved"]}

        assert set(Judgment.objects.values_list("pair", "annotator")) == saved
        held = set(Hold.objects.values_list("pair", "annotator"))
        assert not held & saved
        assert hands[team[-1]] == [h.pair_id for h in team[-1].annotator.holds.order_by("id")]
        answered = {judgment["pair"] for r in requests for judgment in r.judgments}
        newly_held = {pair for pair, _ in held - before} - answered
        assert all(p.held <= p.missing for p in study.sampled_pairs.filter(pk__in=newly_held))
        assert_totals_are_right(study)
        later(seconds=rng.choice([1, 5, 40]))


def test_a_batch_of_eight_takes_as_many_statements_as_one_exchange(new_study, monkeypatch):
    study = new_study(train=2000, test=0)
    hands = {judge: judge.take(5) for judge in [Judge(study, f"a{k}") for k in range(9)]}
    requests = [request(judge, hand[:1]) for judge, hand in hands.items()]
    sent, send = Counter(), Transaction.send

    def counted(self):
        sent.update(statements=len(self._unsent), messages=bool(self._unsent))
        send(self)

    monkeypatch.setattr(Transaction, "send", counted)
    monkeypatch.setattr(random, "uniform", lambda *_: 0.5)  # All then draw from the same pairs.
    for batch in (requests[:1], requests[1:]):
        sent.clear()
        assert all(len(reply["pairs"]) == 5 for reply in together(study, batch))
        assert sent["statements"] <= 13 and sent["messages"] == 2
    assert_totals_are_right(study)


def test_the_pairs_with_the_lowest_ids_are_completed_first(new_study, monkeypatch):
    monkeypatch.setattr("annotate.services.labelling.drawing.WINDOW", 32)
    study = new_study(train=1000, test=0)
    judge = Judge(study, "a")

    hand = judge.take(1)
    for _ in range(250):
        hand = ids(judge.answer(hand, want=1))

    missing = list(Pair.objects.order_by("id").values_list("missing", flat=True))
    assert sum(missing[:150]) <= 5 and all(missing[350:])


@pytest.mark.django_db(transaction=True)
def test_the_exchange_goes_on_after_the_database_has_dropped_its_connection(study):
    judge = Judge(study, "a")
    hand = judge.take(2)
    if connection.vendor == "postgresql":
        with pytest.raises(Exception, match="terminating connection"):
            connection.connection.execute("SELECT pg_terminate_backend(pg_backend_pid())")
    else:
        connection.close()

    assert judge.answer(hand)["saved"] == hand


@pytest.mark.django_db(transaction=True)
def test_a_batch_that_fails_after_it_has_written_leaves_nothing(study):
    judge = Judge(study, "a")
    answering = request(judge, judge.take(2))

    with pytest.raises(MemoryError), exchange_transaction(study.pk) as transaction:
        answer_all(transaction, study.pk, [answering])
        transaction.send()
        assert Judgment.objects.count() == 2
        raise MemoryError

    assert not Judgment.objects.exists()
    assert_totals_are_right(study)
