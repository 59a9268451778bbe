"""Selection of the columns that hold the review's date and id."""

from collections.abc import Iterator

from opinionflow.sources.inference import column_words as words
from opinionflow.sources.inference.assignment import RoleAssignment, select_columns
from opinionflow.sources.inference.column_aliases import PARENT_PREFIX
from opinionflow.sources.inference.entity_role import has_nested_reviews
from opinionflow.sources.inference.profile import ColumnProfile
from opinionflow.sources.values.dates import is_date, is_formatted_date
from opinionflow.sources.values.identifiers import REVIEW_LINK_ID

# The key of a column mapping whose column has a URL that contains the review's id.
REVIEW_LINK = "review_link"

_MAX_VERSIONS_PER_REVIEW = 4


def assign_date(assignment: RoleAssignment) -> None:
    """Assign "date". A column of valid dates beats any other, and the date of writing that of an edit."""
    candidates = [
        *assignment.list_aliases("date"),
        *filter(_has_review_dates, assignment.list_unrecognized()),
    ]
    if len(candidates) > 1:
        max_count = max(column.non_empty_count for column in candidates)
        candidates.sort(
            key=lambda column: (
                column.compute_match_fraction(is_date) < 0.5,
                2 * column.non_empty_count < max_count,
                not column.role_match and not column.words & words.DATE_WORDS,
                bool(column.words & words.SECONDARY_DATE_WORDS),
            )
        )
    assignment.assign_first("date", candidates)


def _has_review_dates(column: ColumnProfile) -> bool:
    is_about_author = column.words & words.AUTHOR_WORDS - {"last", "first"} and "review" not in column.words
    if is_about_author or column.words & words.UNRELATED_DATE_WORDS or column.name.startswith(PARENT_PREFIX):
        return False
    if words.consists_of(column.name, words.DATE_WORDS, words.REVIEW_WORDS | {"ms", "iso"}):
        return not column.sample or column.compute_match_fraction(is_date) >= 0.5
    # A serial date or a timestamp is only a number, unless the name says otherwise.
    predicate = is_date if column.words & {"date", "datetime", "dt", "timestamp"} else is_formatted_date
    return "date" in column.candidate_roles and column.compute_match_fraction(predicate) >= 0.7


def assign_review_id(assignment: RoleAssignment) -> None:
    """Assign "review_id", or else `REVIEW_LINK`."""
    assignment.assign_first("review_id", _iter_id_columns(assignment))
    if assignment.is_open("review_id"):
        links = select_columns(
            assignment.list_unrecognized(),
            lambda column: "review" in column.words and column.words & {"link", "url"},
            # In Play Console's export, a rating without text has no link.
            lambda column: not column.sample or column.compute_match_fraction(REVIEW_LINK_ID.search) > 0.9,
        )
        assignment.assign_first(REVIEW_LINK, links)


def _iter_id_columns(assignment: RoleAssignment) -> Iterator[ColumnProfile]:
    aliases = assignment.list_aliases("review_id")
    for column in aliases:
        # Rows with the same id are versions of one review, so few rows can share one.
        keys = _list_review_keys(assignment, column)
        if column.priority == 0 and len(keys) <= max(_MAX_VERSIONS_PER_REVIEW * len(set(keys)), 10):
            yield column
    if has_nested_reviews(assignment):  # any other id is the entity's
        return
    named_columns = select_columns(
        assignment.list_unrecognized(),
        lambda column: column.words & (words.REVIEW_WORDS | {"unique"}),
        lambda column: words.consists_of(
            column.name, words.ID_WORDS, words.REVIEW_WORDS | {"survey", "unique"}
        ),
    )
    candidates = [*(column for column in aliases if column.priority > 0), *named_columns]
    yield from (column for column in candidates if _identifies_reviews(assignment, column))


def _list_review_keys(assignment: RoleAssignment, column: ColumnProfile) -> list[tuple[str | None, str]]:
    """Return the entity and the value of `column` for each distinct sampled review."""
    entity = assignment.columns_by_role.get("entity")
    entities = entity.sample if entity else {}
    return [
        (entities.get(index), value) for index, value in assignment.sample_distinct_reviews(column).items()
    ]


def _identifies_reviews(assignment: RoleAssignment, column: ColumnProfile) -> bool:
    """Return whether few reviews share a value of `column`, and it is not the id of their entity."""
    keys = _list_review_keys(assignment, column)
    key_count, entity_count = len(set(keys)), len({entity for entity, _ in keys})
    is_one_to_one = key_count == entity_count == len({value for _, value in keys})
    is_entity_id = is_one_to_one and len(keys) > entity_count > 1
    return not is_entity_id and 3 * key_count >= 2 * len(keys)
