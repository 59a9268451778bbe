"""Print the summary of a finished run, as text or JSON."""

import json
from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any

import msgspec
import pyarrow.compute as pc
from msgspec import Struct, field

from opinionflow.cli.formatting import escape_unprintable, format_count, format_duration
from opinionflow.cli.rankings import format_rankings
from opinionflow.results.manifest import CandidateFeature, Changes, Counts, HitsStatus, Timings
from opinionflow.results.reader import Results

_MAX_LISTED_NAMES = 12
_MAX_LISTED_FILES = 5


class RisingTheme(Struct, frozen=True, kw_only=True):
    """The columns of a rising row of `themes` that an alert needs. The names are public."""

    group: str = ""
    theme: str
    kind: str
    reviews: int
    recent_since: date
    recent_share: float
    earlier_share: float


class JsonSummary(Changes, frozen=True, kw_only=True):
    """The `--json` output of `run` and `forget`: the call's changes, and the current state of the result.

    The serialised keys are public.
    """

    directory: str = field(name="folder")
    result_id: str = field(name="id")
    commit_id: str = field(name="commit")
    sequence: int = field(name="sequence")
    counts: Counts = field(name="counts")
    candidates: list[CandidateFeature] = field(name="candidates")
    rising_themes: list[RisingTheme] = field(name="rising")
    hits: HitsStatus = field(name="hits")
    timings: Timings | None = field(name="timings")  # None if the call committed nothing


def print_json(results: Results) -> None:
    """Print the `JsonSummary` of `results` on one line."""
    manifest, changes = results.typed_manifest, results.typed_changes
    summary = JsonSummary(
        **msgspec.structs.asdict(changes),
        directory=results.directory,
        result_id=manifest.result_id,
        commit_id=manifest.commit_id,
        sequence=manifest.sequence,
        counts=manifest.counts,
        candidates=manifest.candidates,
        rising_themes=_list_rising_themes(results),
        hits=manifest.hits,
        timings=manifest.timings if changes.committed else None,
    )
    print(json.dumps(msgspec.to_builtins(summary)))


def print_summary(results: Results, output_directory: str, is_append: bool = False) -> None:
    """Print the counts and the top rows of the result. `output_directory` is as the user typed it."""
    change_lines = _format_changes(results.typed_changes) if is_append else ()
    sections = [[*change_lines, *_format_counts(results, is_append), *_format_notices(results)]]
    if results.typed_changes.committed:
        sections += format_rankings(results)
    for lines in filter(None, sections):
        print(*map(escape_unprintable, lines), sep="\n", end="\n\n")
    footer = f"Results: {output_directory} (its manifest.json lists the Parquet files of each table)"
    print(escape_unprintable(footer))


def _format_changes(changes: Changes) -> Iterator[str]:
    ingested_counts = {
        "new": changes.new_count,
        "updated": changes.updated_count,
        "rejected": changes.rejected_count,
    }
    counts = ingested_counts | {"known": changes.known_count, "forgotten": changes.forgotten_count}
    if changes.record_count:
        breakdown = ", ".join(f"{count:,} {status}" for status, count in counts.items() if count)
        records, files = (
            format_count(changes.record_count, "record"),
            format_count(changes.file_count, "file"),
        )
        description = f"{records} in {files}: {breakdown}."
    else:
        description = "there is no file of reviews to read."
    yield (
        f"Read {description}"
        if any(ingested_counts.values()) or changes.renames
        else f"Nothing new: {description}"
    )
    for former_name, name in list(changes.renames.items())[:_MAX_LISTED_FILES]:
        yield f"Renamed {former_name!r} to {name!r}, which has the same reviews."
    if changes.remined_count:
        records = format_count(changes.remined_count, "stored record")
        yield f"Mined {records} again, because the model has changed."


def _format_counts(results: Results, is_append: bool) -> Iterator[str]:
    counts, timings = results.typed_manifest.counts, results.typed_manifest.timings
    reviews = format_count(counts.review_count, "review")
    opinions = format_count(counts.row_counts["triplets"], "opinion")
    if not results.typed_changes.committed:
        yield f"The result is unchanged, with {reviews} and {opinions}."
        return
    duration = format_duration(timings.planning_seconds + timings.job_seconds)
    if is_append:
        yield f"The result now has {reviews} and {opinions}. That took {duration}."
    else:
        records = format_count(counts.record_count, "record")
        yield f"Kept {reviews} of {records}, and found {opinions}, in {duration}."
        if forgotten_count := results.typed_changes.forgotten_count:
            yield f"Excluded {format_count(forgotten_count, 'more record')}, which `forget` erased earlier."
    if counts.reject_count:
        breakdown = ", ".join(f"{count:,} {reason}" for reason, count in counts.rejects_by_reason.items())
        yield f"Rejected {counts.reject_count:,}{' in all' if is_append else ''}: {breakdown}."
    for noun, count in (("date", counts.invalid_date_count), ("rating", counts.invalid_rating_count)):
        if count:
            yield f"{format_count(count, noun)} could not be read, and became null."


def _format_notices(results: Results) -> Iterator[str]:
    skipped_files, manifest = results.typed_changes.skipped_files, results.typed_manifest
    yield from (f"Skipped {entry.file}: {entry.reason}" for entry in skipped_files[:_MAX_LISTED_FILES])
    if (unlisted_count := len(skipped_files) - _MAX_LISTED_FILES) > 0:
        yield f"Skipped {format_count(unlisted_count, 'more file')}, which --json lists."
    if results.typed_changes.committed:
        yield from _format_encodings(manifest.schema_groups)
    if manifest.candidates:
        names = [_qualify_name(candidate.feature, candidate.group) for candidate in manifest.candidates]
        yield f"New candidates, which --rediscover would add: {_join_names(names)}."
    yield from _format_unmatched_features(results)
    if not manifest.hits.converged:
        yield f"Reliability scores had not converged after {manifest.hits.step_count} steps."


def _format_encodings(schema_groups: list[dict[str, Any]]) -> Iterator[str]:
    for encoding in sorted({group["encoding"] for group in schema_groups} - {None}):
        groups = [group for group in schema_groups if group["encoding"] == encoding]
        other_count = sum(group["files"] for group in groups) - 1
        other_files = f" and {format_count(other_count, 'more file')}" if other_count else ""
        yield f"Decoded {groups[0]['example']}{other_files} as {encoding}. If wrong, use --encoding."


def _format_unmatched_features(results: Results) -> Iterator[str]:
    """Name the features of `--features` that no opinion in any group maps to."""
    if results.typed_manifest.settings.features:
        rows = results.table("features", ["feature", "salient", "polarity"]).filter(pc.field("salient"))
        matched_names = set(rows.filter(pc.field("polarity").is_valid())["feature"].to_pylist())
        if names := sorted(set(rows["feature"].to_pylist()) - matched_names):
            yield f"No opinion matches these listed features: {_join_names(names)}."


def _list_rising_themes(results: Results) -> list[RisingTheme]:
    """List the rising themes, with the strongest evidence first."""
    rows = results.table("themes").filter(pc.field("rising")).to_pylist()
    rows.sort(key=lambda row: (row["q_value"], row.get("group"), row["theme"]))
    return msgspec.convert(rows, list[RisingTheme])


def _qualify_name(name: str, group: str) -> str:
    return f"{name} of {group}" if group else name


def _join_names(names: Sequence[str]) -> str:
    unlisted_count = len(names) - _MAX_LISTED_NAMES
    return ", ".join(names[:_MAX_LISTED_NAMES]) + (
        f" and {unlisted_count:,} more" if unlisted_count > 0 else ""
    )
