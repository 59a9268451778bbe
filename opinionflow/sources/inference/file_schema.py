"""Inference of the column roles, date order and rating scale of one file."""

from dataclasses import dataclass

from opinionflow.sources.inference.column_aliases import find_column, normalize_column_name
from opinionflow.sources.inference.column_mapping import reuse_column_mapping
from opinionflow.sources.inference.column_roles import resolve_column_roles, validate_review_content
from opinionflow.sources.inference.drift import (
    validate_no_column_vanished,
    validate_no_identity_column_added,
    validate_stored_roles,
)
from opinionflow.sources.inference.entity_role import ENTITY_FALLBACK
from opinionflow.sources.inference.history import HeaderChoices, SchemaHistory
from opinionflow.sources.inference.profile import FileProfile
from opinionflow.sources.inference.replies import ReplyMarker, find_reply_marker
from opinionflow.sources.inference.scalar_roles import REVIEW_LINK
from opinionflow.sources.options import ROLES, ReadOptions
from opinionflow.sources.rows import NoReviewsError
from opinionflow.sources.values.ratings import MIN_CONCLUSIVE_RATING_COUNT, parse_scale_from_column_name

_MAX_STORED_COLUMN_NAMES = 100
_HEADERLESS_FORMATS = ("html", "lines", "text", "tripadvisor")  # their readers name the fields


@dataclass(frozen=True)
class FileSchema:
    """The parameters that convert a file's rows to records."""

    columns: dict[str, str]  # role -> column name
    kept_columns: tuple[str | None, ...]  # for each --keep name; None if this file lacks the column
    group_column: str | None
    date_order: str | None
    rating_scale: float  # for ratings without an explicit scale
    entity_fallback_column: str | None = None  # for the rows whose entity is empty
    is_id_in_link: bool = False  # whether the "review_id" column has a URL that contains the id
    reply_marker: ReplyMarker | None = None


@dataclass(frozen=True)
class SchemaInferrer:
    """Infers file schemas from the user's `options`, and from the `history` and options of previous runs."""

    options: ReadOptions
    history: SchemaHistory
    previous_options: ReadOptions

    def infer(
        self, profile: FileProfile, file_format: str, shared_choices: HeaderChoices | None = None
    ) -> tuple[FileSchema, HeaderChoices]:
        """Infer the schema of the file with `profile`.

        Args:
            profile: The file's statistics.
            file_format: The `format` of the file's reader.
            shared_choices: The choices of another file of this run with the same header, to follow.

        Returns:
            The schema, and the choices to store for the file's header.

        Raises:
            NoReviewsError: The file has no column of review text.
            InputError: A role or the date order is ambiguous, or the file contradicts previous runs.
        """
        stored = self.history.find_header(profile.columns, [self.options, self.previous_options])
        if shared_choices:
            columns = shared_choices.column_mapping
        else:
            columns = self._resolve_columns(profile, file_format, stored)
        date_order = None
        if date_column := columns.get("date"):
            date_order = profile.columns[date_column].date_order_counter.infer_order(
                date_column, self.options.date_order, stored.date_order if stored else None
            )
        source = stored or self.history.find_extended_header(profile.columns)
        scale, is_scale_conclusive = _infer_rating_scale(profile, columns, source, shared_choices)
        choices = HeaderChoices(
            column_mappings=[columns],
            date_orders=[date_order] if date_order else [],
            rating_scales=[scale] if is_scale_conclusive else [],
            column_names=list(profile.columns)[:_MAX_STORED_COLUMN_NAMES],
            is_provisional=profile.record_count < MIN_CONCLUSIVE_RATING_COUNT,
        )
        schema = self._build_schema(profile, columns, date_order, scale)
        return schema, stored.merge(choices) if stored else choices

    def _resolve_columns(
        self, profile: FileProfile, file_format: str, stored: HeaderChoices | None
    ) -> dict[str, str]:
        if not profile.columns:  # all records are malformed, and are rejected individually
            return {}
        options, history = self.options, self.history
        is_known_header = bool(stored and stored.column_mapping)
        source = stored if is_known_header else history.find_extended_header(profile.columns)
        has_header = file_format not in _HEADERLESS_FORMATS
        try:
            if source:
                columns = reuse_column_mapping(
                    profile, source, is_known_header, options, self.previous_options
                )
            else:
                columns = resolve_column_roles(profile, options)
        except NoReviewsError:
            if has_header and not stored:
                validate_no_column_vanished(profile, file_format, {}, options, history)
            raise
        if has_header:
            validate_review_content(profile, columns, options)
        if has_header and stored and is_known_header:
            validate_stored_roles(profile, stored, options)
        elif has_header:
            validate_no_column_vanished(profile, file_format, columns, options, history)
            if source:
                validate_no_identity_column_added(file_format, columns, options, source)
        return columns

    def _build_schema(
        self, profile: FileProfile, mapping: dict[str, str], date_order: str | None, rating_scale: float
    ) -> FileSchema:
        columns = dict(mapping)
        if REVIEW_LINK in mapping:
            columns["review_id"] = mapping[REVIEW_LINK]
        if ENTITY_FALLBACK in mapping and not profile.columns[mapping["entity"]].sample:
            columns["entity"] = mapping[ENTITY_FALLBACK]

        def find_column_or_role(name: str) -> str | None:
            return find_column(name, list(profile.columns)) or columns.get(name)

        return FileSchema(
            columns={role: columns[role] for role in ROLES if role in columns},
            kept_columns=tuple(map(find_column_or_role, self.options.keep)),
            group_column=find_column_or_role(self.options.group) if self.options.group else None,
            date_order=date_order,
            rating_scale=self.options.rating_scale or rating_scale,
            entity_fallback_column=mapping.get(ENTITY_FALLBACK),
            is_id_in_link=REVIEW_LINK in mapping,
            reply_marker=find_reply_marker(profile, columns),
        )


def _infer_rating_scale(
    profile: FileProfile, columns: dict[str, str], source: HeaderChoices | None, shared: HeaderChoices | None
) -> tuple[float, bool]:
    """Return the scale, and whether the file determines it. `source` has the choices of previous runs."""
    if "rating" not in columns:
        return 5.0, False
    column = profile.columns[columns["rating"]]
    counter = column.rating_scale_counter
    if named_scale := parse_scale_from_column_name(column.name):
        return named_scale, True
    # Booking.com scores and net promoter scores are out of 10, even if all in the file are 5 or less.
    rating_name = normalize_column_name(column.name)
    pros_name = normalize_column_name(columns.get("pros", ""))
    if (
        rating_name == "reviewerscore"
        or "likedtext" in pros_name
        or ("score" in rating_name and "positive" in pros_name)
        or "nps" in column.words
        or {"likely", "recommend"} <= column.words
    ):
        return max(10.0, counter.infer_scale(10.0)), True
    previous_scale = None
    if source and source.column_mapping.get("rating") == column.name:
        previous_scale = source.rating_scale
    elif shared and counter.is_too_small:
        previous_scale = shared.rating_scale
    scale = counter.infer_scale(previous_scale)
    return scale, scale > 5 or counter.rating_count >= MIN_CONCLUSIVE_RATING_COUNT
