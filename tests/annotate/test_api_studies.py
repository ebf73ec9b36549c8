"""A script makes a study, fills it, and looks words up."""

from itertools import permutations

import pytest

import simcore
from annotate.limits import MOST_API_ITEMS
from annotate.models import Job, Judgment, Pair, Study
from annotate.services.accounts import researcher_named
from annotate.services.studies.colleagues import add_colleague
from annotate.services.tables import save_table
from annotate.services.vectors import save_vectors
from simcore.progress import silent
from tests.support.scripts import Script
from tests.support.work import Judge

OWN_QUESTION = {
    "prompt": "Σημαίνουν το ίδιο;",
    "answers": [{"value": "ναι", "good": True}, {"value": "όχι"}],
}
WORDS = ["km/h", "и/или", "猫", "a b?#%2F", "é", "NA", "007"]
PAIR = {"head": "w001", "tail": "w031"}


@pytest.fixture
def script(owner):
    return Script.of(owner)


@pytest.fixture
def empty(script):
    script.send("/api/studies", {"name": "new"})
    return Study.objects.get(name="new")


def judged(head, answer="good", **more):
    return {"head": head, "tail": "x", "annotator": "first", "answer": answer, **more}


def test_a_sample_is_the_one_that_the_command_draws(script, table, owner, toy_table, command):
    save_table(owner, "other", None, simcore.rank(toy_table.counts, top=9), silent)
    sizes = {"train": 20, "test": 5, "seed": 4, "overlap": 2}
    flags = [part for name, value in sizes.items() for part in (f"--{name}", value)]
    command("sample", "theirs", "--table", "toy,other", "--question", "relation", *flags)
    body = {"name": "ours", "others": ["other"], "question": "relation", **sizes}

    assert script.finish("/api/tables/toy/sample", body)["state"] == "done"

    ours, theirs = (Study.objects.get(name=name) for name in ("ours", "theirs"))
    assert (ours.recipe, ours.question, ours.overlap) == (theirs.recipe, theirs.question, 2)
    files = {script.get(f"/api/studies/{s}/export/pairs.tsv").getvalue() for s in (ours, theirs)}
    assert len(files) == 1
    assert "already exists" in script.send("/api/tables/toy/sample", body).json()["detail"]


@pytest.mark.parametrize("pairs", [[], [PAIR]])
def test_a_study_is_made_with_a_question_of_its_own(script, table, signed_in, pairs):
    body = {"name": "ελληνικά", "table": "toy", "question": OWN_QUESTION, "overlap": 2}

    made = script.send("/api/studies", body | {"pairs": pairs})

    shown = made.json()
    assert (made.status_code, shown["pairs"], shown["table"]) == (201, len(pairs), "toy")
    assert shown["question"]["prompt"] == OWN_QUESTION["prompt"]
    assert script.send("/api/studies", body).status_code == 400
    copy = script.send("/api/studies", {"name": "copy", "question": shown["question"]})
    assert copy.json()["question"] == shown["question"]
    for page in ("", "pairs/", "agreement/", "precision/", "thesaurus/", "export/"):
        assert signed_in.get(f"/studies/ελληνικά/{page}").status_code == 200

    added = script.send("/api/studies/ελληνικά/pairs", {"pairs": [PAIR]}).json()
    assert (added["pairs"], added["without_variables"]) == (1 - len(pairs), 0)
    study = Study.objects.get(name="ελληνικά")
    assert [len(Judge(study, name).take()) for name in "abc"][:2] == [1, 1]
    answer = {"judgments": [PAIR | {"annotator": "d", "answer": "ναι"}]}
    assert script.send("/api/studies/ελληνικά/judgments", answer).json()["judgments"] == 1


def test_judgments_are_stored_once_however_often_they_are_sent(script, empty):
    judgments = [judged(word, ease="sure", ms=900) for word in WORDS]
    judgments += [
        {
            "Head": "b",
            "Tail": "x",
            "Annotator": "first",
            "Sense": False,
            "variables": {"Sim": 1.125},
        },
        judged("c", "skip"),
        {"head": "d", "tail": "x", "answer": 1},
    ]

    first, again = (
        script.send("/api/studies/new/judgments", {"judgments": judgments}).json() for _ in "12"
    )

    assert (first["pairs"], first["judgments"], first["labels"]) == (10, 9, 1)
    assert (again["pairs"], again["judgments"], again["labels"]) == (0, 0, 0)
    stored = dict(Judgment.objects.values_list("pair__head", "answer"))
    assert stored == dict.fromkeys(WORDS, "good") | {"b": "bad", "c": ""}
    assert empty.pairs.get(head="b").variables == {"Sim": 1.125}
    assert not script.get("/api/studies/new").json()["model_labelled"]


def test_a_models_judgments_are_marked(script, empty):
    script.send("/api/studies/new/judgments", {"judgments": [judged("a")], "kind": "model"})

    assert script.get("/api/studies/new").json()["model_labelled"]
    as_person = {"judgments": [judged("b", kind="person")]}
    assert "of the kind" in script.send("/api/studies/new/judgments", as_person).json()["detail"]


@pytest.mark.parametrize(
    ("wrong", "status", "cause"),
    [
        (judged("c", "fine"), 400, "judgments[1]: Sense is “fine”"),
        (judged("a", "bad"), 400, "judgments[1]: the study already has another answer"),
        (judged("b", "bad"), 400, "judgments[1]: “b” and “x” have another answer above"),
        (judged("x"), 400, "judgments[1]: “x” is paired with itself"),
        (judged("c\nd"), 400, "judgments[1]: Head"),
        (judged("c", anotator="second"), 422, "judgments[1].anotator"),
        (judged("c", annotator="a\0"), 422, "judgments[1].annotator"),
        (judged("c", Answer="bad"), 422, "judgments[1]: "),
        (judged("c", variables={"second": 1}), 422, "judgments[1].variables"),
        (judged("\ud800"), 422, "judgments[1].head"),
        (judged(7), 422, "judgments[1].head"),
        (PAIR, 422, "judgments[1].answer"),
    ],
)
def test_one_wrong_judgment_is_named_and_none_is_stored(script, empty, wrong, status, cause):
    script.send("/api/studies/new/judgments", {"judgments": [judged("a")]})

    reply = script.send("/api/studies/new/judgments", {"judgments": [judged("b"), wrong]})

    assert reply.status_code == status
    assert cause in reply.json()["detail"]
    assert (Pair.objects.count(), Judgment.objects.count()) == (1, 1)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"name": "a/b"}, "cannot be a name"),
        ({"question": "pyproject.toml"}, "Choose from sense"),
        ({"question": {"prompt": "Well?"}}, "question: The key answers is missing"),
        ({"question": {"\ud800": 1}}, "question"),
        ({"pairs": [PAIR, {"head": "a", "tail": "a"}]}, "pairs[1]: "),
        ({"pairs": [PAIR] * (MOST_API_ITEMS + 1)}, "at most 10000"),
        ({"table": "a\0"}, "table"),
        ({"overlap": 0}, "overlap"),
    ],
)
def test_a_refused_study_leaves_nothing_behind(script, body, cause):
    assert cause in script.send("/api/studies", {"name": "new"} | body).json()["detail"]
    assert not Study.objects.exists()


def test_an_invitation_leads_to_the_labelling_page_and_stays_the_same(script, study, client):
    body = {"names": ["first", "第二"], "quota": 5}

    invited, again = (script.send("/api/studies/pilot/invitations", body).json() for _ in "12")

    assert invited == again
    assert list(study.annotators.values_list("name", "quota")) == [("first", 5), ("第二", 5)]
    assert client.get(invited["invitations"][1]["url"]).url.startswith("/studies/pilot/label/")


def test_a_word_in_any_script_has_the_commands_neighbours(script, owner, command, tmp_path):
    vectors = simcore.Vectors([[1, k] for k in range(len(WORDS))], WORDS)
    save_vectors(owner, "odd", vectors, None, silent)
    rows = "".join(f"{head}\t{tail}\t0.5\n" for head, tail in permutations(WORDS, 2))
    (tmp_path / "odd.tsv").write_text(f"Head\tTail\tSim\n{rows}", "utf-8")
    save_table(owner, "odd", None, simcore.read_table(tmp_path / "odd.tsv"), silent)

    for word in WORDS:
        found = script.get("/api/tables/odd/neighbours", {"word": word}).json()
        assert found["tails"] and found == command("neighbours", "odd", word)
    assert "km/h" in script.get("/api/tables/odd/neighbours?word=km/j").json()["detail"]
    assert [one["name"] for one in script.get("/api/vectors").json()] == ["odd"]


@pytest.mark.parametrize("who", ["colleague", "outsider"])
def test_nobody_reaches_a_table_that_is_not_shared_with_them(study, owner, toy_table, who):
    save_table(owner, "secret", None, toy_table, silent)
    save_vectors(owner, "secret", simcore.Vectors([[1], [2]], ["a", "b"]), None, silent)
    add_colleague(study=study, name="colleague")
    user = researcher_named(who)[0]
    script = Script.of(user)
    save_table(user, "own", None, toy_table, silent)
    script.send("/api/studies", {"name": "own"})

    replies = [
        script.get("/api/tables/secret/neighbours?word=w001"),
        script.send("/api/tables/secret/sample", {"name": "new"}),
        script.send("/api/tables/own/sample", {"name": "new", "others": ["secret"]}),
        script.send("/api/studies", {"name": "new", "table": "secret"}),
        script.send("/api/studies/own/pairs", {"pairs": [PAIR], "table": "secret"}),
        script.send("/api/studies/own/judgments", {"judgments": [judged("a")], "table": "secret"}),
        script.send("/api/studies/own/retrain", {"vectors": ["secret"]}),
    ]

    assert [reply.status_code for reply in replies] == [404] * len(replies)
    assert script.get("/api/vectors").json() == []
    assert script.send("/api/studies", {"name": "pilot", "pairs": [PAIR]}).status_code == 400
    assert not Job.objects.exists()
    assert (Study.objects.count(), Pair.objects.count()) == (2, 100)
