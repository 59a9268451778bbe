import json

import pytest

from opinionflow.errors import InputError
from opinionflow.sources.formats import json_files

POSITIVE_REVIEW, NEGATIVE_REVIEW = {"text": "Good room.", "rating": 5}, {"text": "Bad bed.", "rating": 1}


@pytest.mark.parametrize(
    "document",
    [
        [POSITIVE_REVIEW, None, NEGATIVE_REVIEW],
        [[POSITIVE_REVIEW], [NEGATIVE_REVIEW]],
        {"comment": "An export", "rating": 3, "items": [POSITIVE_REVIEW, NEGATIVE_REVIEW]},
        {"reviews": 2, "data": {"edges": [{"node": POSITIVE_REVIEW}, {"node": NEGATIVE_REVIEW}]}},
        {"r1": POSITIVE_REVIEW, "r2": NEGATIVE_REVIEW},
        {"Inn": [POSITIVE_REVIEW], "Ritz": [NEGATIVE_REVIEW]},
        {"text": [POSITIVE_REVIEW["text"], NEGATIVE_REVIEW["text"]], "rating": [5, 1]},
        {"text": {"0": POSITIVE_REVIEW["text"], "1": NEGATIVE_REVIEW["text"]}, "rating": {"0": 5, "1": 1}},
        {
            "columns": ["text", "rating"],
            "data": [list(POSITIVE_REVIEW.values()), list(NEGATIVE_REVIEW.values())],
        },
        [
            {"review": POSITIVE_REVIEW, "replies": [{"text": "Thank you."}]},
            {"review": NEGATIVE_REVIEW, "previews": [{"url": "a"}]},
        ],
    ],
)
@pytest.mark.parametrize("indent", [None, 0])
def test_json_document_reader_supports_layouts(read_records, write_file, document, indent):
    path = write_file(json.dumps(document, indent=indent), "a.json")
    assert read_records(path, fields="row text rating") == [(1, "Good room.", 5), (2, "Bad bed.", 1)]


def test_json_document_reader_inherits_only_entity_from_parent(read_records, write_file):
    hotels = [{"id": "h1", "name": "Inn", "city": "Leeds", "rating": 3, "reviews": [{"text": "Good."}]}]
    path = write_file(json.dumps([*hotels, {"name": "New", "reviews": []}]), "a.json")
    assert read_records(path, fields="entity review_id rating kept", keep=("city",)) == [
        ("Inn", None, None, ["Leeds"])
    ]


def test_json_document_reader_reads_concatenated_responses(read_records, write_file):
    path = write_file(
        "\n".join(json.dumps({"reviews": [row]}, indent=1) for row in (POSITIVE_REVIEW, NEGATIVE_REVIEW)),
        "a.json",
    )
    assert read_records(path, fields="rating") == [5, 1]


def test_json_document_reader_accepts_column_option_for_unknown_field(read_records, write_file):
    path = write_file(json.dumps({"rows": [{"answer": {"said": "It was good."}}] * 2}), "a.json")
    assert read_records(path, fields="text", columns={"text": "answer.said"}) == ["It was good."] * 2


def test_json_lines_reader_finds_field_absent_from_first_rows(read_records, write_file):
    path = write_file(
        '{"stars": 5, "padding": "0123456789"}\n' * 9000 + '{"comment": "Good room."}', "a.json"
    )
    assert read_records(path, fields="text")[-1] == "Good room."


def test_json_lines_reader_preserves_digits_of_numeric_ids(read_records, write_file):
    path = write_file(
        '{"review_id": 12345678901234567890123, "text": "a"}\n{"review_id": 12.0, "text": "b"}', "a.json"
    )
    assert read_records(path, fields="review_id") == ["12345678901234567890123", "12"]


def test_read_work_unit_replaces_lone_surrogates(read_records, write_file):
    path = write_file(r'{"text": "Good \ud83d", "brand": "\ude00"}', "a.json")
    assert read_records(path, fields="text kept", keep=("brand",)) == [("Good \ufffd", ["\ufffd"])]


@pytest.mark.parametrize(
    "invalid_line", ['{"text": "cut', "42", '{"a":' * 70 + "1" + "}" * 70, "[" * 50_000], ids=len
)
@pytest.mark.parametrize("invalid_index", [0, 1, 2])
def test_json_lines_reader_rejects_invalid_line_with_line_number(
    read_records, write_file, invalid_line, invalid_index
):
    lines = [json.dumps(POSITIVE_REVIEW), json.dumps(NEGATIVE_REVIEW)]
    lines.insert(invalid_index, invalid_line)
    records = read_records(write_file("\n".join(lines), "a.json"), fields="row reason")
    assert records == [(index + 1, "malformed" if index == invalid_index else None) for index in range(3)]


def test_json_document_reader_reads_nested_lists_within_depth_limit(read_records, write_file):
    path = write_file('{"a": [' * 30 + json.dumps(POSITIVE_REVIEW) + "]}" * 30, "a.json")
    assert read_records(path, fields="text") == ["Good room."]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('[\n{"text": "a"},\n{"text": "b', "truncated JSON at line 3, column 10"),
        *(('{"a":' * depth + "1" + "}" * depth, "nested over 64") for depth in (65, 20_000, 1_000_000)),
    ],
    ids=["truncated", "over depth limit", "over recursion limit", "over stack size"],
)
def test_json_document_reader_rejects_invalid_document(read_records, write_file, content, message):
    with pytest.raises(InputError, match=message):
        read_records(write_file(content, "a.json"))


def test_json_document_reader_rejects_oversized_document(read_records, write_file, monkeypatch):
    monkeypatch.setattr(json_files, "MAX_JSON_BYTES", 100)
    with pytest.raises(InputError, match="Save it as JSON Lines"):
        read_records(write_file(json.dumps([POSITIVE_REVIEW] * 10), "a.json"))


def test_flatten_to_rows_limits_parent_fields(read_records, write_file):
    document = {
        "users": {f"u{index}": "Sam" for index in range(500)},
        "hotel": "Inn",
        "reviews": [POSITIVE_REVIEW, NEGATIVE_REVIEW],
    }
    path = write_file(json.dumps(document), "a.json")
    assert read_records(path, fields="entity") == ["Inn", "Inn"]
    with pytest.raises(InputError, match="no column"):
        read_records(path, keep=("users.u499",))
