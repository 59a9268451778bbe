"""Measure a report against its limits, and take a screenshot of each view.

The time to open runs from the file request to the first paint of the overview, in a running Chromium.
Each other view, and each filter, is timed within the page, from the change of the link to the paint.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from playwright.sync_api import Page

from benchmarks.browser import NARROW_VIEWPORT, WIDE_VIEWPORT, launch_chromium, wait_for_view
from benchmarks.measure import measure_opinionflow
from opinionflow.errors import OpinionflowError

_LIMITS = {"writing": (30, "s"), "size": (15, "MB"), "opening": (2, "s"), "slowest filter": (0.3, "s")}
# The links that reach each view from the previous one. A view that the report lacks is skipped.
_VIEW_SELECTORS = {
    "feature": ".scores a.name",
    "theme": ".theme a[href*='theme=']",
    "fix": "#navbar a[href*='view=fix']",
    "heatmap": "#navbar a[href*='view=heatmap']",
    "versions": "#navbar a[href*='view=versions']",
    "quotes": "#navbar a[href*='view=quotes']",
    "compare": "#navbar a[href*='view=compare']",
    "entity": ".grid tbody a",
    "entity-feature": ".scores a.name",
}
_VIEWPORTS = {"narrow": NARROW_VIEWPORT, "wide": WIDE_VIEWPORT}
_TIME_NAVIGATION = """(hash) => new Promise((resolve) => {
  const start = performance.now();
  const finish = () => resolve((performance.now() - start) / 1000);
  addEventListener("hashchange", () => requestAnimationFrame(() => setTimeout(finish)), { once: true });
  location.hash = hash;
})"""


def main(argv: Sequence[str] | None = None) -> None:
    """Print the report's write time, size, and times to open, to show each view and to filter it."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.report", description=__doc__)
    parser.add_argument("source", type=Path, metavar="DIR|FILE.html", help="a result, or an existing report")
    parser.add_argument(
        "--screenshots", type=Path, metavar="DIR", help="save each view here, wide and narrow"
    )
    parser.add_argument("--first-screen", type=Path, metavar="FILE.png", help="save the initial viewport")
    args = parser.parse_args(argv)
    try:
        with tempfile.TemporaryDirectory(prefix="opinionflow-benchmark-") as directory:
            report_path, figures = args.source, {}
            if not report_path.is_file():
                report_path = Path(directory, "report.html")
                measurement = measure_opinionflow("report", args.source, "--output", report_path)
                print(f"Peak memory while writing: {measurement.peak_bytes / 1e9:.2f} GB")
                figures["writing"] = measurement.seconds
            figures["size"] = report_path.stat().st_size / 1e6
            with launch_chromium() as browser:
                figures |= _benchmark_views(
                    browser.new_page(viewport=WIDE_VIEWPORT), report_path, args.screenshots, args.first_screen
                )
    except OpinionflowError as error:
        sys.exit(str(error))
    for name, value in figures.items():
        limit, unit = _LIMITS[name]
        print(
            f"{name:16}{value:6.2f} {unit:2}  {'within' if value <= limit else 'OVER'} the limit of {limit}"
        )


def _benchmark_views(
    page: Page, report_path: Path, screenshot_directory: Path | None, first_screen_path: Path | None
) -> dict[str, float]:
    figures: dict[str, float] = {}
    for view, seconds in time_views(page, report_path):
        figures.setdefault("opening", seconds)
        if first_screen_path and view == "overview":
            page.screenshot(path=first_screen_path)
        filter_seconds = time_filters(page)
        print(
            f"{view:16}{seconds:6.2f} s",
            *(f"{name} {value:.2f} s" for name, value in filter_seconds.items()),
            sep="   ",
        )
        if filter_seconds:
            figures["slowest filter"] = max(figures.get("slowest filter", 0), *filter_seconds.values())
        for name, viewport in _VIEWPORTS.items() if screenshot_directory else ():
            page.set_viewport_size(viewport)
            wait_for_view(page)
            page.screenshot(path=f"{screenshot_directory}/{view}-{name}.png", full_page=True)
    return figures


def time_views(page: Page, report_path: Path) -> Iterator[tuple[str, float]]:
    """Open each view of the report in `page`, and yield its name and load time in seconds."""
    start = time.perf_counter()
    page.goto(report_path.resolve().as_uri())
    wait_for_view(page)
    yield "overview", time.perf_counter() - start
    for view, selector in _VIEW_SELECTORS.items():
        if (links := page.locator(selector)).count():
            yield view, page.evaluate(_TIME_NAVIGATION, links.first.get_attribute("href"))


def time_filters(page: Page) -> dict[str, float]:
    """Apply each filter that `page` offers to its current view, and return the seconds that each took.

    The filters retain most reviews, which is the slowest case. The view is unfiltered afterwards.
    """
    fragment, parameters, seconds = page.evaluate("location.hash") or "#view=overview", {}, {}
    if page.locator("#since-filter").count():
        parameters["dates"] = "since=1990-01-01"
    if page.locator("#min-rating-filter").count():
        parameters["rating"] = "rating=2-100"
    if page.locator("#quote-search").count():
        parameters["search"] = "q=the"
    for name, parameter in parameters.items():
        seconds[name] = page.evaluate(_TIME_NAVIGATION, f"{fragment}&{parameter}")
    if parameters:
        page.evaluate(_TIME_NAVIGATION, fragment)
    return seconds


if __name__ == "__main__":
    main()
