"""The manual in a browser, without signing in."""

from playwright.sync_api import expect

from tests.browser.test_accessibility import faults_of


def test_help_leads_to_its_heading_and_pages_with_tables_and_pictures_are_accessible(page):
    page.goto("/sign-in/")
    page.get_by_role("link", name="Help for this page").click()
    expect(page.get_by_role("heading", name="Accounts", exact=True)).to_be_in_viewport()

    for name in ("formats.md", "annotators.md"):
        page.goto(f"/manual/{name}")
        assert page.evaluate("[...document.images].every((image) => image.naturalWidth)")
        assert faults_of(page) == []
