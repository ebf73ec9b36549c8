"""A run's page opens with the answer, and keeps the rest one click away."""

from playwright.sync_api import expect

from annotate.services.runs.training import retrain
from tests.support.work import Judge

TALLEST = 2400
WIDER_THAN_THEIR_PLACE = """[...document.querySelectorAll("table.stacked, .summary table")]
    .filter((table) => table.scrollWidth > table.parentElement.clientWidth + 1).length"""


def test_the_page_is_short_and_no_rate_needs_sideways_scrolling(researcher_page, new_study):
    study, page = new_study(overlap=2), researcher_page
    Judge(study, "first").answer_all()
    Judge(study, "second").answer_all()
    run = retrain(study=study)
    rates = run.report.models[run.report.recommended].test.all

    for width in (1280, 360):
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(run.get_absolute_url())

        expect(page.get_by_alt_text("Learning curve")).not_to_have_js_property("naturalWidth", 0)
        assert page.evaluate("document.documentElement.scrollHeight") < TALLEST
        recall = page.locator("#five-rates tr", has_text="Expected good (recall)")
        expect(recall.locator("td").first).to_contain_text(f"{rates.expected_good:.3f}")
        for title, content in (("The trees", "svg.tree"), ("Every model's rates", "#test-all")):
            expect(page.locator(content).first).to_be_hidden()
            page.get_by_role("heading", name=title).click()
            expect(page.locator(content).first).to_be_visible()
        page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
        assert page.evaluate(WIDER_THAN_THEIR_PLACE) == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= width
