"""Test what needs Playwright: downloads, printing, a viewer without scripts, and the benchmark."""

import pytest

from benchmarks import report as benchmark
from benchmarks.browser import wait_for_view
from opinionflow import write_report
from tests.report.page.actions import get_numbers, get_texts

pytestmark = pytest.mark.servers


@pytest.fixture(scope="module")
def report_path(hotel_results, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    write_report(hotel_results, path)
    return path


def test_view_downloads_and_prints(chromium, report_path):
    with chromium.new_page() as page:
        page.goto(f"{report_path.as_uri()}#view=compare")
        wait_for_view(page)
        with page.expect_download() as download:
            page.click("#download")
        assert download.value.suggested_filename == "compare-listings.csv"
        assert download.value.path().read_bytes().startswith(b'\xef\xbb\xbf"entity","feature"')
        page.emulate_media(media="print")
        assert (get_texts(page, "h1"), get_texts(page, "input, button, #navbar")) == (
            ["Compare listings"],
            [],
        )


def test_page_without_javascript_shows_summary_table(chromium, report_path):
    with chromium.new_page(java_script_enabled=False) as page:
        page.goto(report_path.as_uri())
        assert get_numbers(page, "tr")[1][:2] == [73, 26]


def test_benchmark_times_views_and_filters(chromium, report_path):
    with chromium.new_page() as page:
        views = " ".join(view for view, _ in benchmark.time_views(page, report_path))
        assert views == "overview feature theme fix versions quotes compare entity entity-feature"
        assert list(benchmark.time_filters(page)) == ["dates", "rating"]
