"""Who gets which pair: overlap, holds, quotas, slips, and the totals behind them."""

import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.db.models import Count

from annotate.models import Annotator, Hold, Judgment
from annotate.services.labelling.group_commit import GroupCommit
from annotate.services.studies import annotators, control_pairs, running_totals, study_settings
from annotate.services.studies.dashboard import dashboard_of
from annotate.services.studies.sampling import extend
from tests.support.totals import assert_totals_are_right
from tests.support.work import Judge


def judgments_a_pair(study):
    return Counter(study.pairs.annotate(n=Count("judgments")).values_list("n", flat=True))


def test_each_pair_goes_to_as_many_annotators_as_the_overlap(new_study):
    study = new_study(overlap=2)

    for name in "abc":
        Judge(study, name).answer_all()

    assert judgments_a_pair(study) == {2: 100}


def test_a_share_gets_the_overlap_and_it_can_be_raised(new_study):
    study = new_study(overlap=2, overlap_share=0.2)
    team = [Judge(study, name) for name in "abc"]
    for judge in team:
        judge.answer_all()
    assert judgments_a_pair(study) == {1: 80, 2: 20}

    study_settings.set_overlap(study=study, overlap=3, overlap_share=1)
    for judge in team:
        judge.answer_all()

    assert judgments_a_pair(study) == {3: 100}


def test_each_annotator_has_an_order_of_their_own(new_study):
    study = new_study(overlap=2)

    first, second = Judge(study, "a").take(100), Judge(study, "b").take(100)

    assert sorted(first) == sorted(second)
    assert sum(a == b for a, b in zip(first, second, strict=True)) < 15


def test_holds_are_reserved_only_while_their_holder_answers(study, later):
    idle = Judge(study, "idle")
    held = idle.take(100)
    later(seconds=40)
    idle.take(100)  # Polling renews nothing.
    assert Hold.objects.filter(reserved=True).count() == 100

    later(seconds=30)
    taken = Judge(study, "eager").take(100)

    assert sorted(taken) == sorted(held)
    assert idle.take(100) == held[:1]


def test_a_late_answer_still_counts_and_its_pair_leaves_the_other_queue(study, later):
    idle, eager = Judge(study, "idle"), Judge(study, "eager")
    held = idle.take(100)
    later(seconds=70)
    eager.take(100)

    assert idle.answer(held[:1])["saved"] == held[:1]
    assert held[0] not in eager.take(100)


def test_someone_who_comes_back_keeps_the_pairs_that_are_still_free(study, later):
    slow = Judge(study, "slow")
    held = slow.take(10)
    later(seconds=600)

    assert slow.take(10) == held
    assert not set(Judge(study, "other").take(60)) & set(held)
    assert [pair["id"] for pair in slow.answer(held[:1], want=9)["pairs"]] == held[1:]
    assert not slow.annotator.holds.filter(reserved=False).exists()


@pytest.mark.parametrize(
    ("people", "pairs", "overlap"), [(12, 500, 1), (3, 60, 2), (7, 8, 1), (5, 3, 2)]
)
def test_everyone_in_a_class_gets_pairs_at_once(new_study, people, pairs, overlap):
    study = new_study(train=pairs, test=0, overlap=overlap)
    team = [Judge(study, f"student{k}") for k in range(people)]

    first = [judge.take() for judge in team]

    assert all(first)
    assert [judge.take()[0] for judge in team] == [held[0] for held in first]
    assert max(Counter(Hold.objects.values_list("pair", flat=True)).values()) <= overlap


def test_those_who_read_the_guide_for_long_still_get_a_pair(new_study, later):
    study = new_study(train=10, test=0)
    reader, quick = Judge(study, "reader"), Judge(study, "quick")
    reader.take(1)
    later(seconds=300)
    quick.answer(reader.take(1), want=60)

    later(seconds=5)
    reply = reader.answer(reader.take(), want=60)

    assert reply["done"] == 1 and len(reply["pairs"]) == 4


def test_a_quota_holds_after_a_lapse_and_when_it_is_lowered(study, later):
    judge = Judge(study, "a", quota=5)
    before = judge.take()
    later(seconds=700)
    Judge(study, "other").take(100)
    annotators.set_quota(annotator=judge.annotator, quota=3)

    reply = judge.answer({*before, *judge.take()}, want=60)

    assert (reply["done"], reply["state"], len(reply["saved"])) == (3, "finished", 3)
    assert all("quota" in refusal["reason"] for refusal in reply["refused"])


def test_a_quota_ends_the_work(study):
    judge = Judge(study, "a", quota=7)

    reply = judge.answer(judge.take(), want=60)

    assert (reply["done"], reply["remaining"], reply["state"]) == (7, 0, "finished")


def test_a_slip_stays_on_record_counts_for_nothing_and_goes_to_another(new_study):
    study = new_study(train=1, test=0)
    clumsy = Judge(study, "clumsy")
    clumsy.answer(pair := clumsy.take())

    for _ in range(2):
        assert clumsy.send(slips=pair, want=5)["state"] == "finished"

    assert Judgment.objects.count() == 1
    assert dashboard_of(study)["total"]["labelled"] == 0
    assert Judge(study, "other").take() == pair


def test_an_exclusion_frees_the_pairs_and_can_be_undone(judged_study, owner):
    who = judged_study.annotators.get()

    annotators.exclude(annotator=who, by=owner, reason="rushed")
    assert dashboard_of(judged_study)["total"]["labelled"] == 0
    assert Judge(judged_study, "b").send(want=5)["remaining"] == 100

    annotators.exclude(annotator=who, by=owner, reason="a mistake", excluded=False)
    assert dashboard_of(judged_study)["total"]["labelled"] == 100
    assert Judge(judged_study, "b").send(want=5)["state"] == "finished"
    assert [e.reason for e in who.exclusions.all()] == ["rushed", "a mistake"]


def test_extending_leaves_the_test_set_alone_and_repeats_no_pair(study):
    test = set(study.pairs.filter(split="test"))

    extend(study=study, train=300)

    assert set(study.pairs.filter(split="test")) == test
    assert len({frozenset(pair) for pair in study.pairs.values_list("head", "tail")}) == 400


def test_practice_comes_first_checks_come_unseen_and_neither_is_a_label(study, command, tmp_path):
    control_pairs.add_control_pair(
        study=study, role="practice", head="cup", tail="mug", answer="good", feedback="Alike."
    )
    for k in range(12):
        control_pairs.add_control_pair(
            study=study,
            role="check",
            head="sky",
            tail=f"fork{k}",
            answer="good" if k < 3 else "bad",
        )
    judge = Judge(study, "a")

    reply = judge.send(want=200)
    practice, *rest = reply["pairs"]
    judge.answer([pair["id"] for pair in reply["pairs"]])

    assert practice["practice"] == {"sense": "good", "feedback": "Alike."}
    assert {key for pair in rest for key in pair} == {"id", "head", "tail"}
    checks = [place for place, pair in enumerate(rest) if pair["head"] == "sky"]
    assert (len(checks), len(rest), reply["remaining"]) == (10, 110, 110)
    assert checks[0] <= 10 and checks[-1] >= 99
    row = dashboard_of(study)["annotators"][0]
    assert row["checks"] == 10 and 1 <= row["checks_right"] <= 3
    for what in ("labels", "judgments"):
        assert command("export", what, "pilot", "--out", tmp_path / "out.tsv")["rows"] == 100


@pytest.mark.parametrize("seed", range(4))
def test_running_totals_match_a_recount_after_any_history(new_study, owner, later, seed):
    rng, study = random.Random(seed), new_study(train=30, test=0, overlap=2, overlap_share=0.7)
    team, ids = (
        [Judge(study, name) for name in "abcd"],
        list(study.pairs.values_list("id", flat=True)),
    )
    for _ in range(80):
        judge, chance = rng.choice(team), rng.random()
        if chance < 0.5:
            before = set(Hold.objects.values_list("id", flat=True))
            hand = judge.take(rng.randrange(8))
            for hold in Hold.objects.exclude(id__in=before):
                valid = hold.pair.judgments.filter(running_totals.FILLS_A_PLACE).count()
                assert valid + hold.pair.holds.filter(reserved=True).count() <= hold.pair.wanted
            judge.answer(hand[: rng.randrange(3)])
        elif chance < 0.65:
            judge.answer(rng.sample(ids, 2))
        elif chance < 0.8:
            judge.send(slips=rng.sample(ids, 4))
        elif chance < 0.87:
            annotators.revoke(annotator=judge.annotator)
            judge.answer(rng.sample(ids, 2))
            judge.annotator.refresh_from_db()
            annotators.restore(annotator=judge.annotator)
        elif chance < 0.92:
            annotators.exclude(
                annotator=judge.annotator, by=owner, reason="r", excluded=rng.random() < 0.4
            )
        elif chance < 0.95:
            overlap, share = rng.randint(1, 3), rng.choice([0.4, 1])
            study_settings.set_overlap(study=study, overlap=overlap, overlap_share=share)
        else:
            later(seconds=40)
        assert_totals_are_right(study)


def in_threads(work, items):
    def run(item):
        try:
            return work(item)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(items)) as threads:
        return [threads.submit(run, item) for item in items]


@pytest.mark.django_db(transaction=True)
def test_annotators_at_once_fill_the_overlap_exactly(new_study):
    study = new_study(overlap=3)

    def work(judge):
        reply = judge.send(want=3)
        while reply["state"] != "finished":
            reply = judge.answer([pair["id"] for pair in reply["pairs"][:1]], want=3)

    for done in in_threads(work, [Judge(study, f"a{k}") for k in range(8)]):
        done.result()

    assert judgments_a_pair(study) == {3: 100}


@pytest.mark.django_db(transaction=True)
def test_one_failure_in_a_shared_transaction_spares_the_others(study):
    def add(number):
        Annotator.objects.create(study=study, name=str(number))
        return 1 / (number % 4)

    def add_all(transaction, study_id, numbers):
        transaction.send()
        return list(map(add, numbers))

    group = GroupCommit(add_all)

    done = in_threads(lambda number: group.answer(study.pk, number), range(16))

    assert [bool(future.exception()) for future in done] == [k % 4 == 0 for k in range(16)]
    assert sorted(int(a.name) for a in study.annotators.all()) == [k for k in range(16) if k % 4]


def test_practice_that_is_added_before_the_first_answer_comes_first(study):
    judge = Judge(study, "a")
    judge.take()
    control_pairs.add_control_pair(
        study=study, role="practice", head="cup", tail="mug", answer="good"
    )

    assert judge.send(want=60)["pairs"][0]["head"] == "cup"


def test_someone_who_is_answering_quickly_hands_pairs_over_themselves(new_study, later):
    study = new_study(train=21, test=0)
    quick, newcomer = Judge(study, "quick"), Judge(study, "newcomer")
    later(seconds=0)
    quick.answer(quick.take()[:1], want=60)

    assert newcomer.take() == []
    assert len(quick.take()) == len(newcomer.take()) == 10
