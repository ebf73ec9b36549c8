"""Every page of ours passes axe, and none is wider than its screen."""

from axe_playwright_python.sync_playwright import Axe

from annotate.services.accounts import one_time_path
from annotate.services.studies.annotators import invite
from tests.support.addresses import RULES, Lab, routes

AXE = Axe()
# On the second screen, only the rules that depend on colours or on the width can say anything new.
SECOND_RULES = ["color-contrast", "link-in-text-block", "scrollable-region-focusable"]
SCREENS = [("light", 1280, {}), ("dark", 360, {"runOnly": SECOND_RULES})]


def faults_of(page):
    faults = []
    page.evaluate(AXE.axe_script)
    for scheme, width, options in SCREENS:
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 800})
        found = page.evaluate(
            "(options) => axe.run(options)", options | {"resultTypes": ["violations"]}
        )["violations"]
        faults += [f"{rule['id']} at {rule['nodes'][0]['html'][:120]}" for rule in found]
        if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            faults.append("too wide")
    return [f"{page.url}: {fault}" for fault in faults]


def test_the_check_finds_faults(page):
    page.goto("/sign-in/")
    page.evaluate("document.querySelector('main').innerHTML += '<input size=99><svg width=999>'")

    assert {"label", "too"} <= {fault.split()[1] for fault in faults_of(page)}


def test_every_page_is_accessible(page, owner, toy_table, tmp_path):
    lab, faults, seen = Lab(owner, toy_table.counts, tmp_path), [], 0

    for address in ("/sign-in/", "/studies/private/label/", "/nothing/"):
        page.goto(address)
        faults += faults_of(page)
    page.goto(one_time_path(owner, "demo"))
    for route, name in routes():
        if RULES[name].admits != "annotator" and route.endswith("/"):
            reply = page.request.get(address := lab.address(route, name))
            # Some addresses give only a part of a page, for a script to put in.
            if reply.ok and reply.body().lower().lstrip().startswith(b"<!doctype html"):
                page.goto(address)
                page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
                faults += faults_of(page)
                seen += 1
    page.goto(invite(study=lab.other_study, names=["someone"])[0].path)
    page.wait_for_selector("dialog[open]")
    faults += faults_of(page)
    page.keyboard.press("Enter")
    page.wait_for_selector("#head:not(:empty)")
    faults += faults_of(page)

    assert seen > 35
    assert not faults, "\n".join(faults)
