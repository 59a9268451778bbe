import random

import pytest

TEXTS_BY_RATING = {
    1: "It was awful and we hated it",
    2: "The bed was poor",
    3: "We had a room",
    4: "The bed was nice",
    5: "It was wonderful and we loved it",
}


def build_csv(name, ratings, values):
    rows = (
        f"Inn {index % 2},{value},{TEXTS_BY_RATING[rating]} in week {index}.\n"
        for index, (rating, value) in enumerate(zip(ratings, values, strict=True))
    )
    return f"hotel,{name},text\n{''.join(rows)}"


@pytest.mark.parametrize(("row_count", "is_selected"), [(3, False), (6, False), (15, True), (400, True)])
def test_revise_rating_selects_unnamed_column_only_with_enough_rows(
    read_records, write_file, row_count, is_selected
):
    ratings = [1 + index % 5 for index in range(row_count)]
    path = write_file(build_csv("q7", ratings, ratings))
    assert read_records(path, fields="rating") == (ratings if is_selected else [None] * row_count)


def test_revise_rating_keeps_decimal_scores_in_large_file(read_records, write_file):
    rng = random.Random(0)
    scores = [rng.choice([5.4, 6.3, 7.9, 8.8, 9.6]) for _ in range(400)]
    assert read_records(write_file(build_csv("score", [4] * 400, scores)), fields="rating") == scores


def test_revise_rating_selects_unnamed_column_of_labels(read_records, write_file):
    ratings, labels = [1, 2, 3, 4, 5] * 3, ["Terrible", "Poor", "Average", "Good", "Excellent"] * 3
    assert read_records(write_file(build_csv("Q1", ratings, labels)), fields="rating") == ratings


@pytest.mark.parametrize(
    ("name", "values"), [("Rate", [89, 120, 95]), ("score", [3, 250, 1800]), ("Grade", [7, 9, 6])]
)
def test_assign_named_rating_ignores_other_meanings_of_name(read_records, write_file, name, values):
    assert read_records(write_file(build_csv(name, [1, 3, 5], values)), fields="rating") == [None] * 3


def test_assign_named_rating_prefers_numbers_to_labels(read_records, write_file):
    assert read_records(write_file("rating,score,text\nGood,7,Nice bed\n"), fields="rating") == [7]
