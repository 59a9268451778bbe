from datetime import date, timedelta

import numpy as np
import pytest

from opinionflow.mining.themes.reliability import count_cooccurrences
from opinionflow.mining.themes.statistics import (
    count_reviews_by_day,
    find_windows,
    list_memberships,
    sum_memberships,
    summarise_themes,
)
from tests.mining.themes.factories import build_rows, build_triplets, run_themes


def summarise_rows(rows):
    """Return the row of `themes` for each name."""
    centres, triplets = run_themes(rows)
    day_counts = count_reviews_by_day(build_triplets(list({row["review_id"]: row for row in rows}.values())))
    memberships = list_memberships(triplets)
    sums = sum_memberships(memberships, find_windows(day_counts))
    themes = summarise_themes(sums, day_counts, count_cooccurrences(memberships), centres)
    return {row["theme"]: row for row in themes.to_pylist()}


def test_summarise_themes_counts_each_review_once_and_excludes_copies():
    rows = build_rows({"room|small|size": 4}, rating=2, rating_scale=5)
    rows += [rows[0] | {"phrase": "tiny", "polarity": -1.0}, rows[0] | {"review_id": "copy", "copy": True}]
    rows += build_rows({"room|noisy|noise": 3}, rating=4, rating_scale=5) + build_rows({"|fine|overall": 1})
    themes = summarise_rows(rows)
    expected = {
        "rank": 1,
        "feature": "room",
        "topic": "size",
        "reviews": 4,
        "share": 0.5,
        "polarity": -0.5625,
        "rating_gap": pytest.approx(-2),
        "rising": None,
        "recent_since": None,
    }
    assert {name: themes["room: small"][name] for name in expected} == expected
    assert themes["room: noisy"]["rank"] == 2


def test_summarise_themes_converts_mixed_rating_scales_to_five_stars():
    rows = build_rows({"room|small|size": 3}, rating=4, rating_scale=10)
    rows += build_rows({"|fine|overall": 3}, rating=5, rating_scale=5) + build_rows(
        {"|crashes|reliability": 3}
    )
    themes = summarise_rows(rows)
    assert themes["room: small"]["rating_gap"] == pytest.approx(-3)
    assert (themes["crashes"]["rating_gap"], themes["crashes"]["feature"]) == (None, None)


def test_summarise_themes_reliability_is_principal_singular_vector():
    statements = ("room|small|size", "room|noisy|noise", "staff|rude|service")
    incidence = np.array([[1, 1, 0], [1, 1, 0], [1, 1, 1], [1, 0, 0], [0, 0, 1], [0, 0, 1]])
    rows = [
        row
        for review, theme in np.argwhere(incidence)
        for row in build_rows({statements[theme]: 1}, review_id=str(review))
    ]
    themes, hubs = summarise_rows(rows), np.abs(np.linalg.svd(incidence).Vh[0])
    reliabilities = [themes[name]["reliability"] for name in ("room: small", "room: noisy", "staff: rude")]
    assert reliabilities == pytest.approx((hubs - hubs.min()) / np.ptp(hubs), abs=1e-3)


def test_summarise_themes_flags_theme_of_latest_reviews_in_its_group():
    rows = build_rows({"room|small|size": 190, "|bed bugs|cleanliness": 6, "room|tiny|size": 4})
    rows = [row | {"date": date(2024, 1, 1) + timedelta(index)} for index, row in enumerate(rows)]
    themes = summarise_rows(rows + build_rows({"staff|rude|service": 3}, group="undated"))
    assert [row["rising"] for row in themes.values()] == [False, True, None]
    row = themes["bed bugs"]
    assert (row["recent_since"], row["recent_share"], row["earlier_share"]) == (rows[190]["date"], 0.6, 0)
