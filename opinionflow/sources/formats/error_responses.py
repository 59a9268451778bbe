"""Recognition of an HTTP error body that a download script saved in place of reviews."""

import re
from http import HTTPStatus
from typing import Any

from opinionflow.sources.formats.flatten import contains_review

_ERROR_KEYS = frozenset({"error", "errors", "fault", "errormessage", "errorcode", "errordescription"})
_STATUS_KEYS = frozenset({"status", "statuscode", "code", "httpstatus", "success", "ok"})
_MESSAGE_KEYS = frozenset({"message", "detail", "details", "description", "title", "body", "reason", "msg"})
_METADATA_KEYS = frozenset(
    {"type", "timestamp", "path", "instance", "headers", "documentationurl", "requestid"}
)
_KNOWN_KEYS = _ERROR_KEYS | _STATUS_KEYS | _MESSAGE_KEYS | _METADATA_KEYS
_FAILURE_STATUS = re.compile(r"[45]\d\d|error", re.IGNORECASE)
_FAILURE_PHRASES = frozenset(status.phrase.lower() for status in HTTPStatus if status >= 400)
_FAILURE_MESSAGE = re.compile(r"rate limit|\bapi.?key|\btoken\b|credentials|authenticat|quota", re.IGNORECASE)
_MAX_KEY_COUNT = 10


def is_error_response(value: Any, is_document_root: bool = False) -> bool:
    """Return whether the JSON `value` reports a failed request.

    Args:
        value: A document, or one line or page of it.
        is_document_root: Whether `value` is an entire file. Only then does a message's wording count.
    """
    if not isinstance(value, dict) or len(value) > _MAX_KEY_COUNT:
        return False
    has_failure_flag = value.get("success") is False or value.get("ok") is False
    if "text" in value and not has_failure_flag:
        return False
    fields = {key.lower().replace("_", ""): item for key, item in value.items() if item and item != "0"}
    if not _ERROR_KEYS.isdisjoint(fields):
        return not contains_review({key: item for key, item in fields.items() if key not in _KNOWN_KEYS})
    if not fields.keys() <= _KNOWN_KEYS | {"text"}:
        return False
    if has_failure_flag:
        return True
    if any(_FAILURE_STATUS.fullmatch(str(fields[key])) for key in fields.keys() & _STATUS_KEYS):
        return True
    messages = [item for key in ("message", "detail") if isinstance(item := fields.get(key), str)]
    return any(
        message.lower().rstrip(".") in _FAILURE_PHRASES
        or (is_document_root and _FAILURE_MESSAGE.search(message))
        for message in messages
    )
