"""Test navigation, layout and the handling of users' text."""

from pathlib import Path

import pyarrow.parquet as pq
import pytest

from benchmarks.browser import NARROW_VIEWPORT
from opinionflow import write_report
from tests.report.page.actions import (
    assert_view_complete,
    click_element,
    download_records,
    get_numbers,
    get_properties,
    get_text,
    get_texts,
    navigate_to,
    press_keys,
    set_value,
)
from tests.report.synthetic_results import ALDER, EMOJI_TEXT, ROYAL, TINY, copy_results

pytestmark = pytest.mark.servers

MARKUP = "</script><img src=x onerror=alert(1)><!--&amp;\"'#&{{7*7}}"
LIST_VIEWS = [{}, *({"view": view} for view in ("fix", "requests", "worse", "praise", "quotes"))]


def assert_views_complete(page, views):
    for parameters in views:
        navigate_to(page, **parameters)
        assert_view_complete(page)


def test_documented_links_open_their_views(open_report, hotel_results):
    page = open_report(hotel_results)
    for parameters, expected in [
        ({"feature": "room"}, "room"),
        ({"view": "fix"}, "What to fix first"),
        ({"view": "compare"}, "Compare listings"),
        ({"entity": ALDER}, ALDER),
        ({"entity": ALDER, "rival": ROYAL}, "Side by side"),
        ({"entity": ALDER, "rival": ROYAL, "feature": "room"}, "room"),
        ({"entity": TINY, "view": "fix"}, f"What to fix first: {TINY}"),
        ({"view": "versions"}, "What is new in 2.0"),
    ]:
        assert_views_complete(page, [parameters])
        assert get_texts(page, "h1") == [expected]
    for key in ("entity", "feature", "group", "theme", "rival"):
        navigate_to(page, **{key: "Gone"})
        assert get_texts(page, ".lead") == ["There are no figures here for “Gone”."]


def test_views_fit_narrow_screen(open_report, demo_results):
    page, entity = open_report(demo_results), "Grand Meridian"
    page.set_viewport_size(NARROW_VIEWPORT)
    assert get_properties(page, "#fix .theme", "offsetTop")[0] < NARROW_VIEWPORT["height"] / 2
    views = [
        {"theme": get_texts(page, ".theme a")[0]},
        {"feature": "room"},
        {"entity": entity},
        {"view": "heatmap"},
    ]
    assert_views_complete(
        page, [*LIST_VIEWS, *views, {"entity": entity, "rival": "The Printworks"}, {"view": "compare"}]
    )
    assert get_text(page, ".scroll-hint") == "Scroll sideways for all 10 columns →"
    assert not get_texts(page, "#since-filter")
    click_element(page, ".filter-toggle")
    assert get_texts(page, "#since-filter")
    assert_view_complete(page)


def test_format_1_result_gives_whole_page(open_report, format_1_results):
    page = open_report(format_1_results)
    rows = [row for row in format_1_results.table("features").to_pylist() if row["positive"]]
    assert rows
    for row in rows:
        assert_views_complete(page, [{"group": row["group"], "feature": row["feature"]}])
        assert get_numbers(page, ".card.praise .value") == [[row["positive"]]]
        assert get_texts(page, ".praise blockquote")
    assert_views_complete(page, LIST_VIEWS)


def test_page_without_entities_dates_or_ratings(open_report, text_only_results):
    page = open_report(text_only_results)
    assert get_texts(page, "#navbar a") == ["Overview", "What to fix first", "Quotes"]
    assert not get_texts(page, "input, select")
    assert get_texts(page, "#worse .note") == ["Not tested: these reviews have no dates."]
    assert_views_complete(
        page, [*LIST_VIEWS, {"feature": "room"}, {"theme": get_text(page, "#praise .theme a")}]
    )


def test_page_without_opinions(open_report, hotel_results, tmp_path):
    results = copy_results(hotel_results, tmp_path / "copy")
    for name in ("triplets", "polarities", "pairs", "themes"):
        for path in (Path(results.directory, path) for path in results.typed_manifest.table_paths[name]):
            pq.write_table(pq.read_table(path)[:0], path)
    page = open_report(results)
    assert_view_complete(page)
    assert "Reviews in which no opinion was found" in get_text(page, "main")


def test_search_ignores_punctuation_and_accepts_typing_after_arrow(open_report, hotel_results, tmp_path):
    results = copy_results(
        hotel_results, tmp_path / "copy", entity=lambda name: name.replace("House", "O'Hare")
    )
    page = open_report(results)
    set_value(page, "#navbar input", "royal cafe")
    assert get_texts(page, ".search-results bdi") == [ROYAL]
    set_value(page, "#navbar input", "o")
    press_keys(page, "ArrowDown", *"hare", "Enter")
    assert get_texts(page, "h1:focus") == ["Alder O'Hare"]
    press_keys(page, "Tab", "ArrowDown", "Enter")
    assert get_texts(page, ".card p") == ["Clearly ahead on room.", "Not clearly ahead on any feature."]


def test_back_restores_scroll_position_and_expanded_rows(open_report, hotel_results):
    page = open_report(hotel_results, f"entity={ALDER}&feature=room")
    click_element(page, ".sign-columns .complaint .show-more")
    click_element(page, "summary")
    assert get_texts(page, ".trend thead th")[-1] == "Dashed line"
    assert get_numbers(page, ".trend tbody td:last-child")[0][0] < 0
    expected = page.evaluate("scrollY"), get_texts(page, ".quotes li")
    assert expected[0] > 0
    navigate_to(page, view="fix")
    assert page.evaluate("scrollY") == 0
    page.evaluate("new Promise((resolve) => { onhashchange = () => resolve(); history.back(); })")
    assert (page.evaluate("scrollY"), get_texts(page, ".quotes li")) == expected
    assert get_texts(page, ".trend")


def test_quote_search_is_in_link_and_obeys_filters(open_report, hotel_results):
    page = open_report(hotel_results, "view=quotes&until=2024-03-31")
    set_value(page, "#quote-search", "RUDE staff")
    assert page.evaluate("location.hash") == "#view=quotes&until=2024-03-31&q=RUDE+staff"
    assert [row["date"] for row in download_records(page)] == ["2024-03-15", "2024-02-15", "2024-01-15"]


def test_quote_highlights_align_after_emoji(open_report, hotel_results):
    page = open_report(hotel_results, f"entity={TINY}&feature=staff")
    assert EMOJI_TEXT in get_texts(page, ".quotes blockquote")[0]
    assert get_texts(page, ".quotes mark") in (["staff", "wonderful"], ["fun", "staff"])


def test_user_text_stays_text_in_page_and_csv(open_report, hotel_results, tmp_path):
    columns = (
        "entity",
        "feature",
        "salient_feature",
        "term_feature",
        "opinion",
        "phrase",
        "theme",
        "app_version",
    )
    transforms = dict.fromkeys(columns, lambda text: text and f"={text};=1{MARKUP}")
    results = copy_results(hotel_results, tmp_path / "copy", text=lambda text: text + MARKUP, **transforms)
    page = open_report(results)
    for label in ("room", "What to fix first", "rude", "Versions", "Quotes", "Compare", ROYAL):
        click_element(page, "a", label)
        assert MARKUP in get_text(page, "main")
        assert page.evaluate("document.images.length") == 0
        cells = [cell for row in download_records(page) for cell in row.values() if isinstance(cell, str)]
        assert any(cell.startswith("'=") and MARKUP in cell for cell in cells)
        assert not any(cell.startswith("=") or ";=" in cell for cell in cells)
    assert get_texts(page, "h1") == [f"={ROYAL};=1{MARKUP}"]
    write_report(results, tmp_path / "one.html", entities=f"={TINY};=1{MARKUP}")
    assert "<img" not in (tmp_path / "one.html").read_text()
