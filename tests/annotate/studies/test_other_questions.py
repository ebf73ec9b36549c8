"""The exchange, the dashboard, rulings and the Pairs tab, with questions other than Sense."""

import pytest

from annotate.services.studies import control_pairs, running_totals
from annotate.services.studies.dashboard import dashboard_of, disputes_of
from simcore.studies.questions import RELATION, SIMILARITY
from tests.support.work import Judge, text_of, topic_of


@pytest.fixture
def asking(new_study):
    def new(question, **options):
        study = new_study(**options)
        study.question = question
        study.save(update_fields=["question_data"])
        return study, list(study.pairs.order_by("serial").values_list("id", flat=True))

    return new


def say(judge, answers):
    return judge.send([{"pair": pair, "answer": answer} for pair, answer in answers.items()])


def test_only_the_questions_answers_are_taken(asking):
    study, pairs = asking(SIMILARITY)
    sent = [{"answer": "3"}, {"answer": 0}, {"answer": "7"}, {"sense": "good", "ease": "sure"}]
    sent += [{"answer": True}, {"answer": ["3"]}, {"skip": "yes"}]

    reply = Judge(study, "a").send([{"pair": p, **s} for p, s in zip(pairs, sent, strict=False)])

    assert (reply["saved"], len(reply["refused"])) == (pairs[:2], 5)


def test_a_skipped_pair_goes_to_someone_else_and_is_listed(asking, signed_in):
    study, pairs = asking(RELATION, train=3, test=0)
    first, second = Judge(study, "a", quota=2), Judge(study, "b")

    reply = first.send(
        [{"pair": pair, "skip": True} for pair in pairs[:2]], slips=pairs[:1], want=9
    )
    second.send([{"pair": pairs[1], "skip": True}])

    assert (reply["done"], reply["remaining"]) == (0, 1)
    assert [pair["id"] for pair in reply["pairs"]] == pairs[2:]
    assert pairs[0] in second.take()
    board = dashboard_of(study)
    assert (board.skipped, board.given, board.gathered["judged"]) == (2, 0, 0)
    listed = signed_in.get("/studies/pilot/pairs/?status=skipped").context["page"]
    assert [pair["pair"] for pair in listed] == [pairs[1], pairs[0]]
    totals = list(study.annotators.values_list("answers", "done", "done_open"))
    running_totals.recount(study)
    assert list(study.annotators.values_list("answers", "done", "done_open")) == totals


def test_a_tie_between_two_good_answers_waits_for_a_ruling(asking, signed_in):
    study, (tied, *_) = asking(RELATION, overlap=2)
    say(Judge(study, "a"), {tied: "synonym"})
    say(Judge(study, "b"), {tied: "sibling"})
    assert list(disputes_of(study)["pair"]) == [tied]
    assert 'value="narrower"' in text_of(signed_in.get("/studies/pilot/adjudicate/"))

    assert (
        signed_in.post(f"/studies/pilot/adjudicate/{tied}/", {"answer": "good"}).status_code == 400
    )
    signed_in.post(f"/studies/pilot/adjudicate/{tied}/", {"answer": "antonym"})

    board = dashboard_of(study)
    assert (board.answers["antonym"], board.labels["bad"]["unknown"]) == (1, 1)


def test_on_a_scale_a_check_pair_allows_one_step_either_way(asking):
    study, _ = asking(SIMILARITY)
    for tail in "xyz":
        control_pairs.add_control_pair(study=study, role="check", head="cup", tail=tail, answer="5")
    checks = study.pairs.filter(role="check").values_list("id", flat=True)

    say(Judge(study, "a"), dict(zip(checks, "346", strict=True)))

    (row,) = dashboard_of(study).annotators
    assert (row.checks_right, row.checks) == (2, 3)


def test_a_scale_study_has_agreement_and_a_run(asking, command, signed_in):
    study, _ = asking(SIMILARITY, overlap=2)
    alike = {p.pk: topic_of(p.head) == topic_of(p.tail) for p in study.pairs.all()}
    for name, (high, low) in {"a": "61", "b": "50"}.items():
        say(Judge(study, name), {pair: high if same else low for pair, same in alike.items()})

    found = command("agreement", "pilot")
    run = command("retrain", "pilot")

    assert found["answer"]["level"] == "interval"
    assert 0.8 < found["answer"]["alpha"] < found["sense"]["alpha"] == 1
    assert "Weighted κ" in command("agreement", "pilot", text=True)
    assert "Which answers are confused" in text_of(signed_in.get("/studies/pilot/agreement/"))
    assert run["models"]["rank/all"]["test"]["all"]["n"] == 20


def test_the_pairs_tab_searches_and_filters(judged_study, signed_in):
    pairs = list(judged_study.pairs.order_by("serial"))

    def found(**query):
        page = signed_in.get("/studies/pilot/pairs/", query).context["page"]
        return page.paginator.count, [pair["pair"] for pair in page]

    word = pairs[0].head
    assert found(page=2) == (100, [pair.pk for pair in pairs[25:50]])
    assert found(words=word.upper())[1] == [p.pk for p in pairs if word in (p.head, p.tail)]
    bad_tests = [p.pk for p in pairs if p.split == "test" and topic_of(p.head) != topic_of(p.tail)]
    assert found(split="test", answer="bad")[1] == bad_tests
    assert found(status="unlabelled") == found(words="(") == found(split="nonsense") == (0, [])
    assert "<bdi>first</bdi>" in text_of(signed_in.get("/studies/pilot/pairs/"))
