"""Test the page's conclusions on reviews whose truth is known."""

from datetime import date, timedelta
from statistics import mean

import pytest

import opinionflow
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
from tests.report.synthetic_results import ALDER, FRENCH_REVIEW_COUNT, ROYAL, TINY, VERSIONS
from tests.stored_results import make_review, store_result

pytestmark = pytest.mark.servers


def store_reviews(directory, *batches):
    """Store a result with `count` reviews for each `(count, overrides)` of `batches`."""
    overrides = [values for count, values in batches for _ in range(count)]
    reviews = [make_review(index, **values) for index, values in enumerate(overrides)]
    return opinionflow.open(store_result(directory / "result", reviews, rejects=()))


def test_praise_then_complaints_is_worse_lately(open_report, tmp_path):
    results = store_reviews(
        tmp_path,
        (140, {"maps_to": "breakfast", "polarity": 0.7, "date": date(2024, 11, 1)}),
        (60, {"maps_to": "breakfast", "polarity": -0.7, "date": date(2024, 12, 1)}),
    )
    page = open_report(results)
    assert get_texts(page, "#worse .items li") == [
        "breakfast ▼ Worse lately +0.70 before 1 Dec 2024, −0.70 since"
    ]
    assert get_texts(page, "#fix .theme:has(blockquote) a") == ["breakfast"]  # the result has no themes
    assert "Best liked" not in get_texts(page, "h2")
    navigate_to(page, feature="breakfast")
    assert "Worse lately: +0.70 before 1 Dec 2024, −0.70 since." in get_text(page, "main")
    navigate_to(page, feature="breakfast", until="2024-11-30")
    text = get_text(page, "main")
    assert ("Not tested" in text, "There is no trend to draw" in text, "not clearly" in text) == (
        True,
        True,
        False,
    )
    navigate_to(page, until="2024-11-30")
    assert get_texts(page, "#worse .note") == ["Not tested: these reviews are all from one day."]


@pytest.mark.parametrize("options", [{}, {"entities": "Large"}])
def test_large_entity_is_compared_with_peers_only(open_report, tmp_path, options):
    results = store_reviews(
        tmp_path,
        (220, {"entity": "Large", "polarity": 0.7}),
        (180, {"entity": "Large", "polarity": -0.7}),
        (40, {"entity": "Small", "polarity": 0.7}),
    )
    page = open_report(results, "entity=Large", **options)
    assert get_texts(page, ".scores tbody td:last-child") == ["+0.70 ▼ Behind"]
    assert "room +0.07 against +0.70 for its peers" in get_texts(page, ".items li")


def test_behind_card_lists_every_feature(open_report, tmp_path):
    features = ["bar", "bed", "pool", "room", "spa"]
    batches = [
        (15, {"entity": entity, "polarity": polarity, "maps_to": feature})
        for feature in features
        for entity, polarity in (("Bad", -0.7), ("Good", 0.7))
    ]
    page = open_report(store_reviews(tmp_path, *batches), "entity=Bad")
    assert get_texts(page, ".cards .complaint a") == features
    assert get_texts(page, ".cards .complaint .note") == ["And 2 more: room, spa"]


def test_average_rating_includes_records_left_out(open_report, hotel_results):
    page = open_report(hotel_results, f"entity={ROYAL}")
    assert f"average rating {mean([4] * 25 + [1] * FRENCH_REVIEW_COUNT):.2f} of 5" in get_text(page, ".lead")
    assert get_text(page, ".heading + .caveat").startswith("75% of 100 records left out: 75 in French (75%).")


def test_fix_tab_retains_entity(open_report, hotel_results):
    page = open_report(hotel_results, f"entity={ROYAL}")
    click_element(page, "#navbar a[href*='view=fix']")
    assert get_texts(page, "h1") == [f"What to fix first: {ROYAL}"]
    assert {row["feature"] for row in download_records(page) if row["feature"]} == {"room", "wifi"}


def test_fix_list_ranks_by_rating_gap_before_count(open_report, hotel_results):
    page = open_report(hotel_results, f"entity={ALDER}&view=fix")
    assert "rude" in get_texts(page, ".theme a")[0]
    counts = [figures[0] for figures in get_numbers(page, ".figures")]
    assert counts[:2] == [12, 36]
    assert "association, not cause" in get_text(page, "main")


def test_ranking_lists_small_sample_last_without_rank(open_report, hotel_results):
    page = open_report(hotel_results, "feature=Room")
    assert get_texts(page, ".ranking tbody a") == [ALDER, ROYAL, TINY]
    assert get_texts(page, ".ranking .rank") == ["1", "2", ""]
    assert get_texts(page, ".ranking .tag") == ["Liked", "Disliked", "Too few reviews"]


def test_versions_view_finds_new_complaint(open_report, hotel_results):
    page = open_report(hotel_results, f"entity={ALDER}&view=versions")
    assert get_texts(page, ".versions tbody th") == VERSIONS[::-1]
    assert get_texts(page, ".theme .detail") == ["None in 2.0-beta, 100% in 2.0"]
    assert "breakfast" in get_texts(page, ".theme a")[0]
    set_value(page, "#version-menu", "1.10")
    assert (get_value(page, "#previous-menu"), get_texts(page, ".theme")) == ("1.9", [])


@pytest.mark.parametrize(("day_count", "period"), [(14, "day"), (140, "week"), (700, "month")])
def test_trend_period_follows_data(open_report, tmp_path, day_count, period):
    batches = [(700 // day_count, {"date": date(2024, 1, 1) + timedelta(day)}) for day in range(day_count)]
    page = open_report(store_reviews(tmp_path, *batches), "feature=room")
    points = [row for row in download_records(page) if row["breakdown"] == period]
    assert (points[0]["value"], sum(row["reviews"] for row in points)) == ("2024-01-01", 700)
    assert len(get_texts(page, ".chart circle")) == len(points)


def test_quotes_match_mean_rating_of_complaints(open_report, tmp_path):
    # The few reviews that rate highly are the latest, and have the highest authority.
    batches = [
        (
            1,
            {
                "polarity": -0.5,
                "rating": rating,
                "date": date(2024, 6, 1) - timedelta(index),
                "text": f"The room was dirty. {index}",
            },
        )
        for index, rating in enumerate([5.0] * 10 + [1.0, 1.0, 2.0] * 30)
    ]
    page = open_report(store_reviews(tmp_path, *batches), "feature=room")
    ratings = [numbers[0] for numbers in get_numbers(page, ".quotes .rating")]
    assert (len(ratings), mean(ratings)) == (4, pytest.approx(1.7, abs=0.5))


def test_demo_shows_request_and_rising_complaint(open_report, demo_results):
    page = open_report(demo_results)
    assert "kettle" in get_texts(page, "#requests .theme")[0]
    assert "hot water" in get_texts(page, "#worse .theme")[0]
    assert len(get_texts(page, "#fix .theme:has(.rating-gap):has(.sparkline):has(blockquote)")) == 5
    click_element(page, "a", get_texts(page, "#worse .theme a")[0])
    assert get_texts(page, ".breakdown tbody a")[0] == "Station Rest Budget Hotel"
    records = download_records(page)
    for breakdown in ("listing", get_value(page, "#period-menu")):
        assert (
            sum(row["reviews"] for row in records if row["breakdown"] == breakdown) == records[0]["reviews"]
        )
