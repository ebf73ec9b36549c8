"""Signing in, passwords, and keeping links to their owners."""

import logging
from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.db.models import F
from django.test import Client

from annotate.server.logs import WithoutSecrets
from annotate.services import tokens
from annotate.services.studies.annotators import invite

PASSWORD, NEW = "a quiet apple tree", "a louder pear tree"


def choose(path, password, name="lab"):
    form = {"username": name, "new_password1": password, "new_password2": password}
    return Client().post(path, form)


def sign_in(password, name="lab", address="127.0.0.1", to=""):
    browser = Client(REMOTE_ADDR=address)
    return browser.post(f"/sign-in/?next={to}", {"username": name, "password": password})


def is_signed_in(response):
    return response.client.get("/").status_code == 200


@pytest.fixture
def account(command):
    return choose(command("researcher", "lab")["path"], PASSWORD)


def test_a_link_sets_a_password_once(command):
    path = command("researcher", "lab")["path"]

    assert choose(path, "password1").status_code == 400
    assert not is_signed_in(Client().get(path.replace("/password/", "/demo/")))
    assert is_signed_in(choose(path, PASSWORD))
    assert choose(path, NEW).status_code == 404
    assert is_signed_in(sign_in(PASSWORD))


def test_five_failures_make_one_name_at_one_address_wait_ten_minutes(account, command):
    choose(command("researcher", "other")["path"], NEW, "other")

    statuses = [sign_in(f"guess {k}").status_code for k in range(5)]

    assert statuses == [200, 200, 200, 200, 429]
    assert "Too many attempts" in sign_in(PASSWORD).text
    assert is_signed_in(sign_in(NEW, "other"))
    assert is_signed_in(sign_in(PASSWORD, address="127.0.0.2"))
    assert not is_signed_in(sign_in(PASSWORD))
    assert "guess" not in str(list(AccessAttempt.objects.values()))
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=11))
    assert is_signed_in(sign_in(PASSWORD))


def test_one_address_cannot_try_names_without_end(account):
    statuses = [sign_in("guess", f"name{k}").status_code for k in range(31)]

    assert statuses == [200] * 30 + [429]
    assert is_signed_in(account)
    assert is_signed_in(sign_in(PASSWORD, address="127.0.0.2"))
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=11))
    assert is_signed_in(sign_in(PASSWORD))


def test_an_ipv6_network_counts_as_one_address(account):
    for k in range(5):
        sign_in("guess", address=f"2001:db8::{k}")

    assert sign_in(PASSWORD, address="2001:db8::ff").status_code == 429


@pytest.mark.parametrize("name", ["a\0b", "x" * 5000, ""])
def test_a_senseless_name_is_refused(account, name):
    assert sign_in(PASSWORD, name).status_code in (200, 400)


def test_signing_in_leads_only_to_this_site(account):
    assert sign_in(PASSWORD, to="/account/").url == "/account/"
    assert sign_in(PASSWORD, to="//example.org/").url == "/"


def test_the_command_resets_a_password_lifts_a_wait_and_signs_others_out(account, command):
    for _ in range(5):
        sign_in("forgotten")

    choose(command("researcher", "LAB")["path"], NEW)

    assert not is_signed_in(account)
    assert not is_signed_in(sign_in(PASSWORD))
    assert is_signed_in(sign_in(NEW))


def test_a_change_of_password_needs_the_old_one_and_signs_other_browsers_out(account):
    other = sign_in(PASSWORD)
    form = {"do": "password", "new_password1": NEW, "new_password2": NEW}

    assert account.client.post("/account/", form | {"old_password": "wrong"}).status_code == 400
    assert is_signed_in(account.client.post("/account/", form | {"old_password": PASSWORD}))
    assert not is_signed_in(other)
    assert is_signed_in(sign_in(NEW))


def test_a_disabled_researcher_loses_every_way_in(account, command):
    path, token = command("researcher", "lab")["path"], command("token", "make", "x")["token"]

    command("researcher", "lab", "--disable")

    assert not is_signed_in(account)
    assert not is_signed_in(sign_in(PASSWORD))
    assert choose(path, NEW).status_code == 404
    assert tokens.owner_of(token) is None


def test_links_and_tokens_stay_out_of_logs_and_referrers(client, study, command, caplog):
    (annotator,) = invite(study=study, names=["first"])
    links = [
        annotator.path,
        command("study", "pilot", "--crowd", "open")["crowd_path"],
        command("researcher", "lab")["path"],
    ]
    token = command("token", "make", "x")["token"]
    caplog.handler.setFormatter(WithoutSecrets())
    caplog.set_level(logging.INFO)

    for link in links:
        assert client.get(link).headers["Referrer-Policy"] == "strict-origin"
        # As mail programs mangle them.
        for mangled in (f"{link}.", f"{link[:-1]})", f"/{link}", link.replace("/", "/ ", 2)):
            assert client.get(mangled, follow=True).status_code == 404
        assert Client(enforce_csrf_checks=True).post(link).status_code == 403
    client.get(f"/api/{token}")

    assert caplog.text.count("Not Found") == 13
    for secret in (*(link.split("/")[-2] for link in links), token):
        assert len(secret) >= 32
        assert secret[-16:] not in caplog.text


def test_a_reset_ends_the_tokens_but_a_first_password_does_not(command):
    path = command("researcher", "lab")["path"]
    secret = command("token", "make", "script")["token"]
    choose(path, PASSWORD)
    assert tokens.owner_of(secret)

    choose(command("researcher", "lab")["path"], NEW)

    assert not tokens.owner_of(secret)


def test_a_change_of_password_lists_the_tokens_and_offers_to_end_them(account, command):
    secret = command("token", "make", "script")["token"]
    form = {"do": "password", "old_password": PASSWORD, "new_password1": NEW, "new_password2": NEW}

    page = account.client.post("/account/", form, follow=True).text

    assert "still work: script" in page and 'value="revoke_all"' in page
    assert tokens.owner_of(secret)
    account.client.post("/account/", {"do": "revoke_all"})
    assert not tokens.owner_of(secret)


def test_signing_in_after_a_second_click_on_sign_out_leads_home(account):
    assert sign_in(PASSWORD, to="/sign-out/").url == "/"
