"""The labelling page in Firefox and in WebKit, as Debian packages them."""

import json
import os
import shutil
import signal
import subprocess
from contextlib import contextmanager, suppress
from glob import glob
from types import SimpleNamespace

import pytest
import websocket
from selenium import webdriver
from selenium.webdriver.common.utils import is_connectable

from annotate.models import Judgment
from annotate.services.studies.annotators import invite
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
    """Debian has no geckodriver, so this speaks WebDriver BiDi to Firefox directly."""
    port = free_port()
    start = [program("firefox-esr", "firefox"), "--headless", "--profile", tmp_path]
    with running([*start, f"--remote-debugging-port={port}"], port, tmp_path):
        address = f"ws://127.0.0.1:{port}/session"
        socket = wait_until(lambda: connected(address))

        def call(method, **params):
            socket.send(json.dumps({"id": 1, "method": method, "params": params}))
            return json.loads(socket.recv())["result"]

        def press(key):
            strokes = [{"type": move, "value": key} for move in ("keyDown", "keyUp")]
            keyboard = {"type": "key", "id": "keyboard", "actions": strokes}
            call("input.performActions", context=tab, actions=[keyboard])

        def evaluate(expression):
            given = {"expression": expression, "target": {"context": tab}, "awaitPromise": False}
            return call("script.evaluate", **given)["result"]["value"]

        call("session.new", capabilities={})
        tab = call("browsingContext.create", type="tab")["context"]
        yield SimpleNamespace(
            open=lambda url: call(
                "browsingContext.navigate", context=tab, url=url, wait="complete"
            ),
            press=press,
            evaluate=evaluate,
        )
        socket.close()


def connected(address):
    """Firefox opens its port a moment before it answers there."""
    with suppress(websocket.WebSocketBadStatusException):
        return websocket.create_connection(address, timeout=60, suppress_origin=True)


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
    browser.evaluate("dispatchEvent(new Event('online'))")

    wait_until(lambda: text("saving") == "All saved")
    stored = Judgment.objects.order_by("sequence")
    assert list(stored.values_list("pair__head", "pair__tail", "answer", "ease")) == given
