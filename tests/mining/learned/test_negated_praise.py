import pytest

from tests.mining.learned.marked_texts import extract_marked


@pytest.mark.parametrize(
    ("marked_text", "phrase"),
    [
        ("The [room] {could not have been nicer}.", "could not have been nicer"),
        ("The [room] couldn’t be more {clean} today.", "couldn't be more clean"),
        ("We {couldnt have asked for} a better [room].", "couldnt have asked for a better"),
        ("I {can't recommend} this [room] highly enough.", "can't recommend this room highly enough"),
        ("I {cannot praise} the [desk] enough.", "cannot praise the desk enough"),
    ],
)
def test_negated_praise_is_positive(marked_text, phrase):
    (triplet,) = extract_marked(marked_text, -0.5).triplets
    assert (triplet.phrase, triplet.negated, triplet.polarity) == (phrase, False, 1)


@pytest.mark.parametrize(
    "marked_text",
    [
        "The [room] {could have been nicer}.",
        "The [room] {could not have been dirtier}.",
        "The [room] {could not have been more bad}.",
        "I {can't recommend} this [room]. Enough said.",
        "I {can't say enough bad things} about the [room].",
        "They {couldn't do enough} to fix the [room].",
        "It couldn't be nicer, but the [room] is {small}.",
    ],
)
def test_similar_complaint_stays_negative(marked_text):
    assert extract_marked(marked_text, -0.5).triplets[0].polarity == -0.5
