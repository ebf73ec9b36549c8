from playwright.sync_api import expect

from annotate.services.accounts import researcher_named
from annotate.services.runs import training
from annotate.services.thesaurus import corrections
from annotate.services.thesaurus.lists import thesaurus_of


def test_an_entry_is_corrected_by_keyboard_and_by_pointer(researcher_page, judged_study):
    page, study = researcher_page, judged_study
    thesaurus = thesaurus_of(training.retrain(study=study))
    head, following = thesaurus.heads["Head"][:2]
    tails = [candidate.tail for candidate in thesaurus.candidates(head)]
    page.goto("/studies/pilot/thesaurus/correct/")
    expect(page.locator(".tails [aria-current]")).to_contain_text(tails[0])

    for key in ("a", "r", "1", "2", "u", "w", *"area", "Enter", "ArrowRight"):
        page.keyboard.press(key)
    expect(page.get_by_role("heading", level=1)).to_have_text(following)
    assert set(corrections.standing(study).values_list("tail", "verdict", "relation")) == {
        (tails[0], "accepted", ""),
        (tails[1], "rejected", ""),
        (tails[2], "accepted", "synonym"),
        ("area", "accepted", ""),
    }

    page.get_by_role("button", name="Previous").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(head)
    other = researcher_named("other")[0]
    corrections.correct(study=study, head=head, tail=tails[5], action="reject", by=other)
    page.locator(f"[data-tail={tails[5]}]").click()
    page.get_by_role("button", name="Accept").click()
    expect(page.get_by_role("alert")).to_contain_text("other has changed")
    page.get_by_role("button", name="Accept").dblclick()
    expect(page.locator(f"[data-tail={tails[5]}]")).to_contain_text("accepted")

    page.context.clear_cookies()
    page.keyboard.press("r")
    expect(page.get_by_role("alert")).to_contain_text("signed out")
    assert study.corrections.count() == 8
