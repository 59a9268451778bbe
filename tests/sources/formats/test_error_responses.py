import json

import pytest

from opinionflow.errors import InputError

ERROR_BODIES = [
    {"error": {"code": 403, "message": "The caller does not have permission.", "status": "DENIED"}},
    {"errors": [{"status": "401", "title": "Unauthorized", "detail": "It is not valid."}], "data": None},
    {"fault": {"faultstring": "Invalid ApiKey"}},
    {"statusCode": 500, "body": "It was not possible to answer."},
    {"success": False, "message": "This page is not available."},
    {"status": "error", "message": "We are very sorry, but it failed."},
    {"error_message": "The key is expired.", "html_attributions": [], "status": "REQUEST_DENIED"},
    {"message": "Too Many Requests"},
]


@pytest.mark.parametrize("body", [*ERROR_BODIES, {"message": "API rate limit exceeded for this user."}])
def test_json_document_reader_refuses_error_response(read_records, write_file, body):
    with pytest.raises(InputError, match=r"page2\.json: the file is an error response"):
        read_records(write_file(json.dumps(body), "page2.json"))


@pytest.mark.parametrize("body", ERROR_BODIES)
def test_json_lines_reader_rejects_only_error_response(read_records, write_file, body):
    lines = [{"message": "The token was not sent."}, body, {"message": "It was good.", "error": None}]
    path = write_file("\n".join(map(json.dumps, lines)), "pages.jsonl")
    assert read_records(path, fields="detail", columns={"text": "message"}) == [
        None,
        "an error response",
        None,
    ]


@pytest.mark.parametrize(
    "document",
    [
        {"errors": [{"message": "One field is deprecated."}], "reviews": [{"body": "Good room."}]},
        {"error": 0, "status": 200, "reviews": [{"body": "Good room."}]},
        [{"code": 404, "hotel": "Inn", "body": "Good room."}],
    ],
)
def test_is_error_response_keeps_reviews(read_records, write_file, document):
    assert read_records(write_file(json.dumps(document), "a.json"), fields="text") == ["Good room."]
