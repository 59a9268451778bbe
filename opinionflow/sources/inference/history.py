"""Schema choices of previous runs. An append reuses them, as its files can be too small for inference."""

import hashlib
import json
import posixpath
from collections.abc import Collection, Iterable, Sequence

from msgspec import Struct, field, structs

from opinionflow.sources.options import ReadOptions

_MIN_SIMILAR_OVERLAP, _MIN_EXTENDED_OVERLAP = 0.5, 0.75


class HeaderChoices(Struct, frozen=True, omit_defaults=True):
    """The distinct values that were inferred for the files with one header."""

    column_mappings: list[dict[str, str]] = field(default_factory=list, name="columns")  # role -> column
    date_orders: list[str] = field(default_factory=list, name="date_order")
    rating_scales: list[float] = field(default_factory=list, name="rating_scale")
    column_names: list[str] = field(default_factory=list, name="names")  # empty in older results
    is_provisional: bool = field(default=False, name="provisional")  # no file had enough rows for inference

    @property
    def column_mapping(self) -> dict[str, str]:
        """The latest column name by role. It is empty if the files had no reviews."""
        return self.column_mappings[-1] if self.column_mappings else {}

    @property
    def date_order(self) -> str | None:
        """The date order, or None if the files showed none or disagree."""
        return _get_single_value(self.date_orders)

    @property
    def rating_scale(self) -> float | None:
        """The rating scale, or None if the files disagree. It is 5 if no file showed another."""
        return _get_single_value(self.rating_scales or [5.0])

    @property
    def known_column_names(self) -> list[str]:
        """`column_names` if they are stored, and otherwise the names of the columns with a role."""
        return self.column_names or list(self.column_mapping.values())

    def compute_overlap(self, column_names: Collection[str]) -> float:
        """Return the number of names shared with `column_names`, as a fraction of the longer header."""
        known_names = self.known_column_names
        shared_count = sum(name in column_names for name in known_names)
        if not self.column_names and shared_count > 2:  # the length of this header is unknown
            return shared_count / len(known_names)
        return shared_count / max(len(known_names), len(column_names), 1)

    def merge(self, other: HeaderChoices) -> HeaderChoices:
        """Return the union of both records' values."""
        earlier_mappings = [
            mapping for mapping in self.column_mappings if mapping not in other.column_mappings
        ]
        return HeaderChoices(
            earlier_mappings + other.column_mappings,
            _merge_unique(self.date_orders, other.date_orders),
            _merge_unique(self.rating_scales, other.rating_scales),
            self.column_names or other.column_names,
            (self.is_provisional or not self.column_mapping) and other.is_provisional,
        )


class SchemaHistory(Struct, frozen=True):
    """The schema choices of all files read so far, as stored in the manifest's `habits`."""

    choices_by_header: dict[str, HeaderChoices] = field(default_factory=dict, name="headers")
    # The path of a text file's directory, relative to this one, is the file's entity.
    text_root_directory: str | None = field(default=None, name="text_folder")

    def find_header(
        self, column_names: Collection[str], options: Sequence[ReadOptions]
    ) -> HeaderChoices | None:
        """Return the choices for exactly `column_names`. An older result's key includes `options`."""
        choices = self.choices_by_header.get(compute_header_digest(column_names))
        if choices and choices.column_names:
            return choices
        digests = (compute_header_digest(column_names, candidate.columns) for candidate in options)
        return next(filter(None, map(self.choices_by_header.get, digests)), choices)

    def find_similar_headers(self, column_names: Collection[str]) -> list[HeaderChoices]:
        """Return the headers with the greatest overlap with `column_names`, if it is at least a half."""
        headers = [choices for choices in self.choices_by_header.values() if choices.column_mapping]
        overlaps = [choices.compute_overlap(column_names) for choices in headers]
        threshold = max([_MIN_SIMILAR_OVERLAP, *overlaps])
        return [choices for choices, overlap in zip(headers, overlaps, strict=True) if overlap >= threshold]

    def find_extended_header(self, column_names: Collection[str]) -> HeaderChoices | None:
        """Return the header that differs from `column_names` only by a few added, or omitted, columns."""
        names = set(column_names)
        for choices in self.find_similar_headers(names):
            known_names = set(choices.column_names)
            is_nested = known_names and (known_names <= names or names <= known_names)
            if is_nested and choices.compute_overlap(names) >= _MIN_EXTENDED_OVERLAP:
                return choices
        return None

    def with_choices(self, new_choices: Iterable[tuple[str, HeaderChoices]]) -> SchemaHistory:
        """Return this history extended with `new_choices`, each paired with its header's digest."""
        choices_by_header = dict(self.choices_by_header)
        for header_digest, choices in new_choices:
            choices_by_header[header_digest] = choices_by_header.get(header_digest, choices).merge(choices)
        return structs.replace(self, choices_by_header=choices_by_header)

    def with_text_root(self, directories: Sequence[str]) -> SchemaHistory:
        """Return this history with `text_root_directory`, if unset, as the common root of `directories`."""
        if not directories or self.text_root_directory is not None:
            return self
        common_prefix = posixpath.commonprefix([f"{directory}/" for directory in directories])
        return structs.replace(self, text_root_directory="".join(common_prefix.rpartition("/")[:2]))

    def get_text_entity(self, directory: str) -> str:
        """Return the entity of the text files in `directory`: its path below the root, or its base name."""
        root, path = self.text_root_directory or "", f"{directory}/"
        return path.removeprefix(root).strip("/") if path.startswith(root) else posixpath.basename(directory)


def compute_header_digest(column_names: Iterable[str], option_columns: dict[str, str] | None = None) -> str:
    """Return the key of a header in the history. Only the keys of older results have `option_columns`."""
    serialized = json.dumps([sorted(column_names), sorted((option_columns or {}).items())])
    return hashlib.sha256(serialized.encode()).hexdigest()[:16]


def _merge_unique[T](values: list[T], new_values: list[T]) -> list[T]:
    return values + [value for value in new_values if value not in values]


def _get_single_value[T](values: Sequence[T]) -> T | None:
    return values[0] if len(values) == 1 else None
