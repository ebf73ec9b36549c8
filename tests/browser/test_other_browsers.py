"""The labelling page in Firefox and in WebKit, as Debian packages them."""

import os
import shutil
import signal
import subprocess
from glob import glob
from types import SimpleNamespace

import pytest
from playwright.sync_api import sync_playwright
from selenium import webdriver
from selenium.webdriver.common.utils import is_connectable

from annotate.models import Judgment
from annotate.services.labelling.annotators import invite
from tests.support.labelling import ANSWERS
from tests.support.processes import free_port, wait_until


def program(*names):
    if not (found := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip(f"Install {names[0]} to test the labelling page in this browser.")
    return found


@pytest.fixture
def firefox(monkeypatch):
    path = program("firefox-esr", "firefox")
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
    with sync_playwright() as playwright:
        browser = playwright.firefox.launch(channel="moz-firefox", executable_path=path)
        # Debian's Firefox cannot emulate media features, which Playwright would do by default.
        features = ("color_scheme", "contrast", "forced_colors", "reduced_motion")
        page = browser.new_page(**dict.fromkeys(features, "null"))
        yield SimpleNamespace(open=page.goto, press=page.keyboard.press, evaluate=page.evaluate)
        browser.close()


@pytest.fixture
def webkit(tmp_path):
    port = free_port()
    start = [program("xvfb-run"), "--auto-servernum", program("WebKitWebDriver"), f"--port={port}"]
    environment = os.environ | {"HOME": str(tmp_path), "WEBKIT_DISABLE_COMPOSITING_MODE": "1"}
    process = subprocess.Popen(start, env=environment, start_new_session=True)
    try:
        wait_until(lambda: is_connectable(port, "127.0.0.1"))
        options = webdriver.WebKitGTKOptions()
        options.binary_location = glob("/usr/lib/*/webkit2gtk-*/MiniBrowser")[0]
        options.add_argument("--automation")
        with webdriver.Remote(f"http://127.0.0.1:{port}", options=options) as driver:
            keys = {"Enter": webdriver.Keys.RETURN}
            yield SimpleNamespace(
                open=driver.get,
                press=lambda key: (
                    webdriver.ActionChains(driver).send_keys(keys.get(key, key)).perform()
                ),
                evaluate=lambda expression: driver.execute_script(f"return {expression}"),
            )
    finally:
        os.killpg(process.pid, signal.SIGTERM)
        process.wait()


@pytest.mark.parametrize("name", ["firefox", "webkit"])
def test_label_lose_the_server_and_recover(name, request, site, study):
    browser, given = request.getfixturevalue(name), []

    def text(element):
        return browser.evaluate(f"document.getElementById('{element}').textContent")

    def label(keys):
        for key in keys:
            given.append((wait_until(lambda: text("head")), text("tail"), *ANSWERS[key]))
            browser.press(key)

    browser.open(site.url + invite(study=study, names=["a"])[0].path)
    wait_until(lambda: text("head"))
    browser.press("Enter")
    label("dfjk")
    wait_until(lambda: text("saving") == "All saved")
    site.kill()
    label("kjf")
    wait_until(lambda: "cannot be reached" in text("trouble"))
    assert text("saving") == "3 waiting to be saved"
    site.start()

    wait_until(lambda: text("saving") == "All saved")
    stored = Judgment.objects.order_by("sequence")
    assert list(stored.values_list("pair__head", "pair__tail", "sense", "ease")) == given
