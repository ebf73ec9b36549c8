"""The page records only what the annotator saw, and says only what the server confirmed."""

import pytest
from playwright.sync_api import expect

from annotate.models import Judgment, Pair, Slip
from annotate.services.studies import annotators, control_pairs, study_settings
from tests.support.labelling import Typist

EXCHANGE = "**/exchange/"


@pytest.fixture
def typist(page, study):
    return Typist(page, study)


def test_a_click_just_after_a_pair_appears_does_nothing(page, study):
    control_pairs.add_control_pair(
        study=study, role="practice", head="cup", tail="mug", answer="good"
    )
    page.clock.install()
    page.goto(annotators.invite(study=study, names=["a"])[0].path)
    expect(page.locator("#head")).to_have_text("cup")
    # Both clicks are made in one script, so that a slow machine cannot come between them.
    double_click = """(first) => {
        for (const selector of [first, "#answers button"]) {
            const click = new MouseEvent("click", {detail: 1, bubbles: true, cancelable: true});
            document.querySelector(selector).dispatchEvent(click);
        }
    }"""

    for first in ("#guide button", "#answers button", "#go-on", "#answers button"):
        page.clock.run_for(350)
        page.evaluate(double_click, first)

    expect(page.locator("#count")).to_have_text("1 of 100")
    expect(page.locator("#saving")).to_have_text("All saved")
    assert Judgment.objects.count() == 2


def test_one_link_on_two_devices(typist, new_context, study):
    shown = typist.pair()
    phone = Typist(new_context().new_page(), study)
    assert phone.pair() == shown
    phone.type("k")
    phone.expect_status("All saved")
    typist.wait()
    expect(typist.page.locator("#pair")).not_to_have_text(" ".join(shown), timeout=10_000)

    typist.page.context.set_offline(True)
    typist.wait(0.35)
    phone.type("k")
    phone.expect_status("All saved")
    typist.type("d")
    typist.page.context.set_offline(False)

    expect(typist.page.get_by_text("An answer was not kept")).to_be_visible()
    typist.expect_status("")
    assert phone.stored() == phone.given


def test_a_reloaded_tab_stays_with_its_annotator_and_can_still_mark_a_slip(typist, study):
    typist.type("k")
    Typist(typist.page.context.new_page(), study, "second").pair()

    typist.page.reload()
    typist.pair()
    typist.page.route(EXCHANGE, lambda route: route.abort())
    typist.page.keyboard.press("Backspace")
    typist.type("dd")
    typist.page.unroute(EXCHANGE)
    typist.wait()

    typist.expect_all_stored_once()
    expect(typist.page.get_by_text("Marked. It will not count.")).to_have_count(0)
    assert Slip.objects.get().judgment.sequence == 1


def test_refused_answers_are_one_annotators_and_can_be_imported_and_cleared(
    typist, study, command, tmp_path
):
    page, who = typist.page, typist.annotator
    typist.pair()
    page.route(EXCHANGE, lambda route: route.abort())
    typist.type("kd")
    page.keyboard.press("Backspace")
    annotators.revoke(annotator=who)
    who.refresh_from_db()
    annotators.restore(annotator=who)
    page.unroute(EXCHANGE)
    typist.wait()

    expect(page.get_by_text("This link no longer works")).to_be_visible()
    expect(page.locator("#slipped")).to_have_text("The server refused to mark that answer.")
    other = Typist(page.context.new_page(), study, "second")
    other.expect_status("All saved")
    expect(other.page.locator("#refusals")).to_be_hidden()

    typist.open(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download them").click()
    download.value.save_as(file := tmp_path / download.value.suggested_filename)
    command("import_labels", "pilot", file)
    assert sorted(typist.stored()) == sorted(typist.given) and Slip.objects.count() == 1
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Clear").click()
    typist.expect_status("All saved")


def test_a_consent_text_that_is_added_later_is_shown_at_once(typist, study):
    typist.pair()
    typist.page.route(EXCHANGE, lambda route: route.abort())
    typist.type("k")
    study_settings.set_consent(study=study, text="You may stop at any time.")
    typist.page.unroute(EXCHANGE)
    typist.wait()

    expect(typist.page.get_by_text("You may stop at any time.")).to_be_visible(timeout=10_000)
    assert typist.stored() == []
    typist.page.get_by_role("button", name="I agree").click()
    typist.expect_all_stored_once()


def test_a_revocation_and_a_deletion_are_called_what_they_are(typist, study, command):
    typist.pair()
    annotators.revoke(annotator=typist.annotator)
    typist.wait()
    expect(typist.page.get_by_text("Your invitation has been withdrawn")).to_be_visible()

    command("delete", "study", "pilot", "--yes")
    typist.page.evaluate("dispatchEvent(new Event('focus'))")
    expect(typist.page.get_by_text("The study has been deleted")).to_be_visible()


def test_a_researchers_open_page_stops_when_they_sign_out(researcher_page, study):
    page, other_tab = researcher_page, researcher_page.context.new_page()
    page.clock.install()
    page.goto("/studies/pilot/")
    page.get_by_role("button", name="Label pairs yourself").click()
    expect(page.locator("#head")).not_to_be_empty()

    other_tab.goto("/")
    other_tab.get_by_role("button", name="Sign out").click()
    expect(other_tab.get_by_role("button", name="Sign in")).to_be_visible()
    page.clock.run_for(3000)

    expect(page.get_by_text("You have signed out")).to_be_visible(timeout=10_000)
    page.keyboard.press("k")
    assert not Judgment.objects.exists()


def test_an_older_browser_works_or_says_that_it_is_too_old(page, study):
    page.add_init_script("delete AbortSignal.timeout")
    typist = Typist(page, study)
    typist.type("k")
    typist.expect_all_stored_once()

    page.route("**/label.js", lambda route: route.fulfill(body="", content_type="text/javascript"))
    page.reload()
    page.evaluate("document.getAnimations().forEach((delay) => delay.finish())")
    expect(page.get_by_text("the browser is too old")).to_be_visible()


def test_the_number_pad_answers_only_with_digits(typist):
    typist.pair()
    for key in ("ArrowDown", "2"):
        event = f"new KeyboardEvent('keydown', {{code: 'Numpad2', key: '{key}'}})"
        typist.page.evaluate(f"dispatchEvent({event})")

    typist.expect_status("All saved")
    assert Judgment.objects.count() == 1


def test_a_phone_shows_whole_words_and_whole_buttons(new_context, study):
    Pair.objects.update(head="Kraftfahrzeughaftpflicht", tail="Versicherungsnehmer")
    page = new_context(has_touch=True, is_mobile=True).new_page()
    typist = Typist(page, study)
    lines = """(span) => {
        const range = document.createRange();
        range.selectNodeContents(span);
        return range.getClientRects().length;
    }"""

    for width, height in [(360, 640), (740, 340)]:
        page.set_viewport_size({"width": width, "height": height})
        page.reload()
        typist.pair()
        assert [page.locator(word).evaluate(lines) for word in ("#head", "#tail")] == [1, 1]
        expect(page.locator("#answers")).to_be_in_viewport(ratio=1)
    page.get_by_role("button", name="Guide").tap()
    assert "Backspace" not in page.inner_text("#guide")
