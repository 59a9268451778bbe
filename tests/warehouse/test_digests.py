from datetime import date

import pyarrow as pa
import pytest

from opinionflow.warehouse.digests import compute_part_digests, merge_part_digests

KEY = {"entity": "Inn", "review_id": "1"}
FIRST_ROW = KEY | {"text": "a", "other": "b", "day": date(2024, 1, 1), "number": 0.0, "flag": False}
SECOND_ROW = FIRST_ROW | {"text": "", "number": 0.5}


def compute_digests(*parts):
    schema = pa.Table.from_pylist([FIRST_ROW]).schema
    part_digests = compute_part_digests(pa.Table.from_pylist(rows, schema) for rows in parts)
    return merge_part_digests([part_digests])["digest"].to_pylist()


def test_digest_ignores_row_order_and_partitioning():
    assert compute_digests([FIRST_ROW, SECOND_ROW]) == compute_digests([SECOND_ROW], [], [FIRST_ROW])


@pytest.mark.parametrize(
    "rows",
    [
        [FIRST_ROW],
        [FIRST_ROW, SECOND_ROW, SECOND_ROW, SECOND_ROW],
        [FIRST_ROW | {"number": 0.5}, SECOND_ROW | {"number": 0.0}],
        [FIRST_ROW | {"text": "b", "other": "a"}, SECOND_ROW],
        [FIRST_ROW, SECOND_ROW | {"text": None}],
        [FIRST_ROW | {"number": None}, SECOND_ROW],
        [FIRST_ROW | {"number": 1e-12}, SECOND_ROW],
        [FIRST_ROW | {"flag": True}, SECOND_ROW],
        [FIRST_ROW | {"day": date(2024, 1, 2)}, SECOND_ROW],
    ],
)
def test_digest_changes_with_any_row_change(rows):
    assert compute_digests(rows) != compute_digests([FIRST_ROW, SECOND_ROW])


def test_digest_matches_released_value():
    """Warehouses store these digests, so a different value would make the next load resend every review."""
    assert compute_digests([FIRST_ROW, SECOND_ROW]) == [3821554769950153070]
