"""Typed records for `manifest.json`, the only source of truth for the contents of a result.

The serialised keys are part of the stored format. To rename a field, keep its key with `field(name=...)`.
"""

import json
import uuid
from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec import Struct, field

from opinionflow import storage
from opinionflow.errors import InputError

FORMAT_VERSION = 1
MANIFEST_FILE_NAME = "manifest.json"


class Settings(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The options of the run. Field names match the keywords of `opinionflow.run`."""

    inputs: list[str]
    method: str
    model: str | None
    extractor: str | None
    features: dict[str, list[str]] | None  # feature -> aliases
    min_features: int
    columns: dict[str, str]  # role -> column name
    keep: list[str]
    group: str | None
    date_order: str | None
    rating_scale: int | float | None  # `int` is listed so that 5 does not decode as 5.0
    encoding: str | None = None
    txt_unit: str | None = None


class Timings(Struct, frozen=True, kw_only=True):
    runner: str
    worker_count: int = field(name="workers")
    planning_seconds: float
    job_seconds: float


class SkippedFileEntry(Struct, frozen=True):
    """An input file that contains no reviews."""

    file: str
    reason: str


class Changes(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The effect of one `run` or `forget` call."""

    committed: bool
    file_count: int = field(name="files")
    record_count: int = field(name="records")
    new_count: int = field(name="new")
    updated_count: int = field(name="updated")
    rejected_count: int = field(name="rejected")
    known_count: int = field(name="known")
    forgotten_count: int = field(name="forgotten")
    erased_count: int = field(name="erased")
    remined_count: int = field(name="remined")
    skipped_files: list[SkippedFileEntry] = field(name="passed_over")
    renames: dict[str, str] = field(name="renamed", default_factory=dict)  # new entity name by former name
    # The `entity` and `review_id` of remaining reviews with an erased text. `forget` returns them, but
    # does not store them.
    same_text_reviews: list[dict[str, str]] | None = field(name="same_text", default=None)


class Counts(Struct, frozen=True, kw_only=True):
    """Totals over the result. `record_count` is `review_count` plus `reject_count`."""

    record_count: int = field(name="records")
    review_count: int = field(name="reviews")
    copy_count: int = field(name="copies")
    invalid_date_count: int = field(name="bad_dates")
    invalid_rating_count: int = field(name="bad_ratings")
    reject_count: int = field(name="rejects")
    rejects_by_reason: dict[str, int]
    file_count: int = field(name="files")  # input files read by the last commit
    row_counts: dict[str, int] = field(name="rows")  # by table name


class HitsStatus(Struct, frozen=True, kw_only=True):
    step_count: int = field(name="steps")
    converged: bool


class CandidateFeature(Struct, frozen=True):
    """A feature that `--rediscover` would add."""

    group: str
    feature: str


class StatePaths(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The files of each state table (see `results.state`)."""

    inputs: list[str]
    forgotten: list[str]
    terms: list[str]
    renames: list[str] = field(default_factory=list)
    themes: list[str] = field(default_factory=list)


class ManifestDraft(Struct, frozen=True, kw_only=True):
    """A manifest without the fields that a commit assigns. Paths are relative to the result directory."""

    package_version: str = field(name="version")
    created_at: str = field(name="created")  # ISO 8601, UTC
    settings: Settings
    model: dict[str, str]  # `Method.describe()`
    timings: Timings
    changes: Changes
    counts: Counts
    hits: HitsStatus
    candidates: list[CandidateFeature]
    # `sources` defines the contents of these two.
    schema_groups: list[dict[str, Any]] = field(name="columns")
    skipped_files: list[SkippedFileEntry] = field(name="passed_over")
    schema_history: dict[str, Any] = field(name="habits")
    table_paths: dict[str, list[str]] = field(name="tables")
    facts_paths: list[str] = field(name="facts")
    state_paths: StatePaths = field(name="memory")


class Manifest(ManifestDraft, frozen=True, kw_only=True):
    """The manifest of a committed result."""

    result_id: str = field(name="id")  # constant for the directory, even across `--overwrite`
    commit_id: str = field(name="commit")
    sequence: int  # the commit number, from 1
    retired_paths: list[str] = field(name="retired")  # the previous commit's tables, for open readers


def build_manifest(
    draft: ManifestDraft, previous: Manifest | None, retired_paths: Iterable[str] = ()
) -> Manifest:
    """Build the manifest of the commit that follows `previous`, with a new `commit_id`."""
    return Manifest(
        **{name: getattr(draft, name) for name in ManifestDraft.__struct_fields__},
        result_id=previous.result_id if previous else uuid.uuid4().hex,
        commit_id=uuid.uuid4().hex,
        sequence=previous.sequence + 1 if previous else 1,
        retired_paths=sorted(retired_paths),
    )


def serialize_manifest(manifest: Manifest) -> dict[str, Any]:
    """Convert `manifest` to a JSON object with the stored keys."""
    # A setting can be a NumPy scalar, as in `rating_scale=frame.rating.max()`.
    return {"format": FORMAT_VERSION, **msgspec.to_builtins(manifest, enc_hook=lambda scalar: scalar.item())}


def read_manifest(directory: str) -> Manifest | None:
    """Read the manifest in `directory`, or return None if there is none.

    Raises:
        InputError: The file is not a manifest, or its format is newer than `FORMAT_VERSION`.
    """
    location = f"{directory}/{MANIFEST_FILE_NAME}"
    if not storage.exists(location):
        return None
    try:
        with storage.open_file(location) as file:
            document = json.loads(file.read())
        if document["format"] <= FORMAT_VERSION:  # a newer format may have other keys
            return msgspec.convert(document, Manifest, strict=False)  # accepts 30.0 for an integer setting
    except ValueError, LookupError, TypeError, msgspec.ValidationError:
        raise InputError(f"{location} is not the manifest of an opinionflow result.") from None
    raise InputError(
        f"{directory} contains a result of format {document['format']}, and this version reads up to "
        f"format {FORMAT_VERSION}. Upgrade opinionflow."
    )


def write_manifest(directory: str, manifest: Manifest) -> None:
    """Write `manifest` to `directory` atomically."""
    with storage.write_atomically(f"{directory}/{MANIFEST_FILE_NAME}") as file:
        file.write(json.dumps(serialize_manifest(manifest), indent=1).encode())


def list_referenced_paths(manifest: Manifest) -> set[str]:
    """List every file that `manifest` references, relative to the result directory."""
    path_lists = (
        manifest.facts_paths,
        manifest.retired_paths,
        *manifest.table_paths.values(),
        *msgspec.structs.astuple(manifest.state_paths),
    )
    return {path for paths in path_lists for path in paths}
