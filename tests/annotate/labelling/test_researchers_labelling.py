"""A researcher's own labelling belongs to their account, and ends with their access."""

import re

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError
from django.test import Client

from annotate.models import Judgment
from annotate.services.studies import annotators, colleagues
from annotate.services.studies.sampling import sample
from tests.support.work import Judge, text_of

SETTINGS = "/studies/pilot/settings/"


def sign_in(user, client=None):
    (client := client or Client()).force_login(user, "django.contrib.auth.backends.ModelBackend")
    return client


def start_labelling(client):
    return client.post("/studies/pilot/annotators/me/", follow=True).context["annotator"]


def answer(client, who):
    judgment = {"pair": who.study.pairs.first().pk, "sense": "good", "ease": "sure"}
    sent = {"as": who.key, "judgments": [judgment], "want": 5}
    return client.post("/studies/pilot/exchange/", sent, "application/json")


@pytest.fixture
def colleague(study):
    colleagues.add_colleague(study=study, name="second")
    return User.objects.get(username="second")


def test_signing_out_ends_it_and_waiting_answers_are_not_lost(signed_in, study, owner):
    who = start_labelling(signed_in)
    signed_in.post("/sign-out/")

    reply = answer(signed_in, who)

    assert (reply.status_code, reply.json()["refused"]) == (403, [])
    assert signed_in.get("/studies/pilot/label/").status_code == 403
    assert signed_in.get(who.path, follow=True).request["PATH_INFO"] == "/sign-in/"
    assert not Judgment.objects.exists()
    assert answer(sign_in(owner, signed_in), who).json()["saved"]


@pytest.mark.parametrize(
    "ending", [("study", "pilot", "--unshare", "Second"), ("researcher", "second", "--disable")]
)
def test_a_removed_colleague_labels_no_more(colleague, command, ending):
    who = start_labelling(theirs := sign_in(colleague))

    command(*ending)

    assert not answer(theirs, who).json().get("pairs")
    assert not Judgment.objects.filter(revoked=False).exists()
    assert Client().get(who.path).status_code == 404


def test_the_page_says_beforehand_what_a_colleague_keeps(signed_in, colleague, table):
    assert b"still sees" not in signed_in.get(SETTINGS).content
    sample(owner=colleague, name="theirs", table=table, train=5, test=0)

    said = "second still sees the counts toy and the table toy, through the study theirs."
    assert said in signed_in.get(SETTINGS).content.decode()


def test_it_goes_by_the_account_and_not_by_its_name(study, colleague, command):
    namesake = Judge(study, "second").annotator
    own = start_labelling(theirs := sign_in(colleague))
    User.objects.filter(pk=colleague.pk).update(username="renamed")

    assert namesake != own == start_labelling(theirs)
    with pytest.raises(CommandError, match="a researcher"):
        command("invite", "pilot", own.name)


def test_a_lost_link_is_replaced_only_for_an_account_that_was_never_used(signed_in, colleague):
    def new_link(name):
        page = signed_in.post(SETTINGS, {"do": "share", "name": name}, follow=True)
        return re.search(r"/welcome/password/[^<\s]+", page.content.decode())

    assert "New link" in text_of(signed_in.get(SETTINGS))
    assert Client().get(new_link("second")[0]).status_code == 200
    sign_in(colleague)
    assert not new_link("second")


def test_a_link_is_not_given_for_an_account_that_another_researcher_invited(
    signed_in, study, table
):
    other = User.objects.create(username="other")
    elsewhere = sample(owner=other, name="elsewhere", table=table, train=5, test=0)
    assert colleagues.add_colleague(study=elsewhere, name="newcomer")

    assert [colleagues.add_colleague(study=study, name="newcomer") for _ in "12"] == [None, None]


def test_inviting_an_excluded_annotator_says_so(signed_in, study, owner, command):
    annotators.exclude(annotator=Judge(study, "a").annotator, by=owner, reason="rushed")

    page = signed_in.post("/studies/pilot/annotators/", {"do": "invite", "names": "a"}, follow=True)

    assert b"Still excluded" in page.content and b"include them again" in page.content
    assert "Still excluded" in command("invite", "pilot", "a")["warning"]


def test_each_tab_of_a_shared_browser_keeps_its_annotator(client, study):
    first, second = annotators.invite(study=study, names=["a", "b"])
    address = client.get(first.path, follow=True).context["address"]
    client.get(second.path)

    assert client.get(address).context["annotator"] == first
    assert client.get("/studies/pilot/label/").context["annotator"] == second
    assert Client().get(address).status_code == 403
