"""Selection of the column that holds the review's rating."""

import math
import re
from itertools import islice

from opinionflow.sources.inference import column_content as content
from opinionflow.sources.inference import column_words as words
from opinionflow.sources.inference.assignment import RoleAssignment, select_columns
from opinionflow.sources.inference.column_aliases import PARENT_PREFIX
from opinionflow.sources.inference.profile import ColumnProfile
from opinionflow.sources.inference.sentiment import compute_correlation_significance
from opinionflow.sources.values.ratings import is_verbal_rating, parse_rating

# With fewer values than the minimum, a count such as the nights often correlates by chance.
_MIN_CORRELATION_SAMPLE_SIZE, _MAX_CORRELATION_SAMPLE_SIZE = 10, 200
# The correlation can be weaker with other evidence: the name, or a skew towards the top of a scale.
_MIN_CORRELATION_Z_SCORE, _MIN_LIKELY_CORRELATION_Z_SCORE = 3.0, 2.0
_MIN_SKEW_Z_SCORE = 2.5
# The highest plausible rating in a column whose name can also mean a price or a count of votes.
_MAX_VALUES_BY_AMBIGUOUS_WORD = {"rate": 10, "score": 100}
_EXPLICIT_RATING = re.compile(r"[★⭐]|\bstars?\b|\bout of\b|^\d+(?:\.\d)?/(?:5|10)$", re.IGNORECASE)
_SMALL_NUMBER = re.compile(r"(?:\d|10)(?:[.,]\d)?")


def assign_named_rating(assignment: RoleAssignment) -> None:
    """Assign "rating" by column name, and "rating_scale"."""
    assignment.assign_first("rating_scale", assignment.list_aliases("rating_scale"))
    assignment.assign_first("rating", _list_named_ratings(assignment))


def revise_rating(assignment: RoleAssignment) -> None:
    """Replace a rating that is the entity's average, or select one by values. This needs the other roles."""
    rating = assignment.columns_by_role.get("rating")
    if rating and "rating" not in assignment.explicit_roles and assignment.is_entity_attribute(rating):
        others = select_columns(
            _list_named_ratings(assignment),
            lambda column: _is_parsable_rating(column) and not assignment.is_entity_attribute(column),
        )
        if others or _contains_averages(rating):
            del assignment.columns_by_role["rating"]
            assignment.assign_first("rating", others)
    if assignment.is_open("rating"):
        # Several such columns are ratings of aspects.
        candidates = select_columns(
            assignment.list_unrecognized(), lambda column: _has_review_ratings(assignment, column)
        )
        overall = [column for column in candidates if "overall" in column.words]
        assignment.assign_first("rating", candidates if len(candidates) == 1 else overall)


def _list_named_ratings(assignment: RoleAssignment) -> list[ColumnProfile]:
    candidates = select_columns(
        assignment.list_aliases("rating"),
        lambda column: _is_parsable_rating(column) or not content.contains_prose(column),  # `note`
    )
    candidates += select_columns(
        assignment.list_unrecognized(),
        lambda column: words.consists_of(column.name, words.RATING_WORDS, words.RATING_QUALIFIERS),
        lambda column: not {"ratings", "num"} <= column.words and not {"ratings", "number"} <= column.words,
        lambda column: not column.sample or _is_parsable_rating(column),
        lambda column: column.words != {"grade"},  # also a school year or a product's class
    )
    return sorted(
        (column for column in candidates if not _exceeds_rating_range(column)),
        key=lambda column: (not _is_parsable_rating(column), column.compute_match_fraction(is_verbal_rating)),
    )


def _exceeds_rating_range(column: ColumnProfile) -> bool:
    """Return whether a bare `rate` or `score` has prices or votes: several values are beyond any scale."""
    maximum = _MAX_VALUES_BY_AMBIGUOUS_WORD.get(column.name.strip().lower(), math.inf)
    ratings = list(filter(None, map(parse_rating, column.sample.values())))
    excess_count = sum(rating.scale is None and rating.value > maximum for rating in ratings)
    return excess_count >= max(2, len(ratings) / 20)


def _is_parsable_rating(column: ColumnProfile) -> bool:
    return column.compute_match_fraction(parse_rating) >= 0.5


def _contains_averages(column: ColumnProfile) -> bool:
    """Return whether `column` has values such as 4.4, which are not whole or half stars."""
    return (
        column.compute_match_fraction(lambda value: (rating := parse_rating(value)) and rating.value % 0.5)
        > 0.3
    )


def _has_review_ratings(assignment: RoleAssignment, column: ColumnProfile) -> bool:
    if "rating" not in column.candidate_roles or column.name.startswith(PARENT_PREFIX):
        return False
    if column.words & words.NON_RATING_WORDS and "overall" not in column.words:
        return False
    if not _is_parsable_rating(column) or assignment.is_entity_attribute(column):
        return False
    if column.words & words.RATING_WORDS and column.words & {"overall", "review"}:
        return True
    if _contains_averages(column):
        return False
    if column.compute_match_fraction(_EXPLICIT_RATING.search) >= 0.8:
        return not column.words & set(words.ENTITY_TYPES)
    in_range_fraction = column.compute_match_fraction(
        lambda value: _SMALL_NUMBER.fullmatch(value) or is_verbal_rating(value)
    )
    if in_range_fraction < 0.9 and not column.words & words.RATING_WORDS:
        return False
    # Counts such as nights or guests have the same range, but do not follow the text's sentiment.
    ratings = [
        (assignment.get_review_text(index), rating.value)
        for index, value in islice(
            assignment.sample_distinct_reviews(column).items(), _MAX_CORRELATION_SAMPLE_SIZE
        )
        if (rating := parse_rating(value))
    ]
    texts, numbers = [text for text, _ in ratings], [number for _, number in ratings]
    rating_named = [other for other in assignment.columns if other.words & words.RATING_WORDS]
    # `Product Rating` beside `Service Rating` is the rating of the entity.
    is_named = rating_named == [column] or (column in rating_named and column.words & set(words.ENTITY_TYPES))
    if not is_named and len(numbers) < _MIN_CORRELATION_SAMPLE_SIZE:
        return False
    is_likely = is_named or _is_skewed_to_top(numbers)
    threshold = _MIN_LIKELY_CORRELATION_Z_SCORE if is_likely else _MIN_CORRELATION_Z_SCORE
    return len(set(numbers)) > 2 and compute_correlation_significance(texts, numbers) >= threshold


def _is_skewed_to_top(numbers: list[float]) -> bool:
    """Return whether significantly more than a uniform 40% of `numbers` are at the top of a rating scale."""
    maximum, count = max(numbers, default=0), len(numbers)
    top_count = sum(number > 0.6 * maximum for number in numbers)
    return maximum in (5, 10) and top_count - 0.4 * count >= _MIN_SKEW_Z_SCORE * math.sqrt(0.4 * 0.6 * count)
