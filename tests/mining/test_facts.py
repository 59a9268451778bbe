import pytest

from opinionflow.mining.facts import extract_facts
from opinionflow.mining.types import MAX_BATCH_TEXTS
from tests.record_factories import build_records, extract_stub_triplets


def mine_rows(*rows):
    return extract_facts(build_records(*rows), extract_stub_triplets).to_pylist()


def test_extract_facts_joins_title_and_text_with_cleaned_offsets():
    (row,) = mine_rows({"title": "Good <b>bed</b> &amp; view 😀", "text": "We had a bad breakfast."})
    assert row["text"] == "Good bed & view 😀\nWe had a bad breakfast."
    assert [
        row["text"][triplet["feature_start"] : triplet["feature_end"]] for triplet in row["triplets"]
    ] == [
        "bed",
        "breakfast",
    ]


def test_extract_facts_isolates_failing_record():
    rows = mine_rows({"text": "A good room."}, {"text": "The room went boom."}, {"text": "A bad bed."})
    assert [(row["reason"], row["detail"]) for row in rows] == [
        (None, None),
        ("failed", "ValueError: boom"),
        (None, None),
    ]
    assert rows[2]["triplets"][0]["feature"] == "bed"


def test_extract_facts_keeps_raw_text_of_rejected_record():
    rows = mine_rows({"text": "a,<b>", "reason": "malformed", "detail": "3 fields"}, {"text": "<br>"})
    assert [(row["reason"], row["detail"], row["text"]) for row in rows] == [
        ("malformed", "3 fields", "a,<b>"),
        ("empty", None, "<br>"),
    ]


def test_extract_facts_reports_progress_for_every_record():
    counts = []
    rows = [{"text": "A good room."}] * (MAX_BATCH_TEXTS + 6)
    extract_facts(build_records(*rows, {"text": ""}), extract_stub_triplets, counts.append)
    assert counts == [MAX_BATCH_TEXTS, 7]


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        (
            {"pros": "The breakfast", "cons": "No parking"},
            [("breakfast", 0.5, "pros"), ("parking", -0.5, "cons")],
        ),
        ({"title": "Our hotel", "cons": "The room service"}, [("room service", -0.5, "cons")]),
        ({"pros": "Good bed and the breakfast"}, [("bed", 0.5, "5"), ("breakfast", 0.5, "pros")]),
        ({"cons": "A bad bed in the room"}, [("bed", -0.5, "5")]),
        ({"pros": "A bad bed, like the room"}, [("bed", -0.5, "5")]),
        ({"cons": "Nothing, we would use this hotel again"}, []),
    ],
)
def test_extract_facts_gives_pros_and_cons_their_polarity(record, expected):
    (row,) = mine_rows(record)
    assert [
        (triplet["feature"], triplet["polarity"], triplet["rule"]) for triplet in row["triplets"]
    ] == expected
    assert len(row["edges"]) == sum(rule == "5" for _, _, rule in expected)
