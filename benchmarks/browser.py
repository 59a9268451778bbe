"""Control headless Chromium for the report's benchmarks, screenshots and tests."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, Page, ViewportSize, sync_playwright

from opinionflow.errors import OpinionflowError

WIDE_VIEWPORT = ViewportSize(width=1280, height=860)
NARROW_VIEWPORT = ViewportSize(width=375, height=740)


def find_executable(name: str) -> str:
    """Return the path of the browser `name` on PATH."""
    if executable := shutil.which(name):
        return executable
    raise OpinionflowError(f"Cannot find `{name}` on PATH. On Debian, run .ci/install-browsers.")


@contextmanager
def launch_chromium() -> Iterator[Browser]:
    """Launch the `chromium` executable on PATH, with DNS resolution disabled."""
    executable = find_executable("chromium")
    with sync_playwright() as playwright:
        # Without the resolver rule, Chromium contacts its vendor's hosts at startup.
        options = [
            "--disable-gpu",
            "--disable-background-networking",
            "--host-resolver-rules=MAP * ~NOTFOUND",
        ]
        yield playwright.chromium.launch(executable_path=executable, args=options)


def wait_for_view(page: Page) -> None:
    """Block until `page` has painted the view for its URL fragment, with a timeout of 30 seconds."""
    page.evaluate(
        """async () => {
          const deadline = performance.now() + 30000;
          while (document.querySelector("main").dataset.hash !== location.hash) {
            await new Promise((resolve) => setTimeout(resolve, 5));
            if (performance.now() > deadline) throw new Error("The view did not render within 30 s.");
          }
          await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
        }"""
    )
