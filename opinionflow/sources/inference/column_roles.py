"""Assignment of roles to columns, from column names and sampled values."""

from opinionflow.sources.inference.assignment import RoleAssignment
from opinionflow.sources.inference.column_content import contains_replies
from opinionflow.sources.inference.entity_role import assign_entity
from opinionflow.sources.inference.profile import FileProfile
from opinionflow.sources.inference.rating_role import assign_named_rating, revise_rating
from opinionflow.sources.inference.replies import find_reply_marker
from opinionflow.sources.inference.scalar_roles import assign_date, assign_review_id
from opinionflow.sources.inference.text_roles import assign_text_roles
from opinionflow.sources.inference.title_role import assign_title
from opinionflow.sources.options import ReadOptions
from opinionflow.sources.rows import NoReviewsError
from opinionflow.sources.values.identifiers import GOOGLE_REVIEW_PATH

_YELP_TIP_HEADERS = [
    {"text", "business_id", "user_id", "date", *names}
    for names in (["compliment_count"], ["likes"], ["likes", "type"])
]


def resolve_column_roles(profile: FileProfile, options: ReadOptions) -> dict[str, str]:
    """Return the column name for each role that `options.columns` sets or that `profile` implies.

    Raises:
        NoReviewsError: The file has no column of review text.
        InputError: The text or entity column is ambiguous or unrecognised.
    """
    assignment = RoleAssignment(profile, options)
    # The order matters: each step relates its candidates to the columns of the earlier steps.
    assign_date(assignment)
    assign_named_rating(assignment)
    assign_text_roles(assignment)
    assign_entity(assignment)
    assign_title(assignment)
    revise_rating(assignment)
    assign_review_id(assignment)
    for column in assignment.list_unassigned():
        if column.compute_match_fraction(GOOGLE_REVIEW_PATH.fullmatch) == 1:
            assignment.assign_first("review_id", [column])
            assignment.assign_first("entity", [column])
    return {role: column.name for role, column in assignment.columns_by_role.items()}


def validate_review_content(profile: FileProfile, columns: dict[str, str], options: ReadOptions) -> None:
    """Check that the text column of the mapping `columns` has reviews, unless `--column` selects it.

    Raises:
        NoReviewsError: The file has replies to reviews, or Yelp's tips.
    """
    if "text" not in columns or "text" in RoleAssignment(profile, options).explicit_roles:
        return
    if find_reply_marker(profile, columns):  # its replies are rejected row by row
        return
    remedy = f"(--column text={columns['text']} reads them as reviews)"
    if set(profile.columns) in _YELP_TIP_HEADERS:
        raise NoReviewsError(f"Yelp tips {remedy}")
    if not columns.keys() & {"pros", "cons"} and contains_replies(profile.columns[columns["text"]]):
        raise NoReviewsError(f"a business's replies to reviews {remedy}")
