import pytest

from opinionflow.errors import InputError, OpinionflowError
from opinionflow.records.validation import validate_append, validate_review_ids, validate_run
from tests.records.helpers import count_rows

UNRELATED_TEXTS = ["The lift never worked.", "Parking costs twenty pounds.", "Lovely garden behind it."]
VALID_ROW = {"text": "A good room."}
MALFORMED_ROW = {"reason": "malformed", "detail": "3 fields"}
FAILING_ROW = {"text": "It went boom."}


def validate_and_count_reviews(*rows):
    counts = count_rows(*rows)
    validate_run(counts)
    validate_review_ids(counts)
    return counts.review_count


def build_numbered_rows(file_name, texts):
    return [{"file": file_name, "review_id": str(index), "text": text} for index, text in enumerate(texts)]


def test_validate_review_ids_rejects_ids_that_restart_in_each_file():
    rotated_texts = UNRELATED_TEXTS[1:] + UNRELATED_TEXTS[:1]
    rows = build_numbered_rows("a.csv", UNRELATED_TEXTS) + build_numbered_rows("b.csv", rotated_texts)
    with pytest.raises(InputError, match=r"3 of the 3 review ids in b.csv.* `--column review_id=`"):
        validate_and_count_reviews(*rows)


def test_validate_review_ids_accepts_edited_texts():
    edited_texts = [f"Update: sorted. {text}" for text in UNRELATED_TEXTS]
    rows = build_numbered_rows("a.csv", UNRELATED_TEXTS) + build_numbered_rows("b.csv", edited_texts)
    assert validate_and_count_reviews(*rows) == 3


def test_validate_run_rejects_error_majority_with_most_frequent_cause():
    assert validate_and_count_reviews(VALID_ROW, MALFORMED_ROW) == 1
    with pytest.raises(InputError, match=r"3 of 4 records .* 3 fields"):
        validate_and_count_reviews(VALID_ROW, MALFORMED_ROW, MALFORMED_ROW, FAILING_ROW)
    with pytest.raises(OpinionflowError, match="ValueError: boom") as error_info:
        validate_and_count_reviews(FAILING_ROW)
    assert not isinstance(error_info.value, InputError)


def test_validate_run_lists_reject_reasons_when_no_review_is_usable():
    with pytest.raises(InputError, match="no usable review: 2 empty"):
        validate_and_count_reviews({}, {"text": " "})


def test_validate_append_rejects_malformed_file_but_accepts_single_failure():
    validate_append(count_rows(VALID_ROW, MALFORMED_ROW))
    validate_append(count_rows(FAILING_ROW))
    with pytest.raises(InputError, match=r"1 of 1 records in b.csv are malformed.* 3 fields"):
        validate_append(count_rows(VALID_ROW, VALID_ROW, MALFORMED_ROW | {"file": "b.csv"}))
    with pytest.raises(OpinionflowError, match="2 of 3 records could not be mined"):
        validate_append(count_rows(VALID_ROW, FAILING_ROW, FAILING_ROW))
