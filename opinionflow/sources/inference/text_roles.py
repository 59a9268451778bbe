"""Selection of the columns that hold the review's text, pros and cons."""

from opinionflow.errors import InputError
from opinionflow.sources.inference import column_content as content
from opinionflow.sources.inference import column_words as words
from opinionflow.sources.inference.assignment import RoleAssignment, select_columns
from opinionflow.sources.inference.column_aliases import TEXT_ROLES, format_column_list
from opinionflow.sources.inference.profile import ColumnProfile
from opinionflow.sources.inference.text_candidates import (
    MAX_TITLE_MEAN_LENGTH,
    assign_body,
    build_ambiguity_error,
    format_remedy,
    is_preview_of,
    is_title_of,
    list_prose_columns,
    may_be_review_text,
)
from opinionflow.sources.rows import NoReviewsError
from opinionflow.sources.values.dates import is_date

_CATALOG_WORDS = frozenset(("price", "stock", "inventory", "address", "phone"))


class UnknownTextColumnError(InputError):
    """A table has prose in an unrecognised column, but no ratings or dates. It may contain only notes."""


def assign_text_roles(assignment: RoleAssignment) -> None:
    """Assign "text", "pros" and "cons", and "title" if its column has the name of a text column.

    Raises:
        NoReviewsError: The file has no column of review text.
        InputError: The text column is ambiguous or unrecognised.
    """
    for role in ("pros", "cons"):
        assignment.assign_first(role, filter(content.contains_words, assignment.list_aliases(role)))
    named_roles = set(assignment.columns_by_role)
    for role in ("pros", "cons"):
        assignment.assign_first(role, _list_polarity_answers(assignment, role))
    if assignment.is_open("text"):
        _assign_named_text(assignment)
    if "text" in assignment.explicit_roles:
        return
    if "text" in assignment.disabled_roles and "title" in assignment.columns_by_role:
        return
    text_columns = [column for role, column in assignment.columns_by_role.items() if role in TEXT_ROLES]
    if any(
        (column.role_match or named_roles & set(TEXT_ROLES))
        and (column.priority == 0 or not content.contains_single_words(column))
        for column in text_columns
    ):
        return
    _assign_unnamed_text(assignment, text_columns)


def _list_polarity_answers(assignment: RoleAssignment, role: str) -> list[ColumnProfile]:
    return select_columns(
        assignment.list_unrecognized(),
        lambda column: words.suggest_polarity_role(column.name) == role and may_be_review_text(column),
        lambda column: column.sample and content.contains_words(column),
        lambda column: not content.contains_single_words(column) and not content.is_prose_header(column),
        lambda column: content.contains_prose(column) or not assignment.is_shared_by_reviews(column),
    )


def _assign_named_text(assignment: RoleAssignment) -> None:
    candidates = select_columns(
        assignment.list_aliases("text"),
        lambda column: column.priority == 0 or (column.priority == 1 and content.contains_words(column)),
    )
    multi_word = [column for column in candidates if not content.contains_single_words(column)]
    if not multi_word and {"pros", "cons"} & assignment.columns_by_role.keys():
        candidates = [column for column in candidates if column.priority == 0]
    candidates = multi_word or [column for column in candidates if column.non_empty_count] or candidates
    if len(candidates) > 1:
        candidates = [column for column in candidates if not content.contains_replies(column)] or candidates
        body = max(candidates, key=lambda column: column.mean_length)
        others = [column for column in candidates if column is not body]
        is_qualified_body = bool(body.words & {"long", "full", "detailed", "complete"})
        if (
            others
            and not assignment.is_shared_by_reviews(body)
            and all(
                is_preview_of(other, body)
                or (is_qualified_body and other.mean_length <= MAX_TITLE_MEAN_LENGTH)
                or (other.priority >= body.priority and is_title_of(other, body))
                for other in others
            )
        ):
            assign_body(assignment, body, others)
            return
    best_priority = min((column.priority for column in candidates), default=0)
    selected = [column for column in candidates if column.priority == best_priority]
    if best_priority > 0:  # `review_text_published` is more specific than `Comment`
        selected = [column for column in selected if {"review", "text"} <= column.words] or selected
    if any(column.sample != selected[0].sample for column in selected):
        raise build_ambiguity_error(selected)
    assignment.assign_first("text", selected)


def _assign_unnamed_text(assignment: RoleAssignment, text_columns: list[ColumnProfile]) -> None:
    """Select the text by its values, if it is the only prose and the file has ratings or dates."""
    has_rating, has_date = (role in assignment.columns_by_role for role in ("rating", "date"))
    candidates = list_prose_columns(assignment)
    if not candidates and not text_columns and has_rating and has_date:  # terse reviews: "Nice product"
        candidates = select_columns(
            assignment.list_aliases("text"), content.contains_words
        ) or select_columns(
            assignment.list_unrecognized(),
            lambda column: (
                not content.contains_single_words(column) and not assignment.is_shared_by_reviews(column)
            ),
            lambda column: may_be_review_text(column) and content.contains_opinions(column),
        )
    if len(candidates) > 1:  # a repeated value describes the entity, or is a choice in a form
        candidates = [
            column for column in candidates if not assignment.is_shared_by_reviews(column)
        ] or candidates
    # Beside pros and cons, only a survey's one other open question is review text.
    if len(text_columns) > 1 and (len(candidates) != 1 or not candidates[0].name.endswith("?")):
        return
    if not candidates:
        if text_columns:
            return
        names = format_column_list([column.name for column in assignment.columns])
        raise NoReviewsError(f"no column of review text among {names} (--column text=NAME selects one)")
    has_header = not any(
        content.is_prose_header(column) or is_date(column.name) for column in assignment.columns
    )
    if len(candidates) == 1 and has_header and assignment.is_open("text"):
        column = candidates[0]
        if column.words & words.DESCRIPTION_WORDS:
            is_catalog = any(other.words & _CATALOG_WORDS for other in assignment.columns)
            evidence = [has_date, not is_catalog, content.contains_personal_experience(column)]
            is_review = has_rating and sum(evidence) >= 2
        else:
            is_review = has_rating or (has_date and not column.words & words.NOTE_WORDS)
        if is_review:
            assignment.columns_by_role["text"] = column
            return
    message = f"no column is recognised as the review text. {format_remedy(candidates)}"
    if not has_header:
        raise InputError(
            f"{message} If the first row is a review, add a header row with the column name text."
        )
    if not has_date and all(column.words & words.DESCRIPTION_WORDS for column in candidates):
        raise NoReviewsError(message)
    if has_rating or has_date:
        raise InputError(message)
    raise UnknownTextColumnError(message) if assignment.record_count > 1 else NoReviewsError(message)
