import json

import pytest

from opinionflow.sources.formats.flatten import flatten_to_rows


def build_feed_entry(number):
    values = {"id": f"900{number}", "title": "Crashes", "content": "It is broken.", "im:rating": "1"}
    return {"author": {"name": {"label": "Ann"}}, **{key: {"label": value} for key, value in values.items()}}


def test_flatten_to_rows_reads_feed_page_with_one_entry(read_records, write_file, tmp_path):
    metadata = {
        "title": {"label": "iTunes Store: Customer Reviews"},
        "link": [{"attributes": {"rel": "self"}}],
    }
    pages = [{"entry": [build_feed_entry(1), build_feed_entry(2)]}, {"entry": build_feed_entry(3)}, {}]
    for index, page in enumerate(pages):
        write_file(json.dumps({"feed": metadata | page}), f"page{index}.json")
    assert read_records(tmp_path, fields="review_id title text rating") == [
        (f"900{number}", "Crashes", "It is broken.", 1) for number in (1, 2, 3)
    ]


@pytest.mark.parametrize("list_name", ["reviews_data", "items"])
def test_flatten_to_rows_does_not_take_review_count_for_text(list_name):
    record = {"name": "Inn", "reviews": "212", list_name: [{"review_text": "Good."}, {"review_text": "Bad."}]}
    rows = [(row["parent.name"], row["review_text"]) for row in flatten_to_rows(record)]
    assert rows == [("Inn", "Good."), ("Inn", "Bad.")]


def test_flatten_to_rows_keeps_answer_without_question():
    record = {
        "hate": {"text": "What do you dislike?", "value": "The price."},
        "a": {"text": "Good.", "value": 5},
    }
    assert list(flatten_to_rows(record)) == [{"hate": "The price.", "a.text": "Good.", "a.value": "5"}]
