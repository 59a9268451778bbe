"""Operate and read the report's page."""

import csv
import io
import re
from urllib.parse import urlencode

from benchmarks.browser import wait_for_view


def navigate_to(page, **parameters):
    page.evaluate("fragment => location.hash = fragment", urlencode(parameters) or "view=overview")
    wait_for_view(page)


def click_element(page, selector, text=""):
    """Click the first visible element that matches `selector` and contains `text`."""
    position = page.evaluate(
        """([selector, text]) => {
          const element = [...document.querySelectorAll(selector)]
            .find((candidate) => candidate.checkVisibility() && candidate.textContent.includes(text));
          element.scrollIntoView({ block: "center" });
          const { x, y, width, height } = element.getClientRects()[0];
          return [x + width / 2, y + height / 2];
        }""",
        [selector, text],
    )
    page.click_at(*position)
    wait_for_view(page)


def set_value(page, selector, value):
    """Focus an input or menu, and set its value with the events of a user's edit."""
    page.evaluate(
        """([selector, value]) => {
          const element = document.querySelector(selector);
          element.focus();
          element.value = value;
          for (const type of ["input", "change"]) element.dispatchEvent(new Event(type));
        }""",
        [selector, value],
    )
    wait_for_view(page)


def press_keys(page, *keys):
    for key in keys:
        page.press_key(key)
    wait_for_view(page)


def get_properties(page, selector, name):
    """Return the property `name` of each visible element that matches `selector`."""
    return page.evaluate(
        """([selector, name]) => [...document.querySelectorAll(selector)]
          .filter((element) => element.checkVisibility()).map((element) => element[name])""",
        [selector, name],
    )


def get_texts(page, selector):
    return get_properties(page, selector, "textContent")


def get_text(page, selector):
    return get_texts(page, selector)[0]


def get_value(page, selector):
    return get_properties(page, selector, "value")[0]


def get_numbers(page, selector):
    """Return the numbers in the rendered text of each element that matches `selector`."""
    rows = (row.replace("−", "-") for row in get_properties(page, selector, "innerText"))
    return [list(map(float, re.findall(r"-?\d+(?:\.\d+)?", row))) for row in rows]


def download_records(page):
    """Press the download button, and return the rows of the file that it offers, with numbers parsed."""
    text = page.evaluate(
        """() => new Promise((resolve) => {
          URL.createObjectURL = (blob) => (resolve(blob.text()), "javascript:");
          HTMLAnchorElement.prototype.click = () => delete HTMLAnchorElement.prototype.click;
          document.getElementById("download").click();
        })"""
    )
    return [
        {key: _parse_cell(cell) for key, cell in row.items()} for row in csv.DictReader(io.StringIO(text))
    ]


def _parse_cell(cell):
    if re.fullmatch(r"-?\d+(\.\d+)?(e-\d+)?", cell):
        return float(cell)
    return {"": None, "true": True, "false": False}.get(cell, cell)


def assert_view_complete(page):
    text, panel_count, empty_count, overflow = page.evaluate(
        """() => [
          document.body.innerText,
          document.querySelectorAll("main section").length,
          [...document.querySelectorAll("section:not(:has(* + *)), :is(tbody, ul, ol, .chart):empty")]
            .filter((element) => element.checkVisibility()).length,
          document.documentElement.scrollWidth - innerWidth,
        ]"""
    )
    assert not re.search(r"\b(undefined|null|NaN|false|Infinity)\b|\[object", text), text
    assert (panel_count > 0, empty_count, overflow > 0) == (True, 0, False), text
