"""The labelling page in Firefox and in WebKit, as Debian packages them."""

import os
import shutil
import signal
import subprocess
from contextlib import contextmanager
from glob import glob
from types import SimpleNamespace

import pytest
from marionette_driver.marionette import Marionette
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


@contextmanager
def running(command, port, home):
    environment = os.environ | {"HOME": str(home), "WEBKIT_DISABLE_COMPOSITING_MODE": "1"}
    process = subprocess.Popen(command, env=environment, start_new_session=True)
    try:
        wait_until(lambda: is_connectable(port, "127.0.0.1"))
        yield
    finally:
        os.killpg(process.pid, signal.SIGTERM)
        process.wait()


@pytest.fixture
def firefox(tmp_path):
    """Debian has no geckodriver, so Firefox is driven through its own protocol, Marionette."""
    path, port = program("firefox-esr", "firefox"), free_port()
    (tmp_path / "user.js").write_text(f'user_pref("marionette.port", {port});')
    with running([path, "--headless", "--marionette", "--profile", tmp_path], port, tmp_path):
        client = Marionette("127.0.0.1", port=port)
        client.start_session()
        keyboard = client.actions.sequence
        yield SimpleNamespace(
            open=client.navigate,
            press=lambda key: keyboard("key", "keyboard").send_keys(key).perform(),
            evaluate=lambda expression: client.execute_script(f"return {expression}"),
        )
        client.delete_session()


@pytest.fixture
def webkit(tmp_path):
    port = free_port()
    start = [program("xvfb-run"), "--auto-servernum", program("WebKitWebDriver"), f"--port={port}"]
    options = webdriver.WebKitGTKOptions()
    options.binary_location = glob("/usr/lib/*/webkit2gtk-*/MiniBrowser")[0]
    options.add_argument("--automation")
    with (
        running(start, port, tmp_path),
        webdriver.Remote(f"http://127.0.0.1:{port}", options=options) as driver,
    ):
        yield SimpleNamespace(
            open=driver.get,
            press=lambda key: webdriver.ActionChains(driver).send_keys(key).perform(),
            evaluate=lambda expression: driver.execute_script(f"return {expression}"),
        )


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
    browser.press(webdriver.Keys.RETURN)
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
