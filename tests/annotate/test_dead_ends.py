"""Addresses that a researcher reaches by going back, or by signing in again."""

import uuid

from annotate.models import Job
from tests.support.work import text_of


def test_a_button_pressed_while_signed_out_does_not_end_on_a_blank_page(client, owner, study):
    owner.set_password("a long phrase")
    owner.save()
    sign_in = client.post("/studies/pilot/retrain/").url

    account = {"username": owner.username, "password": "a long phrase"}
    page = client.post(sign_in, account, follow=True)

    assert "press it again" in text_of(page) and not Job.objects.exists()


def test_the_page_of_a_job_that_is_gone_says_why_that_may_be(signed_in):
    page = signed_in.get(f"/jobs/{uuid.uuid4()}/")

    assert page.status_code == 404 and "replaced by a newer job" in text_of(page)
