"""Grouping of a plan's files by format and columns, for the run summary and the manifest."""

from collections import defaultdict

from msgspec import Struct, field

from opinionflow.sources.planner import Plan


class SchemaGroup(Struct, frozen=True):
    """Files with the same format and column roles, as stored in the manifest's `columns`."""

    example_file: str = field(name="example")
    file_count: int = field(name="files")
    format: str = field(name="format")
    used_columns: dict[str, list[str]] = field(name="used")  # role -> column names
    unused_columns: list[str] = field(name="unused")
    legacy_encoding: str | None = field(name="encoding")  # None for Unicode and binary formats


def group_files_by_schema(plan: Plan) -> list[SchemaGroup]:
    """Return the schema groups of `plan.files`, in order of first occurrence."""
    files_by_schema = defaultdict(list)
    for file in plan.files:
        files_by_schema[
            repr((file.format, file.used_columns, file.unused_columns, file.legacy_encoding))
        ].append(file)
    return [
        SchemaGroup(
            first.name,
            1 + len(others),
            first.format,
            first.used_columns,
            first.unused_columns,
            first.legacy_encoding,
        )
        for first, *others in files_by_schema.values()
    ]
