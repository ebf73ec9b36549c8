"""The labelling page for questions other than Sense, and in languages other than English."""

import json
from dataclasses import replace
from itertools import product

from playwright.sync_api import expect

from annotate.models import Judgment
from annotate.services.labelling.catalogues import LANGUAGES
from annotate.services.studies import annotators, control_pairs, study_settings
from simcore.studies.questions import RELATION, SENSE
from tests.support.labelling import Typist

SENTENCES = [["The <b>old</b> ", "apples", " lay under the tree until the first snow came."]] * 3
EXAMPLES = {word: {"tag": "noun", "sentences": SENTENCES} for word in ("head", "tail")}
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


def press(typist, *keys):
    for key in keys:
        typist.pair()
        typist.page.keyboard.press(key)


def answers(typist):
    return [row[2:] for row in typist.stored()]


def add_practice(study, answer):
    pair = {"head": "omena", "tail": "hedelmä", "answer": answer, "feedback": ""}
    control_pairs.add_control_pair(study=study, role="practice", **pair)


def test_a_relation_study_in_finnish(page, new_study, command, tmp_path):
    study = new_study(train=3, test=1, question="relation")
    command("study", "pilot", "--language", "fi", "--skip")
    study_settings.set_consent(study=study, text="Osallistuminen on **vapaaehtoista**.")
    add_practice(study, "broader")
    study.pairs.update(examples=EXAMPLES)
    page.goto(annotators.invite(study=study, names=["first"])[0].path)
    expect(page.locator("strong")).to_have_text("vapaaehtoista")
    page.get_by_role("button", name="Suostun").click()
    expect(page.locator("#guide")).to_contain_text("Se on yleisempi: omena – hedelmä")
    typist = Typist(page, study)

    press(typist, "4")
    expect(page.locator("#verdict")).to_have_text("Ei aivan: vastaus on ”Yläkäsite”.")
    press(typist, "Enter", "1")
    typist.expect_status("Kaikki tallennettu")
    press(typist, "x")
    expect(page.locator("#examples mark")).to_have_text(["apples"] * 6)
    expect(page.locator("#examples")).to_contain_text("substantiiviThe <b>old</b> apples")
    press(typist, "8", "k", "7", "Shift+Digit3")

    expect(page.get_by_text("Valmista. Kiitos!")).to_be_visible()
    assert answers(typist) == [(a, "") for a in ("narrower", "synonym", "", "unrelated", "broader")]
    command("export", "labels", "pilot", "--out", tmp_path / "labels.tsv")
    assert "unrelated\tbad" in (tmp_path / "labels.tsv").read_text()


def test_a_similarity_study(page, new_study, command, tmp_path):
    study = new_study(train=2, test=1, question="similarity")
    add_practice(study, "4")
    typist = Typist(page, study)
    expect(page.locator("#prompt")).to_have_text("How similar are the two words in meaning?")

    press(typist, "5")
    expect(page.locator("#verdict")).to_have_text("Close enough: the answer is “Quite”.")
    press(typist, "Enter", "x", "0", "6", "Backspace")
    expect(page.locator("#slipped")).to_have_text("Marked. It will not count.")
    typist.click("Somewhat")

    expect(page.get_by_text("Finished. Thank you!")).to_be_visible()
    assert [answer for answer, _ in answers(typist)] == ["5", "0", "6", "3"]
    command("export", "labels", "pilot", "--out", tmp_path / "labels.tsv")
    assert len((tmp_path / "labels.tsv").read_text().splitlines()) == 3


def test_unsure_by_shift_or_by_touch_in_a_right_to_left_study(new_context, study):
    study.question = replace(RELATION, ease=True, name="")
    study.language, study.translations = "ar", {"All saved": "<i>حُفظ</i> {count}"}
    study.save()
    typist = Typist(page := new_context(**PHONE).new_page(), study)

    press(typist, "1", "Shift+Digit2")
    typist.click("I am unsure")
    typist.click("Broader")
    typist.click("Narrower")

    typist.expect_status("<i>حُفظ</i> {count}")
    assert [ease for _, ease in answers(typist)] == ["sure", "unsure", "unsure", "sure"]
    assert page.get_attribute("html", "dir") == "rtl"
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_refused_answers_are_downloaded_with_the_column_answer(page, new_study):
    study = new_study(question="relation")
    typist = Typist(page, study)
    typist.pair()
    type(typist.annotator).objects.update(key="replaced")
    press(typist, "2")

    with page.expect_download() as download:
        page.get_by_role("button", name="Download them").click()

    assert json.loads(download.value.path().read_text())["Answer"] == "antonym"
    assert not Judgment.objects.exists()


def test_the_page_and_its_files_are_under_50_kb_in_every_language(page, new_study):
    study, files = new_study(), []
    page.on("response", lambda response: "/static/" in response.url and files.append(response))
    Typist(page, study).pair()
    size = sum({response.url: len(response.body()) for response in files}.values())

    for question, language in product([SENSE, RELATION], LANGUAGES):
        study.question, study.language = question, language
        study.save(update_fields=["question_data", "language"])
        assert size + len(page.request.get(page.url).body()) < 50_000
