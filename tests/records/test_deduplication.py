from datetime import date

from tests.records.helpers import deduplicate_rows

LONG_TEXT = (
    "We stayed for three nights in March and had a good room that looked out over the old harbour wall."
)


def get_reject_reasons(*rows):
    return deduplicate_rows(*rows)["reason"].to_pylist()


def test_select_latest_versions_orders_by_date_run_file_and_row():
    old, new = ({"review_id": "007", "text": f"A {word} room."} for word in ("good", "bad"))
    may, june = {"date": date(2024, 5, 1)}, {"date": date(2024, 6, 1)}
    assert get_reject_reasons(new | june, old | may | {"file": "b.csv"}) == [None, "superseded"]
    assert get_reject_reasons(new | may, old) == [None, "superseded"]
    assert get_reject_reasons(new | may, old | {"run": 1}) == [None, "superseded"]
    assert get_reject_reasons(new | {"run": 1}, old | {"file": "b.csv"}) == [None, "superseded"]
    assert get_reject_reasons(new | {"file": "b.csv"}, old) == [None, "superseded"]
    assert get_reject_reasons(old, new) == ["superseded", None]


def test_select_latest_versions_accepts_empty_but_not_malformed_version():
    review, empty = {"review_id": "1", "text": "A good room."}, {"review_id": "1"}
    assert get_reject_reasons(review, empty) == [None, "empty"]
    for later in ({"run": 1}, {"file": "b.csv"}, {"date": date(2024, 5, 1)}):
        assert get_reject_reasons(review, empty | later) == ["superseded", "empty"]
        assert get_reject_reasons(review, empty | later | {"reason": "malformed"}) == [None, "malformed"]


def test_select_latest_versions_scopes_ids_by_entity():
    rows = ({"review_id": "1", "entity": entity, "text": "A good room."} for entity in "ab")
    assert get_reject_reasons(*rows) == [None, None]


def test_repeated_short_text_gets_distinct_order_independent_ids():
    rows = [{"text": "Good hotel", "rating": 4}, {"text": "Good hotel", "rating": 5}]
    forward, backward = deduplicate_rows(*rows), deduplicate_rows(*reversed(rows))
    assert forward["reason"].to_pylist() == [None, None]
    assert forward["review_id"].to_pylist() == backward["review_id"].to_pylist()[::-1]
    assert len(set(forward["review_id"].to_pylist())) == 2


def test_select_latest_versions_rejects_identical_record_in_second_file():
    rows = [{"text": "Good hotel"}, {"text": "Good hotel", "file": "b.csv"}]
    assert get_reject_reasons(*rows) == ["duplicate", None]


def test_mark_duplicates_rejects_within_entity_and_marks_copy_across_entities():
    rows = [
        ("b", "1", LONG_TEXT),
        ("a", "3", LONG_TEXT),
        ("a", "2", LONG_TEXT.upper().replace(" ", "  ") + "!"),
    ]
    status = deduplicate_rows(*(dict(zip(("entity", "review_id", "text"), row, strict=True)) for row in rows))
    assert status["reason"].to_pylist() == [None, "duplicate", None]
    assert status["detail"].to_pylist() == [None, "in favour of 2", None]
    assert (status["copy"][0].as_py(), status["copy"][2].as_py()) == (True, False)


def test_mark_duplicates_ignores_superseded_text():
    rows = [{"review_id": "1", "text": LONG_TEXT}, {"review_id": "2", "text": LONG_TEXT}]
    assert get_reject_reasons(*rows, {"review_id": "1", "text": "A bad room."}) == ["superseded", None, None]
