"""How the labelling page behaves when nothing goes wrong."""

import pytest
from playwright.sync_api import expect

from annotate.models import Judgment, Pair, Ruling, Slip
from annotate.services.studies import control_pairs, study_settings
from tests.support.labelling import Typist
from tests.support.work import Judge


@pytest.fixture
def typist(page, study):
    return Typist(page, study)


def test_keys_go_by_position_and_digits_and_taps_do_the_same(typist):
    page = typist.page
    typist.pair()
    page.evaluate("dispatchEvent(new KeyboardEvent('keydown', {code: 'KeyK', key: 'л'}))")
    page.keyboard.press("2")
    typist.click("Good unsure")
    for ignored in ("Enter", "Space", "Control+d", "x"):
        page.keyboard.press(ignored)

    typist.expect_status("All saved")
    assert [row[2:] for row in typist.stored()] == [
        ("good", "sure"),
        ("bad", "unsure"),
        ("good", "unsure"),
    ]
    expect(page.locator("#count")).to_have_text("3 of 100")


def test_a_held_key_counts_once(typist):
    typist.pair()
    for _ in range(5):
        typist.page.keyboard.down("k")

    typist.expect_status("All saved")
    assert Judgment.objects.count() == 1


def test_no_key_counts_under_the_guide(typist):
    typist.pair()
    typist.page.get_by_role("button", name="Guide").click()
    typist.page.keyboard.press("k")
    typist.page.get_by_role("button", name="Start").click()

    typist.type("d")

    typist.expect_all_stored_once()


def test_neither_back_nor_reload_shows_an_answered_pair(typist):
    page = typist.page
    typist.type("kd")
    third = typist.pair()

    page.reload()
    assert typist.pair() == third
    page.goto("/sign-in/")
    page.go_back()

    assert typist.pair() == third


def test_backspace_marks_only_the_previous_answer_and_shows_nothing_again(typist):
    typist.type("kd")
    third = typist.pair()

    typist.page.keyboard.press("Backspace")
    typist.page.keyboard.press("Backspace")

    typist.expect_all_stored_once()
    assert typist.pair() == third
    assert Slip.objects.get().judgment.sequence == 2


def test_answer_time_leaves_out_time_with_the_tab_hidden(page, study):
    typist = Typist(page, study)
    typist.pair()
    set_hidden = """(value) => {
        Object.defineProperty(document, "hidden", {value, configurable: true});
        document.dispatchEvent(new Event("visibilitychange"));
    }"""
    page.clock.run_for(2000)
    page.evaluate(set_hidden, True)
    page.clock.fast_forward(600_000)
    page.evaluate(set_hidden, False)

    typist.type("k")

    typist.expect_all_stored_once()
    assert 2000 <= Judgment.objects.get().ms < 600_000


def test_practice_gives_feedback_before_the_next_pair(page, study):
    control_pairs.add_control_pair(
        study=study,
        role="practice",
        head="cup",
        tail="mug",
        answer="good",
        feedback="Two of a kind.",
    )
    typist = Typist(page, study)

    typist.type("d")
    expect(page.get_by_text("Not quite: this pair is good.")).to_be_visible()
    expect(page.get_by_text("Two of a kind.")).to_be_visible()
    page.keyboard.press("k")
    page.keyboard.press("Enter")
    typist.type("j")

    typist.expect_all_stored_once()


def test_changed_guidelines_are_shown_without_a_key_press_and_then_recorded(typist, study):
    typist.pair()
    typist.type("k")
    typist.expect_status("All saved")
    study_settings.set_guidelines(study=study, text="Opposites are <b>good</b>.")
    typist.wait()

    expect(typist.page.get_by_text("Opposites are <b>good</b>.")).to_be_visible()
    typist.page.keyboard.press("Enter")
    typist.type("k")

    typist.expect_all_stored_once()
    assert [j.guidelines for j in Judgment.objects.order_by("sequence")] == [1, 2]


def test_a_pause_is_noticed_without_a_key_press_and_work_resumes_by_itself(typist, study):
    typist.pair()
    study_settings.set_state(study=study, state="paused")
    typist.wait()
    expect(typist.page.get_by_text("The study is paused")).to_be_visible(timeout=10_000)
    typist.page.keyboard.press("k")

    study_settings.set_state(study=study, state="open")
    typist.wait()
    typist.type("f")
    typist.expect_all_stored_once()


def test_any_word_fits_a_phone_as_it_is_spelt(new_context, new_study):
    direction_and_marks = {
        "vero#uudistus": ("ltr", 1),
        "-#" + "pitkä" * 59: ("ltr", 1),
        "תפוח": ("rtl", 0),
        "<script>#": ("ltr", 0),
    }
    study = new_study(train=4, test=0)
    for pair, word in zip(study.pairs.all(), direction_and_marks, strict=True):
        Pair.objects.filter(pk=pair.pk).update(head=word)
    size = {"width": 360, "height": 640}
    page = new_context(viewport=size, has_touch=True, is_mobile=True).new_page()
    typist = Typist(page, study)

    for done in range(1, 5):
        direction, marks = direction_and_marks.pop(typist.pair()[0])
        expect(page.locator("#head")).to_have_css("direction", direction)
        expect(page.locator("#head .mark")).to_have_count(marks)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        typist.wait(0.35)
        page.get_by_role("button", name="Bad sure").tap()
        expect(page.locator("#count")).to_have_text(f"{done} of 4")


def test_adjudication_by_keyboard(researcher_page, new_study):
    study, page = new_study(train=2, test=0, overlap=2), researcher_page
    for name, sense in (("a", "good"), ("b", "bad")):
        Judge(study, name).answer(study.pairs.values_list("id", flat=True), sense)
    page.goto("/studies/pilot/adjudicate/")

    with page.expect_navigation():
        page.keyboard.press("s")
    second = page.text_content("#head"), page.text_content("#tail")
    page.keyboard.press("k")

    expect(page.get_by_text("You have skipped the rest")).to_be_visible()
    assert Ruling.objects.values_list("pair__head", "pair__tail", "answer").get() == (
        *second,
        "good",
    )


def test_the_dashboard_keeps_itself_up_to_date(researcher_page, study):
    researcher_page.clock.install()
    researcher_page.goto("/studies/pilot/")
    judge = Judge(study, "a")

    judge.answer(judge.take(3))
    researcher_page.clock.run_for(5000)

    expect(researcher_page.get_by_text("3 of 100 pairs have a label")).to_be_visible()
