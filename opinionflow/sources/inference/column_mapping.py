"""The column mapping of a file whose source was read by a previous run."""

from msgspec import structs

from opinionflow.sources.inference.column_aliases import find_column
from opinionflow.sources.inference.column_roles import resolve_column_roles
from opinionflow.sources.inference.entity_role import ENTITY_FALLBACK
from opinionflow.sources.inference.history import HeaderChoices
from opinionflow.sources.inference.profile import FileProfile
from opinionflow.sources.inference.scalar_roles import REVIEW_LINK
from opinionflow.sources.options import ROLES, ReadOptions
from opinionflow.sources.values.ratings import MIN_CONCLUSIVE_RATING_COUNT

_ROLES_BY_EXTRA_KEY = {ENTITY_FALLBACK: "entity", REVIEW_LINK: "review_id"}


def reuse_column_mapping(
    profile: FileProfile,
    source: HeaderChoices,
    is_same_header: bool,
    options: ReadOptions,
    previous_options: ReadOptions,
) -> dict[str, str]:
    """Return the mapping of `source` with new options applied, so that reviews keep their identities.

    Args:
        profile: The file's statistics.
        source: The stored choices of this header, or of one with a few more or fewer columns.
        is_same_header: Whether `source` has this header. If so, roles without a column stay without one.
        options: The user's options, including the stored ones.
        previous_options: The stored options.

    Raises:
        NoReviewsError: The file has no column of review text.
        InputError: The column for a role that `source` lacks is ambiguous.
    """
    names = list(profile.columns)
    # A role that an earlier run disabled for another source stays enabled for this one.
    overrides = {
        role: name
        for role, name in options.columns.items()
        if (find_column(name, names) if name else previous_options.columns.get(role) != "")
    }
    overridden_names = {find_column(name, names) for name in overrides.values()}
    stored = {key: name for key, name in source.column_mapping.items() if name in profile.columns}
    # An empty name disables a role.
    columns = {role: "" for role, name in options.columns.items() if not name}
    if is_same_header:
        columns |= {role: "" for role in ROLES if not _can_infer_role(role, profile, source)}
    columns |= {role: name for role, name in stored.items() if role in ROLES and name not in overridden_names}
    if stored.get("text") in overridden_names - {None}:
        columns.pop("text", None)
    extras = {
        key: stored[key]
        for key, role in _ROLES_BY_EXTRA_KEY.items()
        if key in stored and role not in overrides
    }
    mapping = resolve_column_roles(profile, structs.replace(options, columns=columns | overrides))
    if "entity" not in mapping:
        extras.pop(ENTITY_FALLBACK, None)
    return mapping | extras


def _can_infer_role(role: str, profile: FileProfile, source: HeaderChoices) -> bool:
    if role == "review_id":  # older results ignored ids that count rows
        return not source.column_names
    # A small first file may not show which column has the ratings.
    return role == "rating" and profile.record_count >= MIN_CONCLUSIVE_RATING_COUNT
