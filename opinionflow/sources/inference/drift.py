"""Detection of an appended file that contradicts the column roles of its source's previous files."""

from msgspec import structs

from opinionflow.errors import InputError
from opinionflow.sources.inference.column_aliases import TEXT_ROLES, find_column, format_column_list, is_alias
from opinionflow.sources.inference.column_content import contains_person_names, contains_replies
from opinionflow.sources.inference.column_roles import resolve_column_roles
from opinionflow.sources.inference.column_words import REPLY_WORDS
from opinionflow.sources.inference.history import HeaderChoices, SchemaHistory
from opinionflow.sources.inference.profile import FileProfile
from opinionflow.sources.inference.scalar_roles import REVIEW_LINK
from opinionflow.sources.options import ROLES, ReadOptions
from opinionflow.sources.values.ratings import MIN_CONCLUSIVE_RATING_COUNT

# In these formats, a field that is empty in every record can be omitted.
_SPARSE_FORMATS = ("json", "jsonl")
_HASHED_ROLES = ("title", "pros", "cons", "date")
_OPTIONAL_ROLES = ("title", "pros", "cons", "rating_scale")


def validate_stored_roles(profile: FileProfile, stored: HeaderChoices, options: ReadOptions) -> None:
    """Check the stored text and entity columns, if release 0.1.0 or only small files decided them.

    Args:
        profile: The statistics of a file whose header has the `stored` choices.
        stored: The choices of previous runs.
        options: The user's options. A role that they set is not checked.

    Raises:
        InputError: The file shows that the stored reviews were read from the wrong column.
    """
    is_first_release = not stored.column_names
    if not is_first_release and not (stored.is_provisional and "entity" not in stored.column_mapping):
        return
    mapping = stored.column_mapping
    # With the stored role as a setting, an ambiguity that was resolved once cannot stop the run again.
    for role, other_role in [("entity", "text"), *([("text", "entity")] if is_first_release else [])]:
        if role in options.columns:
            continue
        previous_name = mapping.get(role, "")
        columns = {other_role: mapping.get(other_role, "")} | options.columns
        try:
            name = resolve_column_roles(profile, structs.replace(options, columns=columns)).get(role)
        except InputError:
            continue
        previous_column = profile.columns.get(previous_name)
        has_authors = role == "entity" and previous_column and contains_person_names(previous_column)
        if name != (previous_name or None) and (name or has_authors):
            usage = f"{previous_name!r} as the {role}" if previous_name else f"no {role} column"
            finding = f"the {role} is in {name!r}" if name else "that column has people's names"
            raise InputError(
                f"previous files with this header were read with {usage}, but {finding}. Mine all the input "
                f"again with --overwrite, or continue as before with --column {role}={previous_name}"
            )


def validate_no_identity_column_added(
    file_format: str, columns: dict[str, str], options: ReadOptions, source: HeaderChoices
) -> None:
    """Check a file whose header extends that of `source`. `columns` is its column name by role.

    Raises:
        InputError: The reviews have no ids, and a new column would change the hashes that identify them.
    """
    if file_format in _SPARSE_FORMATS or source.column_mapping.keys() & {"review_id", REVIEW_LINK}:
        return
    for role in _HASHED_ROLES:
        if role in columns and role not in source.column_mapping and role not in options.columns:
            raise InputError(
                f"previous files with a similar header had no {role} column, and their reviews have no ids, "
                "so any that this file repeats would count twice. Mine all the input again with --overwrite, "
                f"or continue as before with --column {role}=. If all its reviews are new, specify "
                f"--column {role}={columns[role]}"
            )


def validate_no_column_vanished(
    profile: FileProfile,
    file_format: str,
    columns: dict[str, str],
    options: ReadOptions,
    history: SchemaHistory,
) -> None:
    """Compare a file that has a new header with the most similar headers of previous runs.

    Args:
        profile: The file's statistics.
        file_format: The `format` of the file's reader.
        columns: The file's column name by role, or an empty dict if it has no review text.
        options: The user's options.
        history: The choices of previous runs.

    Raises:
        InputError: A column that was in use is missing, and neither an alias nor an option replaces it.
    """
    messages = [
        _describe_vanished_column(profile, file_format, columns, options, source)
        for source in history.find_similar_headers(profile.columns)
    ]
    if messages and all(messages):
        raise InputError(messages[0])


def _may_have_lost_text(profile: FileProfile, source: HeaderChoices, new_names: list[str]) -> bool:
    """Return whether a file without review text is from `source`, unlike one of entities or replies."""
    new_columns = [profile.columns[name] for name in new_names]
    return not any(column.words & REPLY_WORDS or contains_replies(column) for column in new_columns) and all(
        name in profile.columns for role, name in source.column_mapping.items() if role not in TEXT_ROLES
    )


def _describe_vanished_column(
    profile: FileProfile,
    file_format: str,
    columns: dict[str, str],
    options: ReadOptions,
    source: HeaderChoices,
) -> str:
    """Return an error message, or "" if the file has all the columns that `source` used."""
    names, previous_names = list(profile.columns), source.known_column_names
    new_names = [name for name in names if name not in previous_names]
    if not columns and not _may_have_lost_text(profile, source, new_names):
        return ""
    may_omit_fields = file_format in _SPARSE_FORMATS and not new_names
    messages = []
    for key in (*ROLES, REVIEW_LINK):
        role = "review_id" if key == REVIEW_LINK else key
        previous_name = source.column_mapping.get(key)
        if previous_name is None or find_column(previous_name, names):
            continue
        requested_name = options.columns.get(role)
        if requested_name == "" or (requested_name and find_column(requested_name, names)):
            continue
        if columns.get(role) in new_names and is_alias(columns[role], role):
            continue
        # A few reviews can all be ratings without text.
        is_optional = role in _OPTIONAL_ROLES or (
            role == "text" and profile.record_count < MIN_CONCLUSIVE_RATING_COUNT
        )
        if may_omit_fields and is_optional:
            continue
        candidates = [columns[role]] if columns.get(role) in new_names else new_names
        messages.append(_format_role_message(role, previous_name, candidates, bool(requested_name)))
    for flag, name in [*(("--keep", name) for name in options.keep), ("--group", options.group or "")]:
        has_vanished = find_column(name, previous_names) and not find_column(name, names)
        if has_vanished and name not in columns and not may_omit_fields:
            messages.append(f"For {name!r} ({flag}): restore it, even if it is empty.")
    prefix = "a column that previous files with a similar header had is missing."
    return " ".join([prefix, *messages]) if messages else ""


def _format_role_message(role: str, previous_name: str, candidates: list[str], is_option_set: bool) -> str:
    remedies = ["restore it"]
    if candidates and not is_option_set:  # an append cannot change an option
        remedies.append(f"replace it with --column {role}=NAME (among {format_column_list(candidates)})")
    if role != "text" and not is_option_set:
        remedies.append(f"specify --column {role}= to continue without it")
    return f"For {previous_name!r} ({role}): {', or '.join(remedies)}."
