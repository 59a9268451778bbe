"""Conversion of a row of any format to a normalised record."""

import re
import unicodedata

from opinionflow.sources.inference.file_schema import FileSchema
from opinionflow.sources.limits import MAX_REVIEW_CHARACTERS
from opinionflow.sources.options import ROLES
from opinionflow.sources.records import InputRecord
from opinionflow.sources.rows import Row, RowError
from opinionflow.sources.values.dates import parse_date
from opinionflow.sources.values.identifiers import GOOGLE_REVIEW_PATH, MISSING_VALUE_PATTERN, parse_review_id
from opinionflow.sources.values.ratings import parse_rating

_NO_COMMENT = (
    r"there are no comments available for this review|this (?:guest|user) did(?:n.t| not) leave a comment"
    r"|the user didn.t write a review, and has left just a rating|no review text"
)


def _compile_placeholder(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?:{pattern})[.!]?", re.IGNORECASE)


_PROS_CONS_PLACEHOLDER = _compile_placeholder(
    rf"no (?:negative|positive|con|pro|comment)s?|nothing|nil|na|{MISSING_VALUE_PATTERN}|{_NO_COMMENT}"
)
_PLACEHOLDERS_BY_ROLE = {
    # Amazon substitutes "Five Stars" for a missing title.
    "title": _compile_placeholder(
        rf"no title|\(no title\)|(?:one|two|three|four|five) stars?|{MISSING_VALUE_PATTERN}"
    ),
    "text": _compile_placeholder(_NO_COMMENT),
    "pros": _PROS_CONS_PLACEHOLDER,
    "cons": _PROS_CONS_PLACEHOLDER,
}


def build_record(file_name: str, row: Row, schema: FileSchema) -> InputRecord:
    """Convert `row` to a record. An invalid row gives a record with `reason` and `detail` set."""
    values = dict.fromkeys(ROLES, "")
    for role, column in schema.columns.items():
        values[role] = row.cells.get(column, "").strip()
    texts = [_normalize_text(values[role], pattern) for role, pattern in _PLACEHOLDERS_BY_ROLE.items()]
    error = row.error
    review_id = parse_review_id(values["review_id"], schema.is_id_in_link)
    if (marker := schema.reply_marker) and marker.is_reply(row.cells, values["rating"]):
        error = RowError("reply", f"marked by the column {marker.column}", "\n".join(filter(None, texts)))
        # With its review's id, a reply would supersede that review.
        if marker.pattern or review_id == parse_review_id(row.cells[marker.column].strip(), False):
            review_id = None
    if (length := sum(map(len, texts))) > MAX_REVIEW_CHARACTERS:
        detail = f"{length:,} characters where the limit is {MAX_REVIEW_CHARACTERS:,}"
        error = RowError("too_long", detail, "\n".join(filter(None, texts)))
    title, text, pros, cons = ("", error.raw_text[:MAX_REVIEW_CHARACTERS].strip(), "", "") if error else texts
    entity = values["entity"]
    if not entity and schema.entity_fallback_column:
        entity = row.cells.get(schema.entity_fallback_column, "").strip()
    if path_match := GOOGLE_REVIEW_PATH.fullmatch(entity):
        entity = path_match[1]
    group = row.cells.get(schema.group_column, "") if schema.group_column else ""
    date = parse_date(values["date"], schema.date_order) if values["date"] else None
    rating, scale = _parse_rating_and_scale(values["rating"], values["rating_scale"], schema.rating_scale)
    return InputRecord(
        file=file_name,
        row=row.number,
        review_id=review_id,
        entity=_normalize_name(entity),
        date=date,
        rating=rating,
        rating_scale=scale,
        title=title,
        text=text,
        pros=pros,
        cons=cons,
        group=_normalize_name(
            entity if schema.group_column and schema.group_column == schema.columns.get("entity") else group
        ),
        kept=[row.cells.get(column, "").strip() if column else "" for column in schema.kept_columns],
        bad_date=date is None and values["date"] != "",
        bad_rating=rating is None and values["rating"] != "",
        reason=error.reason if error else None,
        detail=error.detail if error else None,
    )


def _normalize_text(text: str, placeholder: re.Pattern[str]) -> str:
    if placeholder.fullmatch(text):
        return ""
    # A review's identity must not depend on its line terminators or its Unicode normalisation form.
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", text) if len(text) <= MAX_REVIEW_CHARACTERS else text


def _normalize_name(name: str) -> str:
    """Apply NFC and collapse whitespace, so that visually identical names compare equal."""
    return " ".join(unicodedata.normalize("NFC", name).split())


def _parse_rating_and_scale(
    rating_text: str, scale_text: str, default_scale: float
) -> tuple[float | None, float | None]:
    """Return the rating and its scale, or (None, None) if it is missing, invalid or above the scale."""
    rating = parse_rating(rating_text) if rating_text else None
    if rating is None:
        return None, None
    max_rating = parse_rating(scale_text) if scale_text else None
    scale = rating.scale or (max_rating and max_rating.value) or default_scale
    return (rating.value, scale) if rating.value <= scale else (None, None)
