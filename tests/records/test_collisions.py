import pytest

from opinionflow.records.collisions import IdMatches, are_unrelated


@pytest.mark.parametrize(
    ("colliding_ids", "id_count", "known_count", "expected"),
    [
        (["a1f3c9", "b7e2d4"], 2, 0, True),  # the whole file
        (["81", "82", "83"], 100, 0, True),  # a range
        ([str(number * 97) for number in range(10)], 100, 0, True),  # many, and no real edit
        (["17"], 1, 0, False),
        (["17", "230"], 100, 0, False),  # rewrites in a feed of new reviews
        (["a1f3c9", "b7e2d4"], 100, 0, False),
        (["1", "2"], 5, 3, False),  # rewrites in a cumulative export
    ],
)
def test_are_collisions_separates_them_from_rewrites(colliding_ids, id_count, known_count, expected):
    matches = sum(
        (IdMatches(match_count=1, collision_count=1, sample_ids=[review_id]) for review_id in colliding_ids),
        IdMatches(),
    )
    assert matches.are_collisions(id_count, known_count) is expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It was a lovely pool.", True),
        ("The bathroom was spotless.", False),
        ("Update: they refunded us.", False),
        ("Updated lobby, lovely pool.", True),
        ("", False),
    ],
)
def test_are_unrelated_compares_content_words(text, expected):
    assert are_unrelated("The bathroom was dirty and it was cold.", text) is expected


def test_are_unrelated_ignores_vocabulary_that_reviews_of_one_entity_share():
    text = "Clean room, friendly staff, comfortable bed, noisy street."
    assert are_unrelated(text, "Clean room, friendly staff, cold breakfast, expensive parking.")
    assert not are_unrelated(text, text.replace("friendly", "rude"))


def test_are_collisions_detects_scattered_ids_that_all_collide():
    matches = IdMatches(match_count=5, collision_count=5, sample_ids=["35", "70", "105", "140", "175"])
    assert matches.are_collisions(id_count=60, known_count=0)
