"""Whatever goes wrong, each answer is stored once, under its annotator, and the page says so."""

import json

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from tests.support.labelling import Typist
from tests.support.processes import wait_until

EXCHANGE = "**/exchange/"


@pytest.fixture
def typist(page, study):
    typist = Typist(page, study)
    typist.type("k")
    typist.expect_all_stored_once()
    return typist


def cut_off(page):
    page.route(EXCHANGE, lambda route: route.abort())


def reconnect(typist):
    typist.page.unroute_all(behavior="wait")
    typist.wait()


def test_the_server_is_killed_in_mid_stream(typist, site):
    typist.type("dfjk")
    site.kill()
    typist.type("kjfd")
    expect(typist.page.locator("#trouble")).to_contain_text("Do not reload")
    waiting = int(typist.page.text_content("#saving").split()[0])
    assert waiting >= len(typist.given) - len(typist.stored()) >= 4

    site.start()
    typist.wait()

    typist.expect_all_stored_once()


def test_a_minute_offline(page, study):
    typist = Typist(page, study)
    typist.pair()
    page.context.set_offline(True)
    for key in "dfjk":
        typist.type(key)
        typist.wait(15)
    typist.expect_status("4 waiting to be saved")
    assert typist.stored() == []

    page.context.set_offline(False)

    typist.expect_all_stored_once()


def test_a_reload_with_answers_waiting(typist):
    cut_off(typist.page)
    typist.type("jjf")
    typist.page.reload()
    typist.expect_status("3 waiting to be saved")

    reconnect(typist)
    typist.type("dk")

    typist.expect_all_stored_once()


def test_a_closed_tab_with_answers_waiting(typist):
    cut_off(typist.page)
    typist.type("jjf")
    typist.page.close()

    typist.open(typist.page.context.new_page())
    typist.type("d")

    typist.expect_all_stored_once()


def test_two_tabs_label_one_at_a_time(typist):
    first, second = typist.page, typist.page.context.new_page()
    on_screen = typist.pair()
    typist.open(second)
    expect(second.get_by_role("button", name="Take over here")).to_be_visible()
    second.keyboard.press("k")

    second.get_by_role("button", name="Take over here").click()
    expect(first.get_by_role("button", name="Take over here")).to_be_visible()
    first.keyboard.press("k")
    assert typist.pair() == on_screen
    typist.type("fj")
    second.close()
    typist.page = first
    typist.type("dd")

    typist.expect_all_stored_once()


def test_an_expired_sign_in_loses_nothing(typist):
    Session.objects.all().delete()
    typist.page.context.clear_cookies()

    typist.type("fjk")

    typist.expect_all_stored_once()


def test_answers_are_sent_even_from_the_signed_out_page(typist):
    cut_off(typist.page)
    typist.type("fj")
    typist.page.context.clear_cookies()
    typist.page.reload()
    typist.expect_status("Answers waiting to be saved: 2.")

    reconnect(typist)

    typist.expect_status("All answers saved.")
    assert typist.stored() == typist.given


def test_a_lost_reply(typist):
    def lose(route):
        route.fetch()
        route.abort()

    typist.page.route(EXCHANGE, lose)
    typist.type("jf")
    expect(typist.page.locator("#trouble")).to_be_visible()
    typist.expect_status("2 waiting to be saved")
    assert len(typist.stored()) > 1

    reconnect(typist)

    typist.expect_all_stored_once()


def test_two_annotators_share_a_browser(typist, study):
    cut_off(typist.page)
    typist.type("jjf")
    typist.page.close()

    second = Typist(typist.page.context.new_page(), study, "second")
    second.type("dd")

    second.expect_all_stored_once()
    wait_until(lambda: typist.stored() == typist.given)


def test_one_invalid_judgment_in_a_batch(typist):
    page = typist.page
    cut_off(page)
    typist.type("jfk")
    page.evaluate("""() => {
        const name = Object.keys(localStorage).find((n) => localStorage[n].includes('"bad"'));
        localStorage[name] = localStorage[name].replace('"bad"', '"so-so"');
    }""")
    head, tail, *_ = typist.given.pop(-2)

    reconnect(typist)

    expect(page.locator("#refusals")).to_contain_text("refused: 1")
    typist.expect_status("")
    assert typist.stored() == typist.given
    with page.expect_download() as download:
        page.get_by_role("button", name="Download them").click()
    refused = json.loads(download.value.path().read_text())
    assert (refused["Head"], refused["Tail"], refused["Sense"]) == (head, tail, "so-so")


def test_finished_is_said_only_when_nothing_waits(page, new_study):
    typist = Typist(page, new_study(train=2, test=0))
    typist.pair()
    cut_off(page)
    typist.type("kd")
    expect(page.get_by_text("Waiting for the server")).to_be_visible()
    expect(page.get_by_text("Finished")).to_be_hidden()

    reconnect(typist)

    expect(page.get_by_text("Finished")).to_be_visible()
    assert typist.stored() == typist.given


def test_a_browser_that_cannot_store_says_so_and_still_saves(page, study):
    page.add_init_script("Storage.prototype.setItem = () => { throw new Error('full') }")
    typist = Typist(page, study)
    typist.pair()
    cut_off(page)
    typist.type("kd")
    expect(page.locator("#trouble")).to_contain_text("Keep this tab open")

    reconnect(typist)

    typist.expect_all_stored_once()
