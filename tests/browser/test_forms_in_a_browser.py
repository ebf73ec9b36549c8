"""A hurried researcher: double clicks, Back, two forms at once, and two tabs."""

from playwright.sync_api import expect

from annotate.models import Study
from tests.browser.test_accessibility import faults_of

GUIDE, SETTINGS = "/studies/pilot/guide/", "/studies/pilot/settings/"


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).click()


def test_text_in_one_form_survives_saving_the_others(researcher_page, study):
    page = researcher_page
    page.goto(GUIDE)
    consent = page.get_by_label("Consent text")
    consent.fill("Typed,\nbut not saved")
    page.get_by_label("Your additions").fill("Be quick.")

    press(page, "Save the guidelines")
    expect(consent).to_have_value("Typed,\nbut not saved")
    page.get_by_label("Head", exact=True).fill("apple")
    page.get_by_label("Tail", exact=True).fill("pear")
    page.get_by_role("button", name="Add", exact=True).click()  # This form is sent as an upload.

    expect(page.get_by_role("button", name="Remove apple and pear")).to_be_visible()
    expect(consent).to_have_value("Typed,\nbut not saved")
    expect(page.get_by_text("not saved yet")).to_have_count(1)
    assert Study.objects.get().consent == ""


def test_a_kept_draft_does_not_overwrite_what_another_tab_saved(researcher_page, study):
    page, other = researcher_page, researcher_page.context.new_page()
    for tab, text in ((page, "My text"), (other, "Their text")):
        tab.goto(GUIDE)
        tab.get_by_label("Consent text").fill(text)
    press(other, "Save the consent text")

    press(page, "Save the guidelines")
    press(page, "Save the consent text")

    expect(page.locator(".lines", has_text="Their text")).to_be_visible()
    expect(page.get_by_label("Consent text")).to_have_value("My text")
    assert Study.objects.get().consent == "Their text"


def test_a_form_that_is_reached_with_back_works(researcher_page, study):
    page = researcher_page
    page.goto(GUIDE)
    page.get_by_label("Consent text").fill("First")
    press(page, "Save the consent text")
    page.go_back()
    page.get_by_label("Consent text").fill("Second")
    press(page, "Save the consent text")
    assert Study.objects.get().consent == "Second"

    page.goto(SETTINGS)
    press(page, "Pause")
    page.goto(f"{SETTINGS}?again")  # Under another address, so the first page stays in the cache.
    press(page, "Open")
    for _ in range(3):
        page.go_back()
    press(page, "Pause")

    assert Study.objects.get().state == "paused"


def test_a_double_click_still_shows_the_new_token(researcher_page):
    page = researcher_page
    page.goto("/account/")
    page.get_by_label("Name").fill("script")

    page.get_by_role("button", name="Make a token").dblclick()

    expect(page.get_by_text("Copy your new token now")).to_be_visible()


def test_a_refused_import_is_mended_without_choosing_the_file_again(researcher_page):
    page = researcher_page
    page.goto("/new/counts/")
    page.locator("[name=name]").fill("mine")
    rows = "café\tchaud\t3\nthé\tchaud\t2\n".encode("latin-1")
    file = {"name": "mine.tsv", "mimeType": "text/plain", "buffer": rows}
    page.locator("[type=file]").set_input_files(file)
    page.locator("summary").click()
    page.locator("[name=encoding]").fill("utf-8")
    page.locator("main button").click()

    page.get_by_role("link", name="Change the settings").click()
    expect(page.get_by_label("Use my earlier upload")).to_be_checked()
    assert faults_of(page) == []
    page.locator("[name=encoding]").fill("latin-1")
    page.locator("main button").click()

    expect(page.get_by_role("cell", name="café")).to_be_visible()
