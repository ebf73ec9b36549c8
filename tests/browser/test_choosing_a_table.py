"""From an uploaded wordnet to a sweep's plot, with a real server and worker."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.gold import toy_files

pytest.importorskip("wn")
PAST_THE_EDGE = """[...document.querySelectorAll("main *")]
    .filter(element => element.getBoundingClientRect().right > innerWidth)
    .map(element => element.outerHTML)"""


def test_a_researcher_uploads_a_wordnet_evaluates_and_sweeps(researcher_page, table, tmp_path):
    page = researcher_page

    def sees(text):
        expect(page.get_by_text(text).first).to_be_visible()
        page.wait_for_load_state()
        assert page.evaluate("[...document.images].every(image => image.naturalWidth)")
        assert [found["help"] for found in Axe().run(page).response["violations"]] == [], page.url

    page.goto("/golds/")
    page.get_by_role("link", name="Add a wordnet").click()
    page.get_by_label("Name").fill("topics")
    page.get_by_label("Files").set_input_files(toy_files(tmp_path)["wordnet"])
    page.get_by_role("button", name="Upload and preview").click()
    sees("toy:1")
    page.get_by_role("button", name="Import").click()
    page.get_by_role("link", name="Evaluate toy").click()
    page.get_by_role("button", name="Evaluate").click()
    sees("270 of the table's 300 heads")
    page.get_by_role("link", name="Compare").click()
    sees("This is your only table")

    page.goto("/new/sweep/")
    page.get_by_label("Name").fill("grid")
    page.get_by_role("group", name="Counts to rank").get_by_label("toy").check()
    page.get_by_label("topics").check()
    page.get_by_role("button", name="Start").click()
    page.get_by_role("link", name="Co-hyponyms").click()
    sees("Co-hyponyms on topics")
    expect(page.locator("tbody tr")).to_have_count(6)
    page.set_viewport_size({"width": 320, "height": 640})
    for address in (page.url, "/tables/toy/evaluate/", "/golds/topics/"):
        page.goto(address)
        assert page.evaluate(PAST_THE_EDGE) == [], address
    page.goto("/sweeps/grid/")
    page.locator("tr", has_text="cosine, pmi").get_by_role("link", name="Build this table").click()
    page.get_by_role("button", name="Build the table").click()
    expect(page.get_by_role("heading", name="toy-cosine-pmi", level=1)).to_be_visible()
    page.goto("/counts/toy/pictures/")
    sees("Words per attribute")
