"""An annotator at the labelling page, who remembers each answer that they gave."""

from playwright.sync_api import expect

from annotate.models import Judgment
from annotate.services.studies.annotators import invite

ANSWERS = {
    "d": ("bad", "sure"),
    "f": ("bad", "unsure"),
    "j": ("good", "unsure"),
    "k": ("good", "sure"),
}


class Typist:
    def __init__(self, page, study, name="first"):
        (self.annotator,) = invite(study=study, names=[name])
        self.given = []
        page.clock.install()
        self.open(page)

    def open(self, page):
        self.page = page
        page.goto(self.annotator.path)
        expect(page.locator("#guide")).to_be_visible()
        page.keyboard.press("Enter")

    def pair(self):
        expect(self.page.locator("#head")).not_to_be_empty()
        return self.page.text_content("#head"), self.page.text_content("#tail")

    def type(self, keys):
        for key in keys:
            self.given.append((*self.pair(), *ANSWERS[key]))
            self.page.keyboard.press(key)

    def wait(self, seconds=3):
        """Let the page's time pass at once. By default that is until it next asks the server."""
        self.page.clock.run_for(round(1000 * seconds))

    def click(self, name):
        """Look at the pair first, as a person does."""
        self.pair()
        self.wait(0.35)
        self.page.get_by_role("button", name=name).click()

    def expect_status(self, text):
        expect(self.page.locator("#saving")).to_have_text(text)

    def stored(self):
        own = Judgment.objects.filter(annotator=self.annotator).order_by("sequence")
        return list(own.values_list("pair__head", "pair__tail", "answer", "ease"))

    def expect_all_stored_once(self):
        self.expect_status("All saved")
        assert self.stored() == self.given
