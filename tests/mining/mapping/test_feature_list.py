import pytest

from opinionflow.errors import InputError
from opinionflow.mining.mapping import parse_feature_list, read_feature_list
from opinionflow.mining.mapping.feature_list import select_group_features

EXPECTED_FEATURES = {"room": (), "front desk": ("reception", "check-in")}


@pytest.mark.parametrize(
    "text",
    [
        "room\nfront desk: reception, check-in\n",
        "\ufeffRoom\r\n\r\nFront  Desk :Reception,Check-In,\r\n",
        "# comment\nroom  # any kind: all\n-----\nfront\u00a0desk: reception; check-in",
        "- room:\n2) front desk：reception, check-in, reception, front desk",
        'room,,\n"front desk: reception, check-in",,\n',
        "room\rfront desk: reception\rROOM\rfront-desk: check-in",
    ],
)
def test_parse_feature_list_ignores_formatting(text):
    assert parse_feature_list(text) == EXPECTED_FEATURES


def test_parse_feature_list_preserves_symbols_and_plurals():
    assert list(parse_feature_list("C#\nC++\n4K video\nRooms")) == ["c#", "c++", "4k video", "rooms"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "contains no feature"),
        ("# none yet\n\n", "contains no feature"),
        ("room\n: wifi", "Line 2 .* ': wifi'"),
        ("room, staff, price", "Line 1 .* one feature per line"),
        ("room\tsuite", "Line 1 .* one feature per line"),
        ("room: suite staff: waiter", "Line 1 .* one feature per line"),
        (
            "internet: wifi\n\nsignal: Wi-Fi",
            "Line 3 .* 'wi-fi' to 'signal', but line 1 assigns it to 'internet'",
        ),
        ("service: staff\nstaff", "Line 2 .* line 1 assigns it to 'service'"),
    ],
)
def test_parse_feature_list_rejects_invalid_list_with_line_number(text, message):
    with pytest.raises(InputError, match=message):
        parse_feature_list(text)


def test_select_group_features_prefers_lines_of_group():
    features = parse_feature_list("price\n[Aisle #1: Toys] Size: fit, !font size # note\n[] size\n[b] fit")
    assert select_group_features(features, "Aisle #1: Toys") == {"size": ("fit", "!font size")}
    assert select_group_features(features, "") == {"size": ()}
    assert select_group_features(features, "other") == {"price": ()}
    assert read_feature_list(features) == features


@pytest.mark.parametrize("text", ["room\n!guy", "room\n[toys]"])
def test_parse_feature_list_rejects_line_without_feature(text):
    with pytest.raises(InputError, match="Line 2"):
        parse_feature_list(text)
