from opinionflow.records.counts import RecordCounts, sum_record_counts


def test_sum_record_counts_adds_fields_and_sorts_mappings_by_count():
    total = sum_record_counts(
        [
            RecordCounts(record_count=3, rejects_by_reason={"malformed": 1, "failed": 2}),
            RecordCounts(record_count=4, known_count=1, rejects_by_reason={"malformed": 2, "empty": 2}),
        ]
    )
    assert (total.record_count, total.known_count, total.review_count) == (7, 1, 0)
    assert list(total.rejects_by_reason.items()) == [("malformed", 3), ("empty", 2), ("failed", 2)]


def test_sum_record_counts_accepts_empty_input():
    assert sum_record_counts([]) == RecordCounts()
