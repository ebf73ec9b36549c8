"""The whole crowd flow, against a stand-in for the platform on loopback."""

import threading
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest
from django.db.models import Count, F
from playwright.sync_api import expect

from annotate.services.studies import control_pairs, study_settings


class Platform(BaseHTTPRequestHandler):
    """/start sends a participant to the study with their id, and /done takes their code."""

    def do_GET(self):
        address = urlsplit(self.path)
        given = dict(parse_qsl(address.query))
        if address.path == "/start":
            self.send_response(302)
            self.send_header("Set-Cookie", f"participant={given['id']}")
            self.send_header("Location", f"{self.server.study_link}?PROLIFIC_PID={given['id']}")
        else:
            if address.path == "/done":
                cookies = dict(c.strip().split("=", 1) for c in self.headers["Cookie"].split(";"))
                self.server.submissions[cookies["participant"]] = given["cc"]
            self.send_response(200)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def platform():
    with ThreadingHTTPServer(("127.0.0.1", 0), Platform) as server:
        server.url, server.submissions = f"http://127.0.0.1:{server.server_port}", {}
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


def test_participants_from_arrival_to_code(new_study, new_context, site, platform, command):
    study = new_study(train=5, test=0)
    study_settings.set_consent(study=study, text="You may stop at any time.")
    control_pairs.add_control_pair(
        study=study, role="practice", head="cup", tail="mug", answer="good"
    )
    options = ["--crowd", "open", "--crowd-quota", 3, "--pass-mark", 100]
    options += ["--completion-code", "C0DE", "--completion-url", f"{platform.url}/done?cc=C0DE"]
    platform.study_link = site.url + command("study", "pilot", *options)["crowd_path"]

    page = new_context(permissions=["clipboard-read", "clipboard-write"]).new_page()
    page.clock.install()

    def arrive(participant):
        """Without the last one's cookies, the browser is another person's."""
        page.context.clear_cookies()
        page.goto(f"{platform.url}/start?id={participant}")
        return page

    def practise(participant, keys):
        arrive(participant)
        page.get_by_role("button", name="I agree").click()
        page.get_by_role("button", name="Start").click()
        for key in keys:
            expect(page.locator("#answers button").first).to_be_enabled()
            page.keyboard.press(key)
            page.keyboard.press("Enter")
        return page

    def label(page, number):
        for _ in range(number):
            expect(page.locator("#head")).to_contain_text("w")
            page.keyboard.press("k")

    careless = practise("careless", "dd")
    expect(careless.get_by_text("Please return your submission")).to_be_visible()

    leaver = practise("leaver", "k")
    expect(leaver.locator("#head")).to_contain_text("w")

    first = practise("first", "dk")
    label(first, 3)
    expect(first.locator("#code-text")).to_have_text("C0DE")
    first.get_by_role("button", name="Copy").click()
    assert first.evaluate("navigator.clipboard.readText()") == "C0DE"
    first.get_by_role("link", name="Return to the study's platform").click()
    first.wait_for_url(f"{platform.url}/done*")

    second = practise("second", "k")
    label(second, 1)
    expect(second.get_by_text("Others are working on the last pairs")).to_be_visible()
    a_minute_earlier = F("holds_until") - timedelta(minutes=1)
    study.annotators.filter(name="crowd:leaver").update(holds_until=a_minute_earlier)
    second.clock.run_for(3000)
    label(second, 1)
    second.get_by_role("link", name="Return to the study's platform").click()
    second.wait_for_url(f"{platform.url}/done*")

    expect(arrive("latecomer").get_by_text("The study is full")).to_be_visible()
    command("study", "pilot", "--crowd", "closed")
    expect(arrive("FIRST").locator("#code-text")).to_be_visible()
    assert platform.submissions == {"first": "C0DE", "second": "C0DE"}
    judged = study.pairs.filter(role="sample").annotate(n=Count("judgments"))
    assert list(judged.values_list("n", flat=True)) == [1] * 5
