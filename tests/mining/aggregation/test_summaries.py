from datetime import date

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from opinionflow.mining.aggregation.summaries import (
    SUMMARY_KEY,
    compute_votes,
    count_votes,
    summarise_entities,
    summarise_months,
    summarise_topics,
    summarise_values,
)


def build_polarities(votes, dates=None):
    key_columns = {name: [name] * len(votes) for name in ("entity", "group", "feature")}
    return pa.table(
        {**key_columns, "polarity": votes, "date": pa.array(dates or [None] * len(votes), pa.date32())}
    )


def summarise_single_feature(votes):
    (row,) = summarise_entities(build_polarities(votes)).to_pylist()
    return row


def test_summarise_entities_matches_worked_example():
    # With z² = 3.8415: centre 1 / 7.8415 = 0.1275, variance 5.3415 / 7.8415 - 0.0163 = 0.6649, margin 0.5707.
    row = summarise_single_feature([1.0, 0.5, -0.5, 0.0])
    assert (row["reviews"], row["positive"], row["negative"], row["polarity"]) == (4, 2, 1, 0.25)
    assert (row["polarity_low"], row["polarity_high"]) == pytest.approx((-0.4432, 0.6983), abs=1e-3)


def test_confidence_interval_is_wide_for_few_or_identical_votes():
    assert summarise_single_feature([0.9])["polarity_low"] < -0.5
    assert summarise_single_feature([0.9] * 3)["polarity_low"] < 0
    assert 0.8 < summarise_single_feature([0.9] * 100)["polarity_low"] < 0.85


@given(st.lists(st.floats(-1, 1), min_size=1, max_size=40))
def test_confidence_interval_contains_mean(votes):
    row = summarise_single_feature(votes)
    assert -1 <= row["polarity_low"] <= row["polarity"] <= row["polarity_high"] <= 1


def test_summarise_months_groups_by_month_and_excludes_undated_reviews():
    dates = [date(2024, 1, 1), date(2024, 1, 31), date(2025, 1, 5), None]
    trends = summarise_months(build_polarities([1.0, 0.0, -1.0, 1.0], dates))
    assert trends.select(["month", "polarity"]).to_pydict() == {
        "month": [date(2024, 1, 1), date(2025, 1, 1)],
        "polarity": [0.5, -1.0],
    }


def test_summarise_values_merges_entities_and_excludes_copies():
    review_keys = {"entity": ["a", "b", "c", "d", "e"], "review_id": ["1"] * 5}
    votes = pa.table({**review_keys, "feature": ["room"] * 5, "polarity": [1.0, 0.5, -1.0, -0.5, 0.25]})
    reviews = pa.table(
        {
            **review_keys,
            "date": [date(2024, 1, 9), None, date(2024, 1, 9), date(2024, 2, 9), None],
            "copy": [False, False, True, False, False],
            "polarity": ["x", "x", "x", "y", None],  # a --keep column may have any name
        }
    )
    rows = summarise_values(votes, reviews, "polarity").sort_by("entity")
    assert rows.select(["entity", "reviews", "polarity"]).to_pydict() == {
        "entity": ["", "x", "y"],
        "reviews": [1, 2, 1],
        "polarity": [0.25, 0.75, -0.5],
    }
    assert rows["polarity_low"][1].as_py() == summarise_single_feature([1.0, 0.5])["polarity_low"]
    months = summarise_values(votes, reviews, "polarity", monthly=True).sort_by("entity")
    assert months.select(["entity", "month"]).to_pydict() == {
        "entity": ["x", "y"],
        "month": [date(2024, 1, 1), date(2024, 2, 1)],
    }


def test_compute_votes_averages_non_neutral_opinions_and_flags_each_sign():
    triplets = pa.table(
        {"review": [1, 1, 1, 2, 2], "topic": ["size"] * 4 + [None], "polarity": [1.0, -0.5, 0.0, 0.5, -1.0]}
    )
    assert compute_votes(triplets, ["review"], "topic").to_pylist() == [
        {"review": 1, "feature": "size", "polarity": 0.25, "opinions": 2, "complaint": True, "praise": True},
        {"review": 2, "feature": "size", "polarity": 0.5, "opinions": 1, "complaint": False, "praise": True},
    ]


def test_summarise_topics_counts_complaint_that_netting_hides():
    scope = {"entity": ["Inn"] * 3, "group": [""] * 3, "review": [1, 1, 2]}
    triplets = pa.table({**scope, "topic": ["size"] * 3, "polarity": [1.0, -0.5, -1.0]})
    votes = compute_votes(triplets, list(scope), "topic")
    (row,) = summarise_topics(count_votes(votes, [*SUMMARY_KEY, "review"]).drop_columns("review")).to_pylist()
    assert (row["topic"], row["negative"], row["complaints"], row["praises"]) == ("size", 1, 2, 1)
