"""The columns that may hold review text, and how two of them relate."""

import re

from opinionflow.errors import InputError
from opinionflow.sources.inference import column_content as content
from opinionflow.sources.inference import column_words as words
from opinionflow.sources.inference.assignment import RoleAssignment, select_columns
from opinionflow.sources.inference.column_aliases import PARENT_PREFIX, format_column_list
from opinionflow.sources.inference.profile import ColumnProfile

MAX_TITLE_MEAN_LENGTH = 60
_TRUNCATION_SUFFIX = re.compile(r"\W*(?:(?:read )?more)?\W*$", re.IGNORECASE)


def list_prose_columns(assignment: RoleAssignment) -> list[ColumnProfile]:
    """Return the unassigned columns with prose that the reviewer may have written."""
    return select_columns(
        assignment.list_unassigned(),
        lambda column: not column.role_match or column.role_match.role not in ("title", "entity"),
        content.contains_prose,
        may_be_review_text,
    )


def may_be_review_text(column: ColumnProfile) -> bool:
    """Return False for replies, questions, derived copies of the text and fields of the entity."""
    # "Response" is also a survey's word for the review, so its values decide.
    is_excluded_name = column.words & (words.DERIVED_WORDS | (words.REPLY_WORDS - {"response"}))
    is_survey_question = column.name.endswith("?")
    return not (
        (is_excluded_name and not is_survey_question)
        or column.name.startswith(PARENT_PREFIX)
        or content.contains_questions(column)
        or content.contains_replies(column)
    )


def is_title_of(title: ColumnProfile, body: ColumnProfile) -> bool:
    """Return whether `title` is short and `body` is longer: by far, if the short values are sentences."""
    min_length_ratio = 3 if title.compute_match_fraction(lambda value: value.endswith(".")) >= 0.5 else 1.5
    return (
        0 < title.mean_length <= MAX_TITLE_MEAN_LENGTH
        and body.mean_length >= min_length_ratio * title.mean_length
        and 2 * len(body.sample) >= len(title.sample)
        and not content.contains_replies(body, threshold=0.2)
    )


def is_preview_of(preview: ColumnProfile, body: ColumnProfile) -> bool:
    """Return whether nearly all values of `preview` are the start of the value of `body`."""
    match_count = sum(
        body.sample.get(index, "").startswith(_TRUNCATION_SUFFIX.sub("", value))
        for index, value in preview.sample.items()
        if index in body.sample
    )
    return match_count >= 0.9 * len(preview.sample)


def assign_body(assignment: RoleAssignment, body: ColumnProfile, shorter: list[ColumnProfile]) -> None:
    """Make `body` the text. Unless the file has a title, one of `shorter` becomes it."""
    assignment.columns_by_role["text"] = body
    if not assignment.list_aliases("title"):
        assignment.assign_first("title", (column for column in shorter if not is_preview_of(column, body)))


def build_ambiguity_error(candidates: list[ColumnProfile]) -> InputError:
    """Return the error for a file in which any of `candidates` could be the text."""
    return InputError(f"more than one column could be the review text. {format_remedy(candidates)}")


def format_remedy(candidates: list[ColumnProfile]) -> str:
    """Return the sentences that tell the user how to select one of `candidates`."""
    names = format_column_list([column.name for column in candidates])
    remedy = f"Select one with --column text=NAME. Candidates: {names}."
    return remedy + (" The roles title, pros and cons take further columns." if len(candidates) > 1 else "")
