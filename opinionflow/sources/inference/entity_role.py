"""Selection of the column that names the reviewed entity."""

import re
from collections.abc import Iterator

from opinionflow.errors import InputError
from opinionflow.sources.inference import column_content as content
from opinionflow.sources.inference import column_words as words
from opinionflow.sources.inference.assignment import RoleAssignment, select_columns
from opinionflow.sources.inference.column_aliases import (
    PARENT_PREFIX,
    format_column_list,
    normalize_column_name,
)
from opinionflow.sources.inference.profile import ColumnProfile
from opinionflow.sources.inference.sentiment import compute_sentiment
from opinionflow.sources.values.identifiers import GOOGLE_REVIEW_PATH

# The key of a column mapping whose column supplies the entity where the entity's own cell is empty.
ENTITY_FALLBACK = "entity_fallback"

_MIN_REVIEWS_PER_BRANCH = 10
_ENTITY_WORDS = frozenset(words.ENTITY_TYPES)
_NESTED_TEXT_NAME = re.compile(r"reviews\W*(?:text|body|content)", re.IGNORECASE)
_CODE_ALIAS = re.compile(r"(?:id|asins?|sku|handle)$")
_STOCK_TITLE = re.compile(r"\w+ stars?\b|no title|n/a|review\b", re.IGNORECASE)
_PROPER_NAME = re.compile(r"(?=.*[a-z])[^\Wa-z_][^?!@/]{1,80}")
_CATEGORY_VALUE = re.compile(
    r"(?:very |not |un|dis)?(?:yes|no|true|false|none|other|unknown|positive|negative|neutral|mixed|male"
    r"|female|good|bad|poor|fair|average|excellent|high|medium|low|satisfied|likely|verified|recommended|approved"
    r"|published|pending|business|leisure|solo|couples?|family|friends|english|mobile|desktop|web|online"
    r"|email|android|ios|google|yelp|tripadvisor|facebook|breakfast|lunch|dinner"
    r"|united (?:states|kingdom)|canada|australia|india|ireland|germany|france|spain|italy)",
    re.IGNORECASE,
)


def assign_entity(assignment: RoleAssignment) -> None:
    """Assign "entity". Names decide before values, so that all files of one exporter agree.

    Raises:
        InputError: No name suggests an entity, and the values of several unrelated columns do.
    """
    if not assignment.is_open("entity"):
        return
    aliases = assignment.list_aliases("entity", sparse_last=False)
    certain = [column for column in aliases if column.priority == 0]
    ambiguous = [column for column in aliases if column.priority > 0]
    candidates = sorted(certain or _list_typed_columns(assignment), key=_is_code)
    codes = list(filter(_is_code, candidates))
    if codes and not any(column.sample for column in candidates if column not in codes):
        candidates = [*_list_code_labels(assignment, codes[0], ambiguous), *candidates]
    assignment.assign_first("entity", candidates)
    if len(candidates) > 1:
        fallback = max(candidates[1:], key=lambda column: len(column.sample))
        assignment.columns_by_role[ENTITY_FALLBACK] = fallback
    assignment.assign_first("entity", _iter_uncertain_columns(assignment, ambiguous))


def has_nested_reviews(assignment: RoleAssignment) -> bool:
    """Return whether each row has an entity's fields, plus one review in `reviews.*` columns."""
    text = assignment.columns_by_role.get("text")
    return text is not None and bool(_NESTED_TEXT_NAME.match(text.name))


def _is_code(column: ColumnProfile) -> bool:
    return bool(column.words & words.CODE_WORDS or _CODE_ALIAS.search(normalize_column_name(column.name)))


def _list_typed_columns(assignment: RoleAssignment) -> list[ColumnProfile]:
    """Return the columns with names such as `Vehicle_Title`, the most specific entity type first."""
    qualifiers = words.NAME_WORDS | words.CODE_WORDS | {"parent", "reviewed", "location", "full"}
    columns = select_columns(
        assignment.list_unrecognized(),
        lambda column: words.consists_of(column.name, _ENTITY_WORDS, qualifiers),
        lambda column: _is_code(column) or content.contains_words(column),
    )
    return sorted(
        columns, key=lambda column: min(map(words.ENTITY_TYPES.index, column.words & _ENTITY_WORDS))
    )


def _list_code_labels(
    assignment: RoleAssignment, code: ColumnProfile, ambiguous: list[ColumnProfile]
) -> list[ColumnProfile]:
    """Return the columns, such as a bare `name` or `title`, that have the name for each `code`."""
    titles = [column for column in assignment.list_aliases("title") if column.words == {"title"}]
    # Google Maps scrapers export the place's fields, unqualified, beside its id.
    if "place" in code.words:
        if any(column.name == "totalScore" for column in assignment.columns):
            return titles
        if ambiguous and _has_author_column(assignment):
            return ambiguous
    # The code also determines its seller or chain, which has fewer distinct values.
    qualified = select_columns(
        [*_list_typed_columns(assignment), *_list_qualified_columns(assignment, words.NAME_WORDS)],
        lambda column: column.distinct_count >= max(0.8 * code.distinct_count, 2),
    )
    return select_columns(
        [*ambiguous, *qualified, *titles],
        lambda column: not _is_code(column),
        lambda column: assignment.is_determined_by(column, code),
        lambda column: not content.contains_person_names(column),
        lambda column: column not in titles or not _contains_review_titles(column),
    )


def _iter_uncertain_columns(
    assignment: RoleAssignment, ambiguous: list[ColumnProfile]
) -> Iterator[ColumnProfile]:
    """Yield the columns whose values must confirm that they are entities, the most likely first."""
    yield from (column for column in ambiguous if _is_entity_name(assignment, column))
    qualified = _list_qualified_columns(assignment, words.NAME_WORDS)
    yield from select_columns(
        qualified,
        lambda column: "title" not in column.words and not content.contains_person_names(column),
        lambda column: (
            assignment.is_shared_by_reviews(column)
            or _has_author_column(assignment)
            or content.contains_business_names(column)
        ),
    )
    yield from select_columns(
        [*assignment.list_aliases("title"), *qualified],
        lambda column: "title" in column.words and not column.words & words.TEXT_WORDS,
        lambda column: assignment.is_shared_by_reviews(column) and _contains_entity_names(column),
    )
    yield from _list_columns_by_values(assignment)
    codes = _list_qualified_columns(assignment, frozenset(("id", "sku", "slug", "handle")))
    yield from filter(assignment.is_shared_by_reviews, codes)


def _is_entity_name(assignment: RoleAssignment, column: ColumnProfile) -> bool:
    """Return whether an unqualified `name`, or the title of the reviews' parent, is the entity's."""
    if column.name == PARENT_PREFIX + "title":  # a constant value is the title of the export
        return column.distinct_count > 1
    if column.compute_match_fraction(GOOGLE_REVIEW_PATH.fullmatch):
        return False
    if column.name.startswith(PARENT_PREFIX) or has_nested_reviews(assignment):
        return True
    if not assignment.is_shared_by_reviews(column):
        return content.contains_business_names(column) and not content.contains_person_names(column)
    return _has_author_column(assignment) or not content.contains_person_names(column)


def _has_author_column(assignment: RoleAssignment) -> bool:
    return any(
        words.consists_of(column.name, words.AUTHOR_WORDS, words.NAME_WORDS)
        and content.contains_words(column)
        for column in assignment.columns
    )


def _list_qualified_columns(assignment: RoleAssignment, head_words: frozenset[str]) -> list[ColumnProfile]:
    """Return the columns with names such as `res_name`: one of `head_words` with an unknown qualifier."""
    qualifiers = words.NEUTRAL_WORDS | words.REVIEW_WORDS | head_words | {"full"}
    return select_columns(
        assignment.list_unrecognized(),
        lambda column: column.words & head_words and column.words - qualifiers,
        lambda column: not column.words & (words.ATTRIBUTE_WORDS | words.REPLY_WORDS),
    )


def _contains_entity_names(column: ColumnProfile) -> bool:
    return (
        column.compute_match_fraction(_PROPER_NAME.fullmatch) >= 0.8
        and column.compute_match_fraction(_CATEGORY_VALUE.fullmatch) < 0.3
        and not column.candidate_roles & {"date", "rating"}
        and not content.contains_prose(column)
        and not content.contains_person_names(column)
        and not ("title" in column.words and _contains_review_titles(column))
    )


def _contains_review_titles(column: ColumnProfile) -> bool:
    return (
        column.compute_match_fraction(lambda value: _STOCK_TITLE.match(value) or compute_sentiment(value))
        >= 0.5
    )


def _list_columns_by_values(assignment: RoleAssignment) -> list[ColumnProfile]:
    excluded_words = words.ATTRIBUTE_WORDS | words.REPLY_WORDS | words.DATE_WORDS | words.RATING_WORDS
    columns = select_columns(
        assignment.list_unrecognized(),
        lambda column: not column.words & excluded_words or {"which", "where"} & column.words,
        lambda column: column.distinct_count > 1,
        lambda column: assignment.is_shared_by_reviews(column) and _contains_entity_names(column),
        lambda column: "location" not in column.words or not _is_author_location(assignment, column),
    )
    # A column such as the chain or the district is determined by the entity's column.
    columns.sort(key=lambda column: -column.distinct_count)
    if not all(assignment.is_determined_by(column, columns[0]) for column in columns[1:]):
        names = format_column_list([column.name for column in columns])
        raise InputError(
            "more than one column could name the reviewed entity. Select one with --column entity=NAME, "
            f"or specify --column entity= for none. Candidates: {names}."
        )
    return columns


def _is_author_location(assignment: RoleAssignment, column: ColumnProfile) -> bool:
    """Return whether a `location` has reviewers' home towns, such as "Leeds, UK", rather than branches."""
    if content.contains_business_names(column):
        return False
    if column.compute_match_fraction(lambda value: "," in value) >= 0.3:
        return True
    has_authors = _has_author_column(assignment) or any(
        map(content.contains_person_names, assignment.columns)
    )
    return has_authors and len(column.sample) < _MIN_REVIEWS_PER_BRANCH * column.distinct_count
