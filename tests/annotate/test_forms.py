"""Every researcher's form acts once, and a stale tab overwrites nothing unseen."""

import re
import threading

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from annotate.models import Job, Ruling, Study
from annotate.server.repeated_forms import SENT_BEFORE
from annotate.server.worker import work_once
from annotate.services.jobs import queue
from tests.support.processes import in_threads

SETTINGS, GUIDE = "/studies/pilot/settings/", "/studies/pilot/guide/"


def hidden_fields(page, button):
    """The hidden fields of the form that has this button."""
    (form,) = [form for form in re.findall(r"(?s)<form.*?</form>", page.text) if button in form]
    return dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', form))


def test_a_second_click_leads_where_the_first_did_even_after_the_job(signed_in, study):
    form = hidden_fields(signed_in.get(SETTINGS), "Add pairs") | {"train": 10}

    first = signed_in.post(SETTINGS, form)
    work_once()
    second = signed_in.post(SETTINGS, form)

    assert first.url == second.url == Job.objects.get().get_absolute_url()
    assert SENT_BEFORE in signed_in.get(second.url, follow=True).text
    assert study.pairs.count() == 110


def test_a_second_click_waits_for_the_first(transactional_db, signed_in, study, monkeypatch):
    form = hidden_fields(signed_in.get(SETTINGS), "Add pairs") | {"train": 10}
    start, both_inside = queue.start, threading.Barrier(2)

    def start_slowly(*arguments, **options):
        with pytest.raises(threading.BrokenBarrierError):
            both_inside.wait(0.5)
        return start(*arguments, **options)

    def click():
        client = Client()
        client.cookies.update(signed_in.cookies)
        return client.post(SETTINGS, form).url

    monkeypatch.setattr(queue, "start", start_slowly)

    assert in_threads(click, click) == [Job.objects.get().get_absolute_url()] * 2


def test_a_second_click_on_delete_does_not_meet_a_missing_page(signed_in, study):
    page = "/studies/pilot/delete/"
    form = hidden_fields(signed_in.get(page), "Keep it")
    signed_in.post(page, form)
    work_once()

    assert "Deleted the study pilot." in signed_in.post(page, form, follow=True).text


def test_a_form_that_is_filled_in_differently_acts_again(signed_in, study):
    address = f"/studies/pilot/adjudicate/{study.pairs.first().pk}/"

    for sense in ("good", "good", "bad", "good"):
        signed_in.post(address, {"form_id": "same", "sense": sense})

    assert [ruling.answer for ruling in Ruling.objects.order_by("id")] == ["good", "bad", "good"]


def test_an_upload_is_told_apart_by_its_content(signed_in):
    def send(content):
        file = SimpleUploadedFile("counts.tsv", content)
        return signed_in.post("/new/counts/", {"form_id": "same", "name": "c", "path": file}).url

    assert send(b"a\tx\t1\n") == send(b"a\tx\t1\n") != send(b"a\tx\t2\n")
    kept = {(job.uploads / "0" / "counts.tsv").read_bytes() for job in Job.objects.all()}
    assert kept == {b"a\tx\t1\n", b"a\tx\t2\n"}


def test_a_scripts_posts_all_act(signed_in, study):
    for _ in range(2):
        signed_in.post(SETTINGS, {"do": "extend", "train": 10})

    assert Job.objects.count() == 2


def test_a_second_click_shows_the_link_that_the_first_response_carried(signed_in, study):
    form = hidden_fields(signed_in.get(SETTINGS), "Add a colleague") | {"name": "colleague"}
    signed_in.post(SETTINGS, form)
    del signed_in.cookies["messages"]  # The browser never read that response.

    assert signed_in.post(SETTINGS, form, follow=True).text.count("/welcome/password/") == 1


def test_a_stale_tab_shows_both_texts_and_can_then_save(signed_in, study):
    one, other = (hidden_fields(signed_in.get(GUIDE), "Save the consent") for _ in range(2))
    signed_in.post(GUIDE, one | {"text": "The first text"})

    refused = signed_in.post(GUIDE, other | {"text": "The second text"})

    assert refused.status_code == 400
    assert "The first text" in refused.text and "The second text" in refused.text
    assert Study.objects.get().consent == "The first text"
    signed_in.post(GUIDE, hidden_fields(refused, "Save the consent") | {"text": "Both texts"})
    assert Study.objects.get().consent == "Both texts"


def test_saving_one_section_does_not_make_another_stale(signed_in, study):
    page = signed_in.get(GUIDE)

    for button in ("Save the guidelines", "Save the consent"):
        assert signed_in.post(GUIDE, hidden_fields(page, button) | {"text": "A"}).status_code == 302
