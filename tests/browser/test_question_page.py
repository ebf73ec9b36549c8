from playwright.sync_api import expect

from annotate.models import Study
from tests.support.work import Judge


def test_a_researcher_writes_a_question_and_sees_it_as_they_type(researcher_page, new_study):
    study, page = new_study(question="similarity"), researcher_page
    page.goto("/studies/pilot/question/")
    preview = page.locator("#preview")

    page.get_by_label("Prompt").fill("How <b>alike</b>?")
    page.get_by_label("Answer 8: value").fill("5")
    expect(preview).to_contain_text("Answer 8: The value “5” is given twice.")
    page.get_by_label("Answer 8: value").fill("9")
    page.get_by_label("Answer 8: label").fill("Identical")
    expect(preview).to_contain_text("Identical")
    expect(preview).to_contain_text("How <b>alike</b>?")
    assert Study.named("pilot").question.name == "similarity"
    page.get_by_role("button", name="Save the question").click()
    expect(page.get_by_text("Saved.", exact=True)).to_be_visible()

    judge = Judge(study, "first")
    judge.send([{"pair": judge.take()[0], "answer": "9"}])
    page.get_by_label("Prompt").fill("Too late")
    page.get_by_role("button", name="Save the question").click()
    expect(page.get_by_role("alert")).to_contain_text("already has judgments")
    page.get_by_label("Identical (9)").check()
    page.get_by_role("button", name="Save the good answers").click()
    expect(preview).to_contain_text("Counted as good: 4, 5, 6, 9.")

    assert Study.named("pilot").question.prompt == "How <b>alike</b>?"
