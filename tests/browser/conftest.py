import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.processes import beside_the_tests

expect.set_options(timeout=30_000)
# Chromium would prepare hidden pages for its address bar in every profile, which is slow.
# This list replaces Playwright's own, so it ends with those of Playwright's that the tests need.
UNUSED_FEATURES = (
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,SpareRendererForSitePerProcess,"
    "HttpsUpgrades,LensOverlay,MediaRouter,PaintHolding,DestroyProfileOnBrowserClose,"
    "AvoidUnnecessaryBeforeUnloadCheckSync"
)
ARGUMENTS = [
    "--disable-background-networking",
    "--disable-gpu",
    f"--disable-features={UNUSED_FEATURES}",
]


@pytest.fixture(scope="package")
def unstarted_site(django_db_setup):
    installation = beside_the_tests()
    yield installation
    installation.kill()


@pytest.fixture(scope="package")
def browser(chromium, django_db_setup):
    # Playwright runs an event loop in this thread, which Django would take for an async view.
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield playwright.chromium.launch(executable_path=chromium, args=ARGUMENTS)
        from django.db import connections

        connections.close_all()


@pytest.fixture
def new_context(browser, site):
    """Opens a browser profile. A script error or a breach of the content policy fails the test."""
    contexts, errors = [], []

    def new(**options):
        context = browser.new_context(base_url=site.url, **options)
        context.set_default_timeout(30_000)
        context.on("weberror", lambda error: errors.append(str(error.error)))
        context.on(
            "console", lambda m: "Content Security Policy" in m.text and errors.append(m.text)
        )
        contexts.append(context)
        return context

    yield new
    for context in contexts:
        context.close()
    assert not errors


@pytest.fixture
def page(new_context):
    return new_context().new_page()


@pytest.fixture
def researcher_page(page, owner):
    from annotate.services.accounts import one_time_path

    page.goto(one_time_path(owner, "demo"))
    return page
