"""Run the queries in `examples/sql` on every backend."""

import re
from datetime import date
from itertools import count
from pathlib import Path

import pytest

from opinionflow.results.schemas import TABLE_COLUMNS
from tests.stored_results import make_review, store_result

SQL_EXAMPLES_DIRECTORY = Path(__file__).parents[2] / "examples" / "sql"
SELECTED_ENTITY = "Harbour Lantern Inn"
BEFORE_WINDOW, EARLIER, RECENT, FUTURE = (
    date(2019, 6, 1),
    date(2022, 6, 1),
    date(2024, 6, 1),
    date(2204, 6, 1),
)
_REVIEW_IDS = count()


def make_votes(entity, feature, polarities, review_date=RECENT, **values):
    return [
        make_review(next(_REVIEW_IDS), entity, polarity, maps_to=feature, date=review_date, **values)
        for polarity in polarities
    ]


def run_sql_example(warehouse, name):
    query = (SQL_EXAMPLES_DIRECTORY / f"{name}.sql").read_text()
    return warehouse.query(re.sub(rf"\b(FROM|JOIN) ({'|'.join(TABLE_COLUMNS)})\b", r"\1 $.\2", query))


def test_worse_lately_requires_significant_fall_and_min_votes(warehouse, result_directory):
    histories = {
        "fell": ([0.75] * 20, [-0.5] * 12),
        "rose": ([-0.5] * 20, [0.75] * 12),
        "few recent votes": ([1.0] * 40, [-1.0] * 9),
        "few earlier votes": ([1.0] * 9, [-1.0] * 40),
        "noisy": ([1.0, 1.0, -1.0] * 4, [1.0, -1.0, -1.0] * 4),
    }
    reviews = make_votes("Inn", "fell", [-1.0] * 3, BEFORE_WINDOW) + make_votes("Inn", "fell", [1.0], FUTURE)
    for feature, (earlier, recent) in histories.items():
        reviews += make_votes("Inn", feature, earlier, EARLIER) + make_votes("Inn", feature, recent)
    warehouse.load(store_result(result_directory, reviews + make_votes("Inn", "fell", [1.0], None)))
    rows = [tuple(row.values()) for row in run_sql_example(warehouse, "worse_lately")]
    assert rows == [("Inn", "fell", 20, 0.75, 12, -0.5, 1.25)]


def test_against_peers_requires_min_votes_and_min_peers(warehouse, result_directory):
    entity_polarities = {"bed": [-0.75] * 10, "view": [1.0] * 40, "bar": [1.0, -0.5] * 5, "spa": [1.0] * 9}
    reviews = [
        row
        for feature, polarities in entity_polarities.items()
        for row in make_votes(SELECTED_ENTITY, feature, polarities)
    ]
    for peer, polarity in (("A", 0.25), ("B", 0.5), ("C", 0.75)):
        reviews += [
            row for feature in entity_polarities for row in make_votes(peer, feature, [polarity] * 10)
        ]
    reviews += make_votes("Few votes", "bed", [-1.0] * 9)
    reviews += [
        row for entity in (SELECTED_ENTITY, "A", "B") for row in make_votes(entity, "gym", [0.5] * 10)
    ]
    warehouse.load(store_result(result_directory, reviews))
    assert [tuple(row.values()) for row in run_sql_example(warehouse, "against_peers")] == [
        ("bed", 10, -0.75, 3, pytest.approx(0.5), "worse"),
        ("bar", 10, 0.25, 3, pytest.approx(0.5), "unclear"),
        ("view", 40, 1.0, 3, pytest.approx(0.5), "better"),
    ]


def test_quotes_returns_context_in_authority_order(warehouse, result_directory):
    text = "😀" * 50 + "room was clean" + "é" * 50
    spans = {"feature_start": 50, "feature_end": 54, "opinion_start": 59, "opinion_end": 64}
    implicit_spans = {"feature_start": None, "feature_end": None, "opinion_start": 0, "opinion_end": 5}
    reviews = make_votes(SELECTED_ENTITY, "room", [0.5], text=text, **spans)
    reviews += make_votes(
        SELECTED_ENTITY, "cleanliness", [-0.5], text="Dirty!", term_feature="room", **implicit_spans
    )
    reviews += (
        make_votes(SELECTED_ENTITY, "room", [0.0])
        + make_votes(SELECTED_ENTITY, "bed", [1.0])
        + make_votes("Lodge", "room", [1.0])
    )
    warehouse.load(store_result(result_directory, reviews))
    quotes = [(row["polarity"], row["quote"]) for row in run_sql_example(warehouse, "quotes")]
    assert quotes == [(0.5, text[10:-10]), (-0.5, "Dirty!")]
