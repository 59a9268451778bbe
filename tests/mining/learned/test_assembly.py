import pytest

from opinionflow.mining.types import ExtractedTriplet
from tests.mining.learned.marked_texts import extract_marked


@pytest.mark.parametrize(
    ("marked_text", "feature"),
    [
        ("[The Front Desk] {fine}", "front desk"),
        ("[our rooms] {fine}", "room"),
        ("[Wi-Fi] {fine}", "wi-fi"),
        ("Wi-[Fi] {fine}", "wi-fi"),
        ("[check in] {fine}", "check in"),
        ("[check-ins] {fine}", "check-in"),
        ("[A/C] {fine}", "a/c"),
        ("[pool]/room {fine}", "pool"),
        ("[pool]-{fine}", "pool"),
        ("[fried rice] {fine}", "fried rice"),
        ("[Towels] {fine}", "towel"),
        ("[news] {fine}", "news"),
        ("[chef's menu] {fine}", "chef's menu"),
        ("[It] was {fine}", None),
        ("{Superb} room", None),
    ],
)
def test_assemble_results_names_feature(marked_text, feature):
    (triplet,) = extract_marked(marked_text).triplets
    assert (triplet.feature, triplet.feature_start is None) == (feature, feature is None)


def test_assemble_results_counts_offsets_in_code_points():
    assert extract_marked("😡 Hm.\n[rooms] {so BAD,} sadly", -1).triplets == [
        ExtractedTriplet("room", "so", "bad", False, -1, 6, 11, 12, 18, "learned", 1, "so bad", "size", False)
    ]


def test_assemble_results_replaces_pronoun_with_feature():
    assert extract_marked("The [front desk].\nIt was {superb}").sentences == [
        ["the", "front", "desk", "."],
        ["front desk", "be", "superb"],
    ]


def test_assemble_results_lists_compound_nouns_without_stop_words():
    assert extract_marked("Rooms. One has wi-fi").nouns == [("room", 0, 5, 0), ("wi-fi", 15, 20, 1)]


def test_assemble_results_limits_compound_length():
    (lemmas,) = extract_marked("-".join(["room"] * 50)).sentences
    assert max(lemmas, key=len) == "room-room-room-room"
