"""Test that the page's figures equal the tables', with and without filters."""

from datetime import date
from statistics import mean

import pyarrow as pa
import pyarrow.compute as pc
import pytest

from opinionflow.columnar import with_columns
from opinionflow.keys import REVIEW_KEY
from opinionflow.mining.aggregation.summaries import (
    compute_votes,
    count_votes,
    summarise_values,
    summarise_votes,
)
from opinionflow.mining.themes.reliability import count_cooccurrences
from opinionflow.mining.themes.statistics import (
    count_reviews_by_day,
    find_windows,
    list_memberships,
    sum_memberships,
    summarise_themes,
)
from tests.report.page.actions import (
    click_element,
    download_records,
    get_numbers,
    get_text,
    get_texts,
    get_value,
    navigate_to,
    set_value,
)
from tests.report.synthetic_results import ALDER, ROYAL, TINY

pytestmark = pytest.mark.servers

SCORE_COLUMNS = ("complaints", "praises", "polarity", "polarity_low", "polarity_high", "positive", "negative")
THEME_COLUMNS = ("kind", "reviews", "share", "rating_gap", "rising", "recent_share", "earlier_share")
FILTERS = {
    "dates": (
        {"since": "2026-03-08", "until": "2026-11-11"},
        (pc.field("date") >= date(2026, 3, 8)) & (pc.field("date") <= date(2026, 11, 11)),
    ),
    "rating": ({"rating": "2-4"}, pc.field("rating").isin([2.0, 3.0, 4.0])),
    "all": (
        {"since": "2026-06-01", "rating": "1-3", "entity": "Grand Meridian"},
        (pc.field("date") >= date(2026, 6, 1))
        & (pc.field("rating") <= 3)
        & (pc.field("entity") == "Grand Meridian"),
    ),
}


def assert_rows_equal(actual, expected, key_columns, columns):
    def index_cells(rows):
        return {
            (*(row[key] for key in key_columns), column): row[column] for row in rows for column in columns
        }

    assert expected
    assert index_cells(actual) == pytest.approx(index_cells(expected), abs=1e-5)


def assert_scores(page, expected):
    records = [record for record in download_records(page) if record["kind"] == "score"]
    assert_rows_equal(records, expected, ["feature"], SCORE_COLUMNS)
    shown = dict(zip(get_texts(page, ".scores tbody a"), get_numbers(page, ".scores tbody tr"), strict=True))
    for row in expected:
        assert shown[row["feature"]][:5] == pytest.approx(
            [row[name] for name in SCORE_COLUMNS[:5]], abs=0.0051
        )


def assert_themes(page, expected):
    assert_rows_equal(
        [row for row in download_records(page) if row["theme"]], expected, ["theme"], THEME_COLUMNS
    )
    themes = {row["theme"]: row for row in expected}
    for name, figures in zip(
        get_texts(page, ".theme h3 a"), get_numbers(page, ".theme .figures"), strict=True
    ):
        row = themes[name]
        assert figures == [
            row["reviews"],
            pytest.approx(100 * row["share"], abs=0.51),
            pytest.approx(row["rating_gap"], abs=0.051),
        ]


def compute_themes(results, reviews):
    """Compute the `themes` table of `reviews` with the job's functions."""
    reviews = with_columns(reviews, group=pa.repeat("", len(reviews)))
    themes = results.table("themes", ["theme", "kind", "topic"])
    triplets = results.table("triplets", [*REVIEW_KEY, "theme", "polarity"]).join(themes, "theme")
    memberships = list_memberships(triplets.join(reviews, REVIEW_KEY, join_type="inner"))
    day_counts = count_reviews_by_day(reviews)
    centres = with_columns(
        themes, group=[""] * len(themes), subject=themes["theme"], names_theme=[True] * len(themes)
    )
    sums = sum_memberships(memberships, find_windows(day_counts))
    return summarise_themes(sums, day_counts, count_cooccurrences(memberships), centres).to_pylist()


def list_salient_features(results):
    return results.table("features").filter(pc.field("polarity").is_valid()).to_pylist()


def test_overview_equals_themes_and_features_tables(open_report, demo_results):
    page = open_report(demo_results)
    assert_themes(page, demo_results.table("themes").to_pylist())
    assert_scores(page, list_salient_features(demo_results))


@pytest.mark.parametrize("filter_name", FILTERS)
def test_filtered_figures_equal_filtered_tables(open_report, demo_results, filter_name):
    parameters, condition = FILTERS[filter_name]
    page, reviews = open_report(demo_results), demo_results.table("reviews").filter(condition)
    navigate_to(page, **parameters)
    votes = demo_results.table("polarities").join(reviews, REVIEW_KEY, join_type="left semi")
    assert_scores(page, summarise_votes(count_votes(votes, ["feature"])).to_pylist())
    assert_themes(page, compute_themes(demo_results, reviews))
    assert f"average rating {mean(reviews['rating'].to_pylist()):.2f}" in get_text(page, ".lead")

    navigate_to(page, view="heatmap", rows="features", **parameters)
    triplets = demo_results.table("triplets").join(reviews, REVIEW_KEY, join_type="left semi")
    rooms = triplets.filter((pc.field("salient_feature") == "room") | (pc.field("term_feature") == "room"))
    topics = count_votes(compute_votes(rooms, REVIEW_KEY, "topic"), ["feature"]).to_pylist()
    assert {
        row["topic"]: row["complaints"]
        for row in download_records(page)
        if row["feature"] == "room" and row["complaints"]
    } == {
        row["feature"]: row["complaints"]
        for row in topics
        if row["complaints"] and row["feature"] != "overall"
    }


def test_filter_controls_edit_link(open_report, demo_results):
    page = open_report(demo_results, "view=fix")
    set_value(page, "#max-rating-filter", "2")
    set_value(page, "#until-filter", "2026-06-30")
    assert page.evaluate("location.hash") == "#view=fix&rating=1-2&until=2026-06-30"
    assert get_texts(page, ".filter-status") == ["Only reviews up to 30 Jun 2026, rated 1 to 2"]
    assert page.evaluate("document.activeElement.id") == "until-filter"
    assert all("rating=1-2" in href for href in page.evaluate("[...document.links].map(link => link.hash)"))
    set_value(page, "#dates-filter", "2026-12-26")
    assert (get_value(page, "#since-filter"), get_value(page, "#until-filter")) == ("2026-12-26", "")
    click_element(page, "#clear-filters")
    assert page.evaluate("location.hash") == "#view=fix"
    navigate_to(page, since="2030-01-01")
    assert get_texts(page, "h1") == ["No reviews in view"]


def test_heatmap_equals_topic_summary(open_report, demo_results):
    page = open_report(demo_results, "view=heatmap")
    topics = demo_results.table("topic_summary").filter(
        (pc.field("complaints") > 0) & (pc.field("topic") != "overall")
    )
    records = download_records(page)
    assert_rows_equal(
        [row for row in records if row["complaints"]], topics.to_pylist(), ["entity", "topic"], ["complaints"]
    )
    assert get_texts(page, ".heatmap td") == [
        f"{row['complaints'] * 2:.0f}%" if row["complaints"] else "·" for row in records
    ]


def test_entity_compare_and_trend_equal_tables_with_copies(open_report, hotel_results):
    page, summary = open_report(hotel_results), hotel_results.table("summary").to_pylist()
    assert_scores(page, list_salient_features(hotel_results))
    for name in (ALDER, ROYAL, TINY):
        navigate_to(page, entity=name)
        assert_scores(page, [row for row in summary if row["entity"] == name])
    navigate_to(page, view="compare")
    assert_rows_equal(download_records(page), summary, ["entity", "feature"], SCORE_COLUMNS)
    navigate_to(page, entity=ALDER, feature="room", period="month")
    trends = hotel_results.table("trends").filter(
        (pc.field("entity") == ALDER) & (pc.field("feature") == "room")
    )
    expected = with_columns(trends, value=trends["month"].cast(pa.string())).to_pylist()
    months = [row for row in download_records(page) if row["breakdown"] == "month"]
    assert_rows_equal(months, expected, ["value"], SCORE_COLUMNS)


def test_by_option_and_groups_equal_tables(open_report, hotel_results, grouped_results):
    page = open_report(hotel_results, "view=compare", by="brand")
    assert get_texts(page, ".grid tbody a") == ["North", "South", "(no brand)"]
    expected = summarise_values(hotel_results.table("polarities"), hotel_results.table("reviews"), "brand")
    records = [row | {"entity": row["brand"] or ""} for row in download_records(page)]
    assert_rows_equal(records, expected.to_pylist(), ["entity", "feature"], SCORE_COLUMNS)
    page = open_report(grouped_results)
    for group in ("Bergen", "Oslo"):
        set_value(page, "#navbar select", group)
        assert_scores(page, [row for row in list_salient_features(grouped_results) if row["group"] == group])
