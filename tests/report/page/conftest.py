"""Run each test of this directory in Chromium and in Firefox."""

import pytest

from benchmarks.browser import WIDE_VIEWPORT, launch_chromium, wait_for_view
from opinionflow import write_report
from tests.report.page.firefox import open_firefox_page


class ChromiumPage:
    """The operations that both browsers provide. `events` has each requested URL, log message and dialog."""

    def __init__(self, page):
        self.events = []
        self.goto, self.set_viewport_size, self.evaluate = page.goto, page.set_viewport_size, page.evaluate
        self.click_at, self.press_key = page.mouse.click, page.keyboard.press
        page.on("request", lambda request: self.events.append(request.url))
        for name in ("console", "pageerror", "dialog"):
            page.on(name, lambda event: self.events.append(repr(event)))


@pytest.fixture(scope="session")
def chromium():
    with launch_chromium() as browser:
        yield browser


@pytest.fixture(scope="session", params=["chromium", "firefox"])
def shared_page(request, tmp_path_factory):
    if request.param == "chromium":
        yield ChromiumPage(request.getfixturevalue("chromium").new_page())
    else:
        with open_firefox_page(tmp_path_factory.mktemp("firefox")) as page:
            yield page


@pytest.fixture
def open_report(shared_page, tmp_path):
    """Return a function that opens a report. Any request, dialog or console message fails the test."""
    page, urls = shared_page, []

    def open_report(results, fragment="", **options):
        path = tmp_path / f"report-{len(urls)}.html"
        write_report(results, path, **options)
        urls.append(path.as_uri())
        page.goto(f"{path.as_uri()}#{fragment}")
        wait_for_view(page)
        return page

    page.set_viewport_size(WIDE_VIEWPORT)
    page.events.clear()
    yield open_report
    wait_for_view(page)
    assert [event for event in page.events if not event.startswith((*urls, "data:"))] == []
